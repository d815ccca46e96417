"""Sparse adaptive filters, robust lasso regression, and the experiments that test them."""

__version__ = "0.1.0"
