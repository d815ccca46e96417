"""Runs an experiment over a grid of settings, and judges each claim over the whole grid."""

from shrinkcli.experiments.sweep.grid import axis_keys
from shrinkcli.experiments.sweep.running import check_sweep, run_sweep

__all__ = ["axis_keys", "check_sweep", "run_sweep"]
