"""A signal through an impulse response: what the delay-line scenarios share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Lt
from numpy.lib.stride_tricks import sliding_window_view

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import require_few_taps
from shrinkcli.config.inputs import InputFile
from shrinkcli.sources.recording import read_signal
from shrinkcli.sources.scenarios.autoregression import colour, output_power
from shrinkcli.sources.scenarios.base import BLOCK_SAMPLES, Count, NoisyScenario, Segment

_DRIFTING_WEIGHTS = 1 << 18  # how many are held at once


class DelayLine(NoisyScenario):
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

    def draw_plants(self, rng: np.random.Generator) -> list[np.ndarray]:
        """The first plant, and the one that takes over at each of the `changes`."""
        raise NotImplementedError

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.input and self.pole:
            raise SettingError("pole", "colours Gaussian input only; set it to 0, or remove 'input'")
        self._recording = self._read_input()

    def draw(self, rng: np.random.Generator, samples: int) -> Iterator[Segment]:
        plant_rng, input_rng, noise_rng = rng.spawn(3)
        plants = self.draw_plants(plant_rng)
        ends = [*(change - 1 for change in self.changes()), samples]
        taps, index = len(plants[0]), 0
        plant, level = plants[0], self._noise_level_for(plants[0])
        longest = max(1, _DRIFTING_WEIGHTS // taps) if self.drift_variance else BLOCK_SAMPLES
        history = np.zeros(taps - 1)
        for start, x in zip(range(0, samples, BLOCK_SAMPLES), self._input(input_rng, samples), strict=True):
            line = np.concatenate([history, x])
            background, impulses = self.unit_noise(noise_rng, len(x))
            first = 0
            while first < len(x):
                if start + first == ends[index]:
                    index += 1
                    plant, level = plants[index], self._noise_level_for(plants[index])
                end = min(len(x), ends[index] - start, first + longest)
                inputs, noise = line[first : end + taps - 1], level * background[first:end] + impulses[first:end]
                if self.drift_variance:
                    path = self.drifted(plant, plant_rng, end - first)
                    echo = np.einsum("ij,ij->i", sliding_window_view(inputs, taps)[:, ::-1], path)
                    plant = path[-1]
                    yield Segment(x[first:end], echo + noise, path)
                else:
                    yield Segment(x[first:end], np.convolve(inputs, plant, "valid") + noise, plant)
                first = end
            history = line[len(x) :]

    def placed(self, responses: Sequence[np.ndarray], delays: Sequence[int]) -> list[np.ndarray]:
        """Each response after its delay, padded with zeros to the filter's length."""
        needed = max(delay + len(response) for delay, response in zip(delays, responses, strict=True))
        taps = self.taps or needed
        require_few_taps("taps", taps)
        if taps < needed:
            raise SettingError("taps", f"{taps} is too few: the delay and the response need {needed}")
        plants = [np.zeros(taps) for _ in responses]
        for plant, delay, response in zip(plants, delays, responses, strict=True):
            plant[delay : delay + len(response)] = response
        return plants

    def _noise_level_for(self, plant: np.ndarray) -> float:
        if self.snr_db is None:
            return self.noise_level(0.0)
        lags = np.arange(len(plant))
        if self._recording is None:
            return self.noise_level(output_power(plant, float(self.pole) ** lags))
        return self.noise_level(output_power(plant, self._recorded_autocorrelation.take(lags, mode="wrap")))

    @cached_property
    def _recorded_autocorrelation(self) -> np.ndarray:
        """Circular, because the recording is looped."""
        signal = np.asarray(self._recording)
        return np.fft.irfft(np.abs(np.fft.rfft(signal)) ** 2, len(signal)) / len(signal)

    def _read_input(self) -> np.ndarray | None:
        if self.input is None:
            return None
        signal = read_signal(self.input, self.channel)
        if not signal.any():
            raise SettingError("input", f"{self.input.name} is silent")
        return np.asarray(signal / np.sqrt(np.mean(signal**2)))

    def _input(self, rng: np.random.Generator, samples: int) -> Iterator[np.ndarray]:
        previous = rng.standard_normal()
        offset = 0 if self._recording is None else int(rng.integers(len(self._recording)))
        for start in range(0, samples, BLOCK_SAMPLES):
            count = min(BLOCK_SAMPLES, samples - start)
            if self._recording is None:
                signal = np.concatenate([[previous], rng.standard_normal(count)])
                colour(signal[np.newaxis], float(self.pole))
                previous = signal[-1]
                yield signal[1:]
            else:
                yield self._recording[(offset + start + np.arange(count)) % len(self._recording)]
