"""Turns the quantities that are measured at each sample into an ensemble's metrics."""

from collections.abc import Mapping, Sequence

import numpy as np

from shrinkcli.claims.evidence import Measure, decibels
from shrinkcli.common.metrics import METRICS, column_of
from shrinkcli.experiments.ensemble.measuring import QUANTITIES


def by_quantity(means: np.ndarray) -> dict[str, np.ndarray]:
    """Split an array of runs × quantities."""
    return dict(zip(QUANTITIES, np.ascontiguousarray(means.T), strict=True))


def measures_of(means: np.ndarray, metrics: Sequence[str]) -> dict[str, Measure]:
    """From one filter's means over one window, as runs × quantities."""
    runs = by_quantity(means)

    def measure(name: str) -> Measure:
        metric = METRICS[name]
        own = (Measure.decibels_of if metric.unit == "dB" else Measure.mean_of)(runs[column_of(name)])
        return own - measure(metric.over) if metric.over else own

    return {name: measure(name) for name in metrics}


def curve_of(name: str, means: Mapping[str, np.ndarray]) -> np.ndarray:
    """From the quantities' means over runs."""
    metric, values = METRICS[name], means[column_of(name)]
    own: np.ndarray = decibels(values) if metric.unit == "dB" else values
    return own - curve_of(metric.over, means) if metric.over else own
