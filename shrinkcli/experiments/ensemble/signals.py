"""A scenario's signals, checked and cut into the blocks that filters are fed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.errors import SettingError
from shrinkcli.sources.scenarios import Scenario, Segment
from shrinkcli.sources.scenarios.echo import echo_of

_MOST_SAMPLES, _MOST_WEIGHTS = 2**13, 2**20  # in a block, whose weights at every sample may have to be kept


class Signals(NamedTuple):
    start: int
    """How many samples came before this block."""
    x: np.ndarray
    inputs: np.ndarray
    """x, after the taps − 1 samples before it if it feeds a delay line."""
    d: np.ndarray
    plants: np.ndarray
    """One row, or a row for each sample if the plant moves."""
    plant_energy: np.ndarray
    noise: np.ndarray
    """d less the plant's output."""


def output_of(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights are one row, or a row for each sample."""
    return echo_of(inputs, weights) if inputs.ndim == 1 else np.asarray(np.einsum("ij,ij->i", inputs, weights))


def blocks_of(scenario: Scenario, rng: np.random.Generator, samples: int) -> Iterator[Signals]:
    drawn = scenario.draw(rng, samples)
    done, taps, past = 0, 0, np.empty(0)
    for parts in [drawn] if isinstance(drawn, tuple) else drawn:
        x, d, plants = _checked(parts)
        if not taps:
            taps, past = plants.shape[1], np.zeros(plants.shape[1] - 1)
        if plants.shape[1] != taps or done + len(d) > samples:
            raise SettingError("scenario", f"draw should yield {samples} samples, with plants of one length")
        step = max(32, min(_MOST_WEIGHTS // taps, _MOST_SAMPLES))
        for start in range(0, len(d), step):
            cut = slice(start, start + step)
            inputs, held = x[cut], plants if len(plants) == 1 else plants[cut]
            if x.ndim == 1:
                inputs = np.concatenate((past, inputs))
                past = inputs[len(inputs) - len(past) :]
            energy, noise = np.vecdot(held, held).real, d[cut] - output_of(inputs, held)
            # Any NaN or infinity ends up in the noise, but for that of an input whose taps are all 0.
            if not (np.isfinite(noise).all() and np.isfinite(x[cut]).all() and energy.all()):
                raise SettingError("scenario", "draw yielded NaN, infinity, or a plant that is all 0")
            yield Signals(done + start, x[cut], inputs, d[cut], held, energy, noise)
        done += len(d)
    if done < samples:
        raise SettingError("scenario", f"draw yielded {done} samples, not {samples}")


def _checked(parts: Any) -> Segment:
    if len(parts) != 3:
        raise SettingError("scenario", "draw should yield (x, d, plant)")
    dtype = complex if any(np.iscomplexobj(part) for part in parts) else float
    x, d, plant = (np.require(part, dtype, ["C", "A", "W"]) for part in parts)
    taps = plant.shape[-1:]
    if d.ndim != 1 or not taps or plant.shape not in (taps, d.shape + taps) or x.shape not in (d.shape, d.shape + taps):
        raise SettingError("scenario", f"the shapes of x {x.shape}, d {d.shape} and plant {plant.shape} do not fit")
    return Segment(x, d, np.atleast_2d(plant))
