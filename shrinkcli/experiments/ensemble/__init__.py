"""`kind: ensemble`: adaptive filters on many draws of a scenario."""
