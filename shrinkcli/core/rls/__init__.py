"""Recursive least squares, with the safeguards that let it run on input of any level."""
