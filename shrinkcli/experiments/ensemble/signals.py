"""A scenario's signals, checked and cut into the blocks that filters are fed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shrinkcli.common.errors import SettingError
from shrinkcli.sources.scenarios import Scenario, Segment

_KEPT_WEIGHTS = 131_072


class Signals(NamedTuple):
    start: int
    """How many samples came before this block."""
    x: np.ndarray
    inputs: np.ndarray
    """Samples × taps, also where x feeds a delay line."""
    d: np.ndarray
    plants: np.ndarray
    """One row, or a row for each sample if the plant moves."""
    plant_energy: np.ndarray
    noise: np.ndarray
    """d less the plant's output."""


def output_of(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights are one row, or a row for each sample."""
    return np.asarray(np.einsum("ij,ij->i", inputs, weights))


def blocks_of(scenario: Scenario, rng: np.random.Generator, samples: int) -> Iterator[Signals]:
    """Blocks short enough that a filter's weights at all their samples stay in the cache."""
    drawn = scenario.draw(rng, samples)
    done, taps, delay_line = 0, 0, np.empty(0)
    for parts in [drawn] if isinstance(drawn, tuple) else drawn:
        x, d, plants = _checked(parts)
        if not taps:
            taps, delay_line = plants.shape[1], np.zeros(plants.shape[1] - 1)
        if plants.shape[1] != taps or done + len(d) > samples:
            raise SettingError("scenario", f"draw should yield {samples} samples, with plants of one length")
        step = max(32, _KEPT_WEIGHTS // taps)
        inputs = x
        if x.ndim == 1 and len(x):
            newest_first = np.concatenate((x[::-1], delay_line))
            inputs, delay_line = sliding_window_view(newest_first, taps)[::-1], newest_first[: taps - 1]
        for start in range(0, len(d), step):
            cut = slice(start, start + step)
            held = plants if len(plants) == 1 else plants[cut]
            energy, noise = np.vecdot(held, held).real, d[cut] - output_of(inputs[cut], held)
            if not (np.isfinite(noise).all() and energy.all()):  # any NaN or infinity ends up in the noise
                raise SettingError("scenario", "draw yielded NaN, infinity, or a plant that is all 0")
            yield Signals(done + start, x[cut], inputs[cut], d[cut], held, energy, noise)
        done += len(d)
    if done < samples:
        raise SettingError("scenario", f"draw yielded {done} samples, not {samples}")


def _checked(parts: Any) -> Segment:
    if len(parts) != 3:
        raise SettingError("scenario", "draw should yield (x, d, plant)")
    dtype = complex if any(np.iscomplexobj(part) for part in parts) else float
    x, d, plant = (np.require(part, dtype, ["C", "W"]) for part in parts)
    taps = plant.shape[-1:]
    if d.ndim != 1 or not taps or plant.shape not in (taps, d.shape + taps) or x.shape not in (d.shape, d.shape + taps):
        raise SettingError("scenario", f"the shapes of x {x.shape}, d {d.shape} and plant {plant.shape} do not fit")
    return Segment(x, d, np.atleast_2d(plant))
