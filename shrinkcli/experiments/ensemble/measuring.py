"""Measures a filter at each sample of a run, for its curves and for its means over windows of samples."""

from collections.abc import Sequence

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.experiments.ensemble.signals import Signals

# What is measured at each sample, in the order that `_measure` writes it. None is in dB yet.
QUANTITIES = [
    "mse", "zeros", "misalignment", "support_recovery", "near_zeros", "zeroed_energy", "faulty_zeroed", "signal_power",
    "msd", "excess_mse", "noise_power",
]  # fmt: skip
_OVERFLOW = 1e200


class Measurement:
    """How every filter of an ensemble is measured."""

    def __init__(
        self,
        windows: Sequence[range],
        curves: Sequence[str],
        zero_threshold: float,
        near_zero: float,
        faulty: np.ndarray,
    ) -> None:
        """`windows` and `faulty` count from 0. `curves` are the quantities that are kept for every sample."""
        self.windows, self.curves = list(windows), list(curves)
        self.zero_threshold, self.near_zero, self.faulty = float(zero_threshold), float(near_zero), faulty
        # Windows may overlap, so sums are kept for the spans between all their edges.
        self.edges = np.unique([0, *(edge for window in windows for edge in (window.start, window.stop))])
        self._spans = [slice(*self.edges.searchsorted([window.start, window.stop])) for window in windows]
        self._curve_places = np.array([QUANTITIES.index(name) for name in curves], dtype=np.int64)
        self._in_detail = np.full(len(self.edges) - 1, "support_recovery" in curves)
        for spans in self._spans:
            self._in_detail[spans] = True

    def new_sums(self, methods: int) -> np.ndarray:
        return np.zeros((methods, len(self.edges) - 1, len(QUANTITIES)))

    def add(
        self, block: Signals, errors: np.ndarray, weights: np.ndarray, sums: np.ndarray, curves: np.ndarray
    ) -> np.ndarray | None:
        """Add a block to one filter's sums and curves. Return its count of zeros at each sample; None on overflow."""
        zeros, values = np.empty(len(errors), np.int64), np.zeros(len(QUANTITIES))
        finite = _measure(
            block.start, block.d, block.noise, block.plants, errors, weights, self.zero_threshold, self.near_zero,
            self.faulty, self.edges, self._in_detail, self._curve_places, values, sums, curves, zeros,
        )  # fmt: skip
        return zeros if finite else None

    def means(self, sums: np.ndarray) -> np.ndarray:
        """Methods × windows × quantities."""
        return np.stack(
            [sums[:, spans].sum(axis=1) / len(w) for spans, w in zip(self._spans, self.windows, strict=True)], 1
        )


@lean_kernel
def _measure(
    start: int,
    d: np.ndarray,
    noise: np.ndarray,
    plants: np.ndarray,
    errors: np.ndarray,
    weights: np.ndarray,
    threshold: float,
    near_zero: float,
    faulty: np.ndarray,
    edges: np.ndarray,
    in_detail: np.ndarray,
    curve_places: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
    curves: np.ndarray,
    zero_counts: np.ndarray,
) -> bool:
    span, energy = 0, 0.0
    for k in range(len(d)):
        while start + k >= edges[span + 1]:
            span += 1
        w, plant = weights[k], plants[min(k, len(plants) - 1)]
        if k < len(plants):
            energy = 0.0
            for tap in range(len(w)):
                energy += plant[tap] * plant[tap]
        distance, zeros = 0.0, 0
        for tap in range(len(w)):
            distance += (w[tap] - plant[tap]) * (w[tap] - plant[tap])
            zeros += abs(w[tap]) <= threshold
        if not distance + errors[k] * errors[k] < _OVERFLOW:
            return False
        zero_counts[k] = zeros
        values[0] = errors[k] * errors[k]
        values[1] = zeros
        values[2] = distance / energy
        values[7] = d[k] * d[k]
        values[8] = distance
        values[9] = (errors[k] - noise[k]) * (errors[k] - noise[k])
        values[10] = noise[k] * noise[k]
        if in_detail[span]:
            dropped, agreeing, small, caught = 0.0, 0, 0, 0
            for tap in range(len(w)):
                is_zero = abs(w[tap]) <= threshold
                dropped += plant[tap] * plant[tap] * is_zero
                agreeing += is_zero == (abs(plant[tap]) <= threshold)
                small += abs(w[tap]) < near_zero
            for i in range(len(faulty)):
                caught += abs(w[faulty[i]]) <= threshold
            values[3] = agreeing / len(w)
            values[4] = small
            values[5] = dropped / energy
            values[6] = caught / max(len(faulty), 1)
            for i in range(len(values)):
                sums[span, i] += values[i]
        for i in range(len(curve_places)):
            curves[i, start + k] = values[curve_places[i]]
    return True
