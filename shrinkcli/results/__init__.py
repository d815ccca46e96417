"""A result as plain data: its files, their migrations, and the comparison of two results."""
