"""Reads users' CSV and xlsx tables."""
