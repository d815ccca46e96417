"""A signal through an impulse response: what the delay-line scenarios share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Lt

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import require_at_most, require_few_taps
from shrinkcli.config.inputs import InputFile
from shrinkcli.sources.recording import MAX_SIGNAL_SAMPLES, open_recording, read_signal
from shrinkcli.sources.scenarios.autoregression import Autoregression, output_power
from shrinkcli.sources.scenarios.base import BLOCK_SAMPLES, Count, NoisyScenario, Segment, block_lengths
from shrinkcli.sources.scenarios.echo import echo_of

_MOVING_WEIGHTS = 1 << 18  # how many are held at once


class DelayLine(NoisyScenario):
    """A subclass writes `responses`, and takes all these keys."""

    taps: Count | None = None
    """The filter's length. Defaults to the delay plus the response's length."""
    delay: Annotated[int, Ge(0)] = 0
    """Zero taps before the response: the bulk delay."""
    pole: Annotated[float, Gt(-1), Lt(1)] = 0.0
    """Short for `autoregression: [pole]`. 0 gives white input."""
    input: InputFile | None = None
    """A WAV, FLAC or CSV recording to use as input, scaled to power 1 and looped. Each run starts at a random place."""
    channel: Count | None = None
    """The channel of `input`, from 1."""

    def responses(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        """The first impulse response of a run, and the one that takes over at each of the `changes`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method responses(self, rng) of its own")

    def delays(self) -> list[int]:
        """One for each response."""
        return [self.delay] * (1 + len(self.changes()))

    def plant_rate(self) -> int | None:
        """The responses' sample rate in Hz, if they have one. An audio `input` is resampled to it."""
        return None

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in "pole", "autoregression", "complex":
            if self.input and getattr(self, key):
                raise SettingError(key, "applies to Gaussian input only; remove it, or remove 'input'")
        if self.pole and self.autoregression:
            raise SettingError("pole", "excludes 'autoregression'; set it to 0")
        if not self.autoregression:
            self._colour = Autoregression([self.pole])
        self._recording = self._read_input(self.plant_rate())
        self._autocorrelation = np.ones(0)

    def draw(self, rng: np.random.Generator, samples: int) -> Iterator[Segment]:
        plant_rng, input_rng, noise_rng = rng.spawn(3)
        plants, lengths = self.draw_plants(plant_rng), block_lengths(samples)
        ends = [*(change - 1 for change in self.changes()), samples]
        taps, index, start = len(plants[0]), 0, 0
        plant, level = plants[0], self._noise_level_for(plants[0])
        longest = max(1, _MOVING_WEIGHTS // taps) if self.is_moving else BLOCK_SAMPLES
        history = np.zeros(taps - 1)
        for x, (background, impulses) in zip(
            self._signal(input_rng, lengths), self.noises(noise_rng, lengths), strict=True
        ):
            line, first = np.concatenate([history, x]), 0
            while first < len(x):
                if start + first == ends[index]:
                    index += 1
                    plant, level = plants[index], self._noise_level_for(plants[index])
                end = min(len(x), ends[index] - start, first + longest)
                inputs, noise = line[first : end + taps - 1], level * background[first:end] + impulses[first:end]
                if self.is_moving:
                    path = self.moved(plants[index], plant, plant_rng, end - first)
                    plant = path[-1]
                    yield Segment(x[first:end], echo_of(inputs, path) + noise, path)
                else:
                    yield Segment(x[first:end], echo_of(inputs, plant[np.newaxis]) + noise, plant)
                first = end
            history, start = line[len(x) :], start + len(x)

    def draw_plants(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Each response after its delay, padded with zeros to the filter's length."""
        responses, delays = [np.asarray(response) for response in self.responses(rng)], self.delays()
        if len(responses) != len(delays) or any(response.ndim != 1 for response in responses):
            raise ValueError("responses should return a list of vectors: one, and one more for each change")
        needed = max(delay + len(response) for delay, response in zip(delays, responses, strict=True))
        taps = self.taps or needed
        require_few_taps("taps", taps)
        if taps < needed:
            raise SettingError("taps", f"{taps} is too few: the delay and the response need {needed}")
        plants = np.zeros((len(responses), taps), np.result_type(float, *responses))
        for plant, delay, response in zip(plants, delays, responses, strict=True):
            plant[delay : delay + len(response)] = response
        if not plants.any(axis=1).all():
            raise ValueError("every tap of a plant is 0, so misalignment has no meaning")
        return list(plants)

    def _noise_level_for(self, plant: np.ndarray) -> float:
        if self.snr_db is None:
            return self.noise_level(0.0)
        if self.fading is not None:  # faded taps are independent, so their powers add
            return self.noise_level(output_power(plant, np.ones(1)))
        if len(known := self._autocorrelation) < len(plant):
            known = self._autocorrelation = self._input_autocorrelation(len(plant))
        return self.noise_level(output_power(plant, known[: len(plant)]))

    def _input_autocorrelation(self, lags: int) -> np.ndarray:
        if (signal := self._recording) is None:
            return self._colour.autocorrelation(lags)
        circular = np.fft.irfft(np.abs(np.fft.rfft(signal)) ** 2, len(signal)) / len(signal)  # as it is looped
        return np.asarray(circular.take(np.arange(lags), mode="wrap"))

    def _read_input(self, plant_rate: int | None) -> np.ndarray | None:
        if self.input is None:
            return None
        signal, rate = read_signal(self.input, self.channel), open_recording(self.input).rate
        if rate and plant_rate and rate != plant_rate:
            from scipy.signal import resample  # slow to import

            length = max(1, round(len(signal) * plant_rate / rate))
            require_at_most("input", length, MAX_SIGNAL_SAMPLES, 32.0 * length, f"samples at {plant_rate:,} Hz")
            signal = resample(signal, length)  # by Fourier series, which is exact for a loop
        if not signal.any():
            raise SettingError("input", f"{self.input.name} is silent")
        return np.asarray(signal / np.sqrt(np.mean(signal**2)))

    def _signal(self, rng: np.random.Generator, lengths: list[int]) -> Iterator[np.ndarray]:
        if self._recording is None:
            yield from (block[:, 0] for block in self.inputs(rng, lengths, 1))
            return
        rng.standard_normal()  # stored results depend on this draw
        start = int(rng.integers(len(self._recording)))
        for length in lengths:
            yield self._recording[(start + np.arange(length)) % len(self._recording)]
            start += length


def common_rate(key: str, paths: Sequence[Path | None]) -> int | None:
    """The sample rate of the audio files among these responses."""
    rates = {rate: path for path in paths if path and (rate := open_recording(path).rate)}
    if len(rates) > 1:
        found = " and ".join(f"{path.name} is at {rate:,} Hz" for rate, path in rates.items())
        raise SettingError(key, f"{found}; resample the responses to one rate")
    return next(iter(rates), None)
