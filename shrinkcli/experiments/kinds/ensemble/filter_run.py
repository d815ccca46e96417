"""One run of an ensemble: every filter on one draw of the scenario, measured sample by sample."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.jit import kernel
from shrinkcli.errors import SettingError
from shrinkcli.experiments.kinds.filter_methods import DIVERGED_POWER_RATIO
from shrinkcli.filters import Filter
from shrinkcli.sources.scenarios import Block, Scenario

# What is measured at each sample, in the order that `_measure` writes it.
FIGURES = [
    "mse", "zeros", "misalignment", "support_recovery", "near_zeros", "zeroed_energy", "faulty_zeroed", "signal_power",
]  # fmt: skip
_KEPT_WEIGHTS = 65_536


def blocks_of(scenario: Scenario, rng: np.random.Generator, samples: int) -> Iterator[Block]:
    """The scenario's blocks, checked, and cut so that the weights of one block stay in the cache."""
    drawn = scenario.draw(rng, samples)
    count, taps = 0, None
    for parts in [drawn] if isinstance(drawn, tuple) else drawn:
        x, d, plant = _checked(parts)
        taps = taps or len(plant)
        count += len(d)
        if len(plant) != taps or count > samples:
            raise SettingError("scenario", f"draw should yield {samples} samples, with plants of one length")
        step = max(32, _KEPT_WEIGHTS // taps)
        for start in range(0, len(d), step):
            yield Block(x[start : start + step], d[start : start + step], plant)
    if count < samples:
        raise SettingError("scenario", f"draw yielded {count} samples, not {samples}")


def _checked(parts: Any) -> Block:
    if len(parts) != 3:
        raise SettingError("scenario", "draw should yield (x, d, plant)")
    if any(np.iscomplexobj(part) for part in parts):
        raise SettingError("scenario", "draw yielded complex numbers; ensembles are real")
    x, d, plant = (np.ascontiguousarray(part, dtype=float) for part in parts)
    if d.ndim != 1 or plant.ndim != 1 or x.shape not in (d.shape, d.shape + plant.shape):
        raise SettingError("scenario", f"the shapes of x {x.shape}, d {d.shape} and plant {plant.shape} do not fit")
    if not (np.isfinite(d).all() and np.isfinite(x).all() and np.isfinite(plant).all() and plant.any()):
        raise SettingError("scenario", "draw yielded NaN, infinity, or a plant that is all 0")
    return Block(x, d, plant)


class Gauge(NamedTuple):
    """How a run is measured."""

    steady: range
    near_zero: float
    faulty: np.ndarray
    """Positions, from 0."""


class FilterRun:
    """Feeds one filter, and keeps its curves and its means over the steady state."""

    def __init__(self, adaptive: Filter, curves: dict[int, np.ndarray], gauge: Gauge) -> None:
        self.filter, self.curves, self.gauge = adaptive, curves, gauge
        self.steady = np.zeros(len(FIGURES))
        self.finite = True
        self._plant = np.empty(0)
        self._done = 0

    def feed(self, block: Block) -> None:
        if not self.finite:
            return
        if not np.array_equal(block.plant, self._plant):
            self._plant = block.plant.copy()
            self.filter.reveal(self._plant.copy())
        with np.errstate(all="ignore"):  # divergence is counted, not warned of
            trace = self.filter.run(block.x, block.d, keep_weights=True)
        figures = np.empty((len(FIGURES), len(block.d)))
        weights = np.asarray(trace.weights)
        _measure(trace.error, block.d, weights, self._plant, self.gauge.near_zero, self.gauge.faulty, figures)
        self.finite = bool(figures.max() < 1e200)
        if self.finite:
            for figure, curve in self.curves.items():
                curve[self._done : self._done + len(block.d)] = figures[figure]
            self.steady += figures[:, max(self.gauge.steady.start - self._done, 0) :].sum(axis=1)
            self._done += len(block.d)

    def means(self) -> np.ndarray:
        """NaN if the filter diverged."""
        mse, *_, power = self.steady
        diverged = not self.finite or mse > DIVERGED_POWER_RATIO * power > 0
        return self.steady * (np.nan if diverged else 1.0) / len(self.gauge.steady)


@kernel
def _measure(
    error: np.ndarray,
    d: np.ndarray,
    weights: np.ndarray,
    plant: np.ndarray,
    near_zero: float,
    faulty: np.ndarray,
    figures: np.ndarray,
) -> None:
    taps = len(plant)
    energy = 0.0
    for tap in range(taps):
        energy += plant[tap] * plant[tap]
    for k in range(len(d)):
        distance, dropped, zeros, agreeing, small, caught = 0.0, 0.0, 0, 0, 0, 0
        for tap in range(taps):
            weight = weights[k, tap]
            distance += (weight - plant[tap]) * (weight - plant[tap])
            dropped += plant[tap] * plant[tap] if weight == 0 else 0.0
            zeros += weight == 0
            agreeing += (weight == 0) == (plant[tap] == 0)
            small += abs(weight) < near_zero
        for tap in faulty:
            caught += weights[k, tap] == 0
        figures[0, k] = error[k] * error[k]
        figures[1, k] = zeros
        figures[2, k] = distance / energy
        figures[3, k] = agreeing / taps
        figures[4, k] = small
        figures[5, k] = dropped / energy
        figures[6, k] = caught / max(len(faulty), 1)
        figures[7, k] = d[k] * d[k]
