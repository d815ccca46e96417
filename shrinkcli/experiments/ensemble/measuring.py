"""Measures a filter at each sample of a run, for its curves and for its means over windows of samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.metrics import FILTER_METRICS, column_of, power
from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import inlined, lean_kernel
from shrinkcli.core.vectors import square
from shrinkcli.experiments.ensemble.signals import Signals

# What is measured at each sample. None is in dB yet.
QUANTITIES: dict[str, Callable[["Samples"], Any]] = {
    **{column_of(name): metric.measure for name, metric in FILTER_METRICS.items() if metric.measure},
    "noise_power": lambda seen: power(seen.noise),
}
_OVERFLOW = 1e200


class Support(NamedTuple):
    """Where the weights are zero, for each sample."""

    agreeing: Array
    """How many taps are zero in both the weights and the plant, or in neither."""
    near_zeros: Array
    zeroed_energy: Array
    faulty_zeroed: Array


@dataclass
class Samples:
    """What one filter did over consecutive samples. Each array has a row for each, or one if the plant holds still."""

    how: "Measurement"
    error: Array
    desired: Array
    noise: Array
    weights: Array
    plants: Array
    plant_energy: Array
    deviation: Array
    zeros: Array
    _support: Support | None = field(default=None, init=False)

    @property
    def support(self) -> Support:
        """It takes longer than all the rest, and most curves do without it."""
        if self._support is None:
            how, self._support = self.how, Support(*np.empty((4, len(self.error))))
            _find_support(self.weights, self.plants, how.zero_threshold, how.near_zero, how.faulty, self._support)
        return self._support


@dataclass
class Measurement:
    """How every filter of an ensemble is measured. `windows` and `faulty` count from 0."""

    windows: Sequence[range]
    curves: Sequence[str]
    """The quantities that are kept for every sample."""
    zero_threshold: float
    near_zero: float
    faulty: Array

    def add(self, block: Signals, errors: Array, weights: Array, means: Array, curves: Array) -> Array | None:
        """Add a block to one filter's means, as windows × quantities, and to its curves.

        Return its count of zeros at each sample; None on overflow.
        """
        start, count = block.start, len(errors)
        deviation, zeros = np.empty(count), np.empty(count, np.int64)
        if not _compare(errors, weights, block.plants, self.zero_threshold, deviation, zeros):
            return None
        arrays = errors, block.d, block.noise, weights, block.plants, block.plant_energy, deviation, zeros
        seen = Samples(self, *arrays)
        for curve, quantity in zip(curves, self.curves, strict=True):
            curve[start : start + count] = QUANTITIES[quantity](seen)
        first = max(start, min(window.start for window in self.windows))
        if first < start + count:
            seen = Samples(self, *(array[first - start :] if len(array) > 1 else array for array in arrays))
            values = np.array([measure(seen) for measure in QUANTITIES.values()])
            for mean, window in zip(means, self.windows, strict=True):
                mean += values[:, max(window.start - first, 0) : max(window.stop - first, 0)].sum(axis=1) / len(window)
        return zeros


@inlined
def _is_within(value: Any, limit: float) -> bool:
    if isinstance(value, complex):  # a root would take longer than the filter
        return square(value) <= limit * limit
    return bool(abs(value) <= limit)


@lean_kernel
def _compare(errors: Array, weights: Array, plants: Array, threshold: float, deviation: Array, zeros: Array) -> bool:
    """Fill in the last two, and return whether nothing overflowed."""
    for k in range(len(weights)):
        w, plant, distance, count = weights[k], plants[min(k, len(plants) - 1)], 0.0, 0
        for tap in range(len(w)):
            distance += square(w[tap] - plant[tap])
            count += _is_within(w[tap], threshold)
        deviation[k], zeros[k] = distance, count
        if not distance + square(errors[k]) < _OVERFLOW:
            return False
    return True


@lean_kernel
def _find_support(weights: Array, plants: Array, threshold: float, near: float, faulty: Array, out: Support) -> None:
    for k in range(len(weights)):
        w, plant = weights[k], plants[min(k, len(plants) - 1)]
        dropped, same, small, caught = 0.0, 0, 0, 0
        for tap in range(len(w)):
            is_zero = _is_within(w[tap], threshold)
            dropped += square(plant[tap]) * is_zero
            same += is_zero == _is_within(plant[tap], threshold)
            small += square(w[tap]) < near * near
        for tap in faulty:
            caught += _is_within(w[tap], threshold)
        out.agreeing[k], out.near_zeros[k], out.zeroed_energy[k] = same, small, dropped
        out.faulty_zeroed[k] = caught / max(len(faulty), 1)
