"""Compares a filter's weights with the plant at each sample, while they are still in the cache."""

from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import inlined, lean_kernel
from shrinkcli.core.vectors import square


class Readings(NamedTuple):
    """Each has a value for each sample."""

    deviation: Array
    zeros: Array
    agreeing: Array
    """How many taps are zero in both the weights and the plant, or in neither."""
    near_zeros: Array
    zeroed_energy: Array
    faulty_zeroed: Array


class Gauge(NamedTuple):
    readings: Array
    """A row for each field of `Readings`, to be filled in."""
    plants: Array
    """One row, or one for each sample. With none, nothing is read."""
    start: int = 0
    """The column of the block's first sample."""
    support_from: int = 0
    """The first column that needs the last four readings, which take longer than an LMS filter does."""
    threshold: float = 0.0
    near_zero: float = 0.0
    faulty: Array = np.empty(0, np.int64)


@inlined
def _is_within(value: Any, limit: float) -> bool:
    if isinstance(value, complex):  # a root would take longer than the filter
        return square(value) <= limit * limit
    return bool(abs(value) <= limit)


@inlined
def read_sample(gauge: Gauge, k: int, weights: Array) -> None:
    plant, out = gauge.plants[min(k, len(gauge.plants) - 1)], gauge.readings[:, gauge.start + k]
    threshold = gauge.threshold
    deviation, zeros = 0.0, 0
    for tap in range(len(plant)):
        deviation += square(weights[tap] - plant[tap])
        zeros += _is_within(weights[tap], threshold)
    out[0], out[1] = deviation, zeros
    if gauge.start + k < gauge.support_from:
        return
    agreeing, near_zeros, energy, caught = 0, 0, 0.0, 0
    for tap in range(len(plant)):
        is_zero = _is_within(weights[tap], threshold)
        agreeing += is_zero == _is_within(plant[tap], threshold)
        near_zeros += square(weights[tap]) < gauge.near_zero * gauge.near_zero
        energy += square(plant[tap]) * is_zero
    for tap in gauge.faulty:
        caught += _is_within(weights[tap], threshold)
    out[2], out[3], out[4], out[5] = agreeing, near_zeros, energy, caught / max(len(gauge.faulty), 1)


@lean_kernel
def read_kept(gauge: Gauge, weights: Array) -> None:
    """From weights that were kept, as samples × taps."""
    for k in range(len(weights)):
        read_sample(gauge, k, weights[k])
