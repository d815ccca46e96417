"""A scenario's signals, checked and cut into the blocks that filters are fed."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.errors import SettingError
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.sources.scenarios import Scenario, Segment

_KEPT_WEIGHTS = 131_072


class Signals(NamedTuple):
    """One block. Sample k's inputs are the `taps` numbers from `inputs[first + k·stride]` on."""

    start: int
    """How many samples came before."""
    x: np.ndarray
    d: np.ndarray
    plants: np.ndarray
    """One row, or a row for each sample if the plant moves."""
    plant_energy: np.ndarray
    noise: np.ndarray
    """d less the plant's output."""
    inputs: np.ndarray
    first: int
    stride: int

    def errors_of(self, weights: np.ndarray) -> np.ndarray:
        """d less the output of these weights: one row, or a row for each sample."""
        errors = np.empty_like(self.d)
        _errors(self.inputs, self.first, self.stride, weights, self.d, errors)
        return errors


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
        for start in range(0, len(d), step):
            cut = slice(start, start + step)
            count = len(d[cut])
            if x.ndim == 1:
                layout = np.concatenate((x[cut][::-1], delay_line)), count - 1, -1
                delay_line = layout[0][: taps - 1]
            else:
                layout = x[cut].ravel(), 0, taps
            held = plants if len(plants) == 1 else plants[cut]
            block = Signals(done, x[cut], d[cut], held, np.vecdot(held, held).real, d[cut], *layout)
            noise = block.errors_of(held)  # any NaN or infinity ends up here
            if not (np.isfinite(noise).all() and block.plant_energy.all()):
                raise SettingError("scenario", "draw yielded NaN, infinity, or a plant that is all 0")
            yield block._replace(noise=noise)
            done += count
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


@lean_kernel
def _errors(inputs: np.ndarray, first: int, stride: int, weights: np.ndarray, d: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(d)):
        x, row, output = inputs[first + k * stride :], weights[min(k, len(weights) - 1)], 0.0
        for tap in range(len(row)):
            output += x[tap] * row[tap]
        out[k] = d[k] - output
