"""Runs an experiment over a grid of settings, and judges each claim over the whole grid."""

from shrinkcli.experiments.sweep.running import check_sweep, run_sweep

__all__ = ["check_sweep", "run_sweep"]
