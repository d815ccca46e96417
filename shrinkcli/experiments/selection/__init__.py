"""`kind: selection`: which variables of one table matter."""
