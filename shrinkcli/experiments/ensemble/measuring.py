"""Measures a filter at each sample of a run, for its curves and for its means over windows of samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.metrics import FILTER_METRICS, column_of, power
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

    agreeing: np.ndarray
    """How many taps are zero in both the weights and the plant, or in neither."""
    near_zeros: np.ndarray
    zeroed_energy: np.ndarray
    faulty_zeroed: np.ndarray


@dataclass
class Samples:
    """What one filter did over consecutive samples. Each array has a row for each, or one if the plant holds still."""

    how: "Measurement"
    error: np.ndarray
    desired: np.ndarray
    noise: np.ndarray
    weights: np.ndarray
    plants: np.ndarray
    plant_energy: np.ndarray
    deviation: np.ndarray
    zeros: np.ndarray
    _support: Support | None = field(default=None, init=False)

    @property
    def support(self) -> Support:
        """It takes longer than all the rest, and most curves do without it."""
        if self._support is None:
            how, self._support = self.how, Support(*np.empty((4, len(self.error))))
            _compare_supports(self.weights, self.plants, how.zero_threshold, how.near_zero, how.faulty, *self._support)
        return self._support


@dataclass
class Measurement:
    """How every filter of an ensemble is measured. `windows` and `faulty` count from 0."""

    windows: Sequence[range]
    curves: Sequence[str]
    """The quantities that are kept for every sample."""
    zero_threshold: float
    near_zero: float
    faulty: np.ndarray

    def __post_init__(self) -> None:
        self._edges = np.array([(window.start, window.stop) for window in self.windows])
        self._earliest = int(self._edges.min())

    def add(
        self, block: Signals, errors: np.ndarray, weights: np.ndarray, means: np.ndarray, curves: np.ndarray
    ) -> np.ndarray | None:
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
        first = max(start, self._earliest)
        if first < start + count:
            seen = Samples(self, *(array[first - start :] if len(array) > 1 else array for array in arrays))
            values = np.empty((len(QUANTITIES), len(seen.error)))
            for row, measure in zip(values, QUANTITIES.values(), strict=True):
                row[:] = measure(seen)
            _add_to_windows(values, first, self._edges, means)
        return zeros


@lean_kernel
def _add_to_windows(values: np.ndarray, first: int, edges: np.ndarray, means: np.ndarray) -> None:
    """`values` are quantities × samples from the `first` on."""
    for window in range(len(edges)):
        start, stop = edges[window, 0], edges[window, 1]
        for quantity in range(len(values)):
            inside, total = values[quantity, max(start - first, 0) : max(stop - first, 0)], 0.0
            for k in range(len(inside)):
                total += inside[k]
            means[window, quantity] += total / (stop - start)


@inlined
def _is_within(value: Any, limit: float) -> bool:
    if isinstance(value, complex):  # a root would take longer than the filter
        return square(value) <= limit * limit
    return bool(abs(value) <= limit)


@lean_kernel
def _compare(
    errors: np.ndarray,
    weights: np.ndarray,
    plants: np.ndarray,
    threshold: float,
    deviation: np.ndarray,
    zeros: np.ndarray,
) -> bool:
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
def _compare_supports(
    weights: np.ndarray,
    plants: np.ndarray,
    threshold: float,
    near_zero: float,
    faulty: np.ndarray,
    agreeing: np.ndarray,
    near_zeros: np.ndarray,
    zeroed_energy: np.ndarray,
    faulty_zeroed: np.ndarray,
) -> None:
    for k in range(len(weights)):
        w, plant = weights[k], plants[min(k, len(plants) - 1)]
        dropped, same, small, caught = 0.0, 0, 0, 0
        for tap in range(len(w)):
            is_zero = _is_within(w[tap], threshold)
            dropped += square(plant[tap]) * is_zero
            same += is_zero == _is_within(plant[tap], threshold)
            small += square(w[tap]) < near_zero * near_zero
        for tap in faulty:
            caught += _is_within(w[tap], threshold)
        agreeing[k], near_zeros[k], zeroed_energy[k] = same, small, dropped
        faulty_zeroed[k] = caught / max(len(faulty), 1)
