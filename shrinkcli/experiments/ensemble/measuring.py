"""Measures a filter at each sample of a run, for its curves and for its means over windows of samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.metrics import FILTER_METRICS, column_of, power
from shrinkcli.core.arrays import Array
from shrinkcli.experiments.ensemble.signals import Signals
from shrinkcli.filters.gauge import Gauge, Readings

# What is measured at each sample. None is in dB yet.
QUANTITIES: dict[str, Callable[["Samples"], Any]] = {
    **{column_of(name): metric.measure for name, metric in FILTER_METRICS.items() if metric.measure},
    "noise_power": lambda seen: power(seen.noise),
}
_OF_SUPPORT = {column_of(name) for name, metric in FILTER_METRICS.items() if metric.of_support}


class Samples(NamedTuple):
    """What the filters did in some runs. Each array is runs × filters × samples, or has one row for all filters."""

    taps: int
    error: Array
    desired: Array
    noise: Array
    plant_energy: Array
    gauged: Array
    """Runs × filters × readings × samples."""

    @classmethod
    def empty(cls, runs: int, filters: int, samples: int, plant: Array) -> "Samples":
        desired, noise = np.empty((2, runs, 1, samples), plant.dtype)
        error = np.empty((runs, filters, samples), plant.dtype)
        gauged = np.empty((runs, filters, len(Readings._fields), samples))
        return cls(len(plant), error, desired, noise, np.empty((runs, 1, samples)), gauged)

    @property
    def readings(self) -> Readings:
        return Readings(*self.gauged.transpose(2, 0, 1, 3))

    @property
    def zeros(self) -> Array:
        return self.readings.zeros

    def since(self, first: int) -> "Samples":
        return Samples(self.taps, *(array[..., first:] for array in self[1:]))


@dataclass
class Measurement:
    """How every filter of an ensemble is measured. `windows` and `faulty` count from 0."""

    windows: Sequence[range]
    curves: Sequence[str]
    """The quantities that are kept for every sample."""
    zero_threshold: float
    near_zero: float
    faulty: Array

    def gauge(self, block: Signals, readings: Array) -> Gauge:
        limits = self.zero_threshold, self.near_zero
        return Gauge(readings, block.plants, block.start, self._support_from, *limits, self.faulty)

    def means(self, seen: Samples) -> Array:
        """Runs × filters × windows × quantities."""
        means = np.empty((*seen.error.shape[:2], len(self.windows), len(QUANTITIES)))
        first = min(window.start for window in self.windows)
        for column, measure in enumerate(QUANTITIES.values()):
            values = measure(seen.since(first))
            for row, window in enumerate(self.windows):
                means[..., row, column] = values[..., window.start - first : window.stop - first].sum(-1) / len(window)
        return means

    def sums(self, seen: Samples, quantities: Sequence[str], counted: Array) -> Array:
        """Filters × quantities × samples, over the runs that are counted for each filter."""
        sums = np.empty((counted.shape[1], len(quantities), seen.error.shape[2]))
        for index, quantity in enumerate(quantities):
            values = np.broadcast_to(QUANTITIES[quantity](seen), seen.error.shape)
            values.sum(axis=0, where=counted.all() or counted[..., np.newaxis], out=sums[:, index])
        return sums

    @cached_property
    def _support_from(self) -> int:
        return min(window.start for window in self.windows) if _OF_SUPPORT.isdisjoint(self.curves) else 0
