"""What a scenario is, and the input, noise and movement that the built-in ones share."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Ge, Le, Len, Lt

from shrinkcli.common.errors import SettingError, blaming
from shrinkcli.config.registry import make_keyword_dataclass
from shrinkcli.config.settings import validated
from shrinkcli.sources.laws import Law
from shrinkcli.sources.scenarios.autoregression import Autoregression, recur

Variance = Annotated[float, Ge(0), Le(1e30)]
Count = Annotated[int, Ge(1)]

BLOCK_SAMPLES = 2048
_DEFAULT_NOISE_VARIANCE = 1e-3


class Segment(NamedTuple):
    """Consecutive samples of one run."""

    x: np.ndarray
    """Samples × inputs, or a signal that feeds a delay line as long as the plant."""
    d: np.ndarray
    plant: np.ndarray
    """The weights that a filter should find during these samples; samples × taps if they drift."""


class Scenario:
    """Draws the signals of one run. Annotated fields of a subclass are its keys in a config."""

    def __init_subclass__(cls) -> None:
        make_keyword_dataclass(cls)

    def draw(self, rng: np.random.Generator, samples: int) -> Iterable[Any]:
        """Yield `(x, d, plant)`, at once or in blocks, until there are that many samples."""
        raise NotImplementedError(f"{type(self).__name__} needs a method draw(self, rng, samples) of its own")

    def check(self, samples: int) -> None:
        """Raise a ValueError if the settings do not fit a run of this length."""

    def marked_taps(self) -> list[int]:
        """Positions, from 1, that figures mark as faulty."""
        return []

    def changes(self) -> list[int]:
        """The samples, from 1, at which a new plant takes over."""
        return []

    def noise_power(self) -> float | None:
        """The power of the part of d that no filter can predict. With None, an ensemble measures it."""
        return None


class NoisyScenario(Scenario):
    autoregression: Annotated[list[float], Len(0, 256)] | None = None
    """a₁, a₂, … of a Gaussian input x(k) = a₁·x(k−1) + a₂·x(k−2) + … + noise, which is scaled to variance 1."""
    complex: bool = False
    """Whether the input, the noise and any random taps are circular complex numbers. A variance is then E|·|²."""
    noise_variance: Variance | None = None
    """The variance of the white noise on d. It is 0.001 if neither this nor `snr_db` is given."""
    snr_db: Annotated[float, Ge(-100), Le(300)] | None = None
    """The expected power of the plant's output over the noise's variance, in dB. It holds for each plant in turn."""
    distribution: Law | None = None
    """The law of the noise, if not the normal. Its draws are multiplied by the square root of `noise_variance`."""
    impulse_probability: Annotated[float, Ge(0), Le(1)] = 0.0
    """The chance that a sample of d also gets an impulse."""
    impulse_variance: Variance = 1.0
    """The variance of the Gaussian impulses."""
    drift_variance: Variance = 0.0
    """The plant drifts as a random walk: at each sample, each nonzero tap takes a Gaussian step of this variance."""
    drift_zeros: bool = False
    """Whether the taps that are 0 drift too, so that the plant does not stay sparse."""
    fading: Annotated[float, Ge(0), Lt(1)] | None = None
    """Each tap fades as a Gauss–Markov process with this correlation between samples, and keeps its mean power."""

    def __post_init__(self) -> None:
        if self.snr_db is not None and self.noise_variance is not None:
            raise SettingError("snr_db", "excludes 'noise_variance'; remove one of the two, or set it to null")
        if self.fading is not None and self.drift_variance:
            raise SettingError("fading", "excludes 'drift_variance'; remove one of the two")
        with blaming("autoregression"):
            self._colour = Autoregression(self.autoregression or [])
        self._law = self.distribution and validated(Law, self.distribution)
        self._law_variance = self._law.variance if self._law else 1.0
        if self.snr_db is not None and not self._law_variance:
            raise SettingError("snr_db", "needs a law of noise that has a variance; give 'noise_variance' instead")

    @property
    def is_moving(self) -> bool:
        return self.fading is not None or self.drift_variance > 0

    def noise_power(self) -> float | None:
        power = self._law.power if self._law else 1.0
        if self.snr_db is not None or power is None:
            return None
        return self.noise_level(0.0) ** 2 * power + self.impulse_probability * self.impulse_variance

    def gaussian(self, rng: np.random.Generator, *shape: int) -> np.ndarray:
        """White numbers of variance 1, which are complex if the scenario is."""
        return _paired(rng.standard_normal((*shape, 2))) if self.complex else rng.standard_normal(shape)

    def inputs(self, rng: np.random.Generator, lengths: list[int], channels: int) -> Iterator[np.ndarray]:
        """Blocks of samples × independent channels, in the colour of `autoregression`."""
        return self._colour.blocks(lambda length: self.gaussian(rng, length, channels), lengths)

    def noises(self, rng: np.random.Generator, lengths: list[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Blocks of the background noise, still to be multiplied by its level, and of the impulses."""
        for number, length in enumerate(lengths, 1):
            if self._law:
                background = _paired(self._law.draw(rng, (length, 2))) if self.complex else self._law.draw(rng, length)
            else:
                background = self.gaussian(rng, length)
            impulses = np.zeros(length)
            # Even impulses that never come are drawn, so that later blocks are the same throughout a sweep over them.
            if self.impulse_probability or number < len(lengths):
                sizes = np.sqrt(self.impulse_variance) * self.gaussian(rng, length)
                impulses = sizes * (rng.random(length) < self.impulse_probability)
            yield background, impulses

    def noise_level(self, output_power: float) -> float:
        """The factor of the background noise, for a plant whose output has this power."""
        if self.snr_db is not None and self._law_variance:
            return float(np.sqrt(output_power * 10 ** (-self.snr_db / 10) / self._law_variance))
        return float(np.sqrt(_DEFAULT_NOISE_VARIANCE if self.noise_variance is None else self.noise_variance))

    def moved(self, first: np.ndarray, latest: np.ndarray, rng: np.random.Generator, samples: int) -> np.ndarray:
        """The next steps, as samples × taps, of a plant that began as `first` and has got to `latest`."""
        moving = np.arange(len(first)) if self.drift_zeros else np.flatnonzero(first)
        steps = self.gaussian(rng, samples, len(moving))
        if self.fading is None:
            memory, gain = 1.0, np.sqrt(self.drift_variance)
        else:
            memory, gain, steps = float(self.fading), np.sqrt(1 - self.fading**2), steps * np.abs(first[moving])
        line = np.concatenate([latest[np.newaxis, moving], steps])
        recur(line, np.array([memory]), gain)
        path = np.zeros((samples, len(first)), line.dtype)
        path[:, moving] = line[1:]
        return path


def block_lengths(samples: int, longest: int = BLOCK_SAMPLES) -> list[int]:
    return [min(longest, samples - start) for start in range(0, samples, longest)]


def _paired(parts: np.ndarray) -> np.ndarray:
    """Complex numbers with the mean square of their real and imaginary parts, which lie along the last axis."""
    return np.asarray(parts.view(np.complex128)[..., 0] * np.sqrt(0.5))
