"""A signal through an impulse response: what the delay-line scenarios share."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Lt

from shrinkcli.core.jit import kernel
from shrinkcli.errors import SettingError
from shrinkcli.inputs import InputFile
from shrinkcli.limits import require_few_taps
from shrinkcli.sources.recording import read_signal
from shrinkcli.sources.scenarios.base import BLOCK_SAMPLES, Block, Count, NoisyScenario


class Channel(NoisyScenario):
    taps: Count | None = None
    """The filter's length. Defaults to the delay plus the response's length."""
    delay: Annotated[int, Ge(0)] = 0
    """Zero taps before the response: the bulk delay."""
    pole: Annotated[float, Gt(-1), Lt(1)] = 0.0
    """The pole of the Gaussian AR(1) input, whose variance is 1. 0 gives white input."""
    input: InputFile | None = None
    """A WAV, FLAC or CSV recording to use as input, scaled to power 1 and looped. Each run starts at a random place."""
    channel: Count | None = None
    """The channel of `input`, from 1."""
    change_at: Annotated[int, Ge(2)] | None = None
    """The first sample, from 1, of a second plant."""
    delay_after: Annotated[int, Ge(0)] | None = None
    """The second plant's delay. Defaults to `delay`."""

    def responses(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The impulse responses before and after a change."""
        raise NotImplementedError

    def __post_init__(self) -> None:
        if self.input and self.pole:
            raise SettingError("pole", "colours Gaussian input only; set it to 0, or remove 'input'")
        self._recording = self._read_input()
        for key, value in vars(self).items():
            if key.endswith("_after") and value is not None and self.change_at is None:
                raise SettingError(key, "needs 'change_at'")
        before, after = self._plants(np.random.default_rng(0))
        if self.change_at and np.array_equal(before, after):
            raise SettingError("change_at", "nothing changes; give a key such as 'delay_after'")

    def check(self, samples: int) -> None:
        if self.change_at and self.change_at > samples:
            raise SettingError("change_at", f"sample {self.change_at} is past the last one, {samples}")

    def draw(self, rng: np.random.Generator, samples: int) -> Iterator[Block]:
        plant_rng, input_rng, noise_rng = rng.spawn(3)
        before, after = self._plants(plant_rng)
        change = self.change_at - 1 if self.change_at else samples
        history = np.zeros(len(before) - 1)
        for start, x in zip(range(0, samples, BLOCK_SAMPLES), self._input(input_rng, samples), strict=True):
            line = np.concatenate([history, x])
            noise = self.noise(noise_rng, len(x))
            edges = [0, min(max(change - start, 0), len(x)), len(x)]
            for plant, (first, end) in zip((before, after), pairwise(edges), strict=True):
                if first < end:
                    echo = np.convolve(line[first : end + len(history)], plant, "valid")
                    yield Block(x[first:end], echo + noise[first:end], plant)
            history = line[len(x) :]

    def _plants(self, rng: np.random.Generator) -> list[np.ndarray]:
        delays = [self.delay, self.delay if self.delay_after is None else self.delay_after]
        placed = list(zip(delays, self.responses(rng), strict=True))
        needed = max(delay + len(response) for delay, response in placed)
        taps = self.taps or needed
        require_few_taps("taps", taps)
        if taps < needed:
            raise SettingError("taps", f"{taps} is too few: the delay and the response need {needed}")
        plants = [np.zeros(taps), np.zeros(taps)]
        for plant, (delay, response) in zip(plants, placed, strict=True):
            plant[delay : delay + len(response)] = response
        return plants

    def _read_input(self) -> np.ndarray | None:
        if self.input is None:
            return None
        signal = read_signal(self.input, self.channel)
        if not signal.any():
            raise SettingError("input", f"{self.input.name} is silent")
        return signal / np.sqrt(np.mean(signal**2))

    def _input(self, rng: np.random.Generator, samples: int) -> Iterator[np.ndarray]:
        previous = rng.standard_normal()
        offset = 0 if self._recording is None else int(rng.integers(len(self._recording)))
        for start in range(0, samples, BLOCK_SAMPLES):
            count = min(BLOCK_SAMPLES, samples - start)
            if self._recording is None:
                x = rng.standard_normal(count)
                previous = _colour(x, float(self.pole), previous)
            else:
                x = self._recording[(offset + start + np.arange(count)) % len(self._recording)]
            yield x


@kernel
def _colour(signal: np.ndarray, pole: float, previous: float) -> float:
    """Turn white noise into AR(1) noise of the same variance, in place, and return its last value."""
    gain = np.sqrt(1 - pole * pole)
    for k in range(len(signal)):
        previous = signal[k] = pole * previous + gain * signal[k]
    return previous
