"""Runs an experiment over a grid of settings, and judges each claim over the whole grid."""
