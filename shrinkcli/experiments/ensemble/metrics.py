"""The metrics of an ensemble, made from the quantities that are measured at each sample."""

from collections.abc import Mapping, Sequence

import numpy as np

from shrinkcli.claims.evidence import Measure, decibels
from shrinkcli.experiments.ensemble.measuring import QUANTITIES

METRICS = [
    "mse_db", "zeros", "misalignment_db", "erle_db", "support_recovery", "near_zeros", "zeroed_energy", "msd_db",
    "excess_mse_db",
]  # fmt: skip
HIGHER_IS_BETTER = {"erle_db", "support_recovery"}


def quantity_of(metric: str) -> str:
    """What has to be measured for a metric, besides the squared error."""
    return "signal_power" if metric == "erle_db" else metric.removesuffix("_db")


def by_quantity(means: np.ndarray) -> dict[str, np.ndarray]:
    """Split an array of runs × quantities."""
    return dict(zip(QUANTITIES, np.ascontiguousarray(means.T), strict=True))


def measures_of(means: np.ndarray, metrics: Sequence[str]) -> dict[str, Measure]:
    """From one filter's means over one window, as runs × quantities."""
    runs = by_quantity(means)
    measures = {
        metric: (Measure.decibels_of if metric.endswith("_db") else Measure.mean_of)(runs[quantity_of(metric)])
        for metric in metrics
    }
    if "erle_db" in measures:
        measures["erle_db"] -= Measure.decibels_of(runs["mse"])
    return measures


def curve_of(metric: str, means: Mapping[str, np.ndarray]) -> np.ndarray:
    """From the quantities' means over runs."""
    values = means[quantity_of(metric)]
    if metric == "erle_db":
        return np.asarray(decibels(values) - decibels(means["mse"]))
    return decibels(values) if metric.endswith("_db") else values
