"""Compiled numerics that know no experiment."""
