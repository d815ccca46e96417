"""What a scenario is, and the noise and drift that the built-in ones share."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from shrinkcli.common.errors import SettingError
from shrinkcli.config.registry import make_keyword_dataclass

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
    noise_variance: Variance | None = None
    """The variance of the white Gaussian noise on d. It is 0.001 if neither this nor `snr_db` is given."""
    snr_db: Annotated[float, Ge(-100), Le(300)] | None = None
    """The expected power of the plant's output over that of the noise, in dB. It holds for each plant in turn."""
    impulse_probability: Annotated[float, Ge(0), Le(1)] = 0.0
    """The chance that a sample of d also gets an impulse."""
    impulse_variance: Variance = 1.0
    """The variance of the Gaussian impulses."""
    drift_variance: Variance = 0.0
    """The plant drifts as a random walk: at each sample, each nonzero tap takes a Gaussian step of this variance."""
    drift_zeros: bool = False
    """Whether the taps that are 0 drift too, so that the plant does not stay sparse."""

    def __post_init__(self) -> None:
        if self.snr_db is not None and self.noise_variance is not None:
            raise SettingError("snr_db", "excludes 'noise_variance'; remove one of the two, or set it to null")

    def noise_power(self) -> float | None:
        if self.snr_db is not None:
            return None
        return self._background_variance(0.0) + self.impulse_probability * self.impulse_variance

    def unit_noise(self, rng: np.random.Generator, samples: int) -> tuple[np.ndarray, np.ndarray]:
        """The background noise, still of variance 1, and the impulses."""
        # All three are always drawn, so that a sweep over any setting sees the same numbers.
        background, impulses, chance = (rng.standard_normal(samples), rng.standard_normal(samples), rng.random(samples))
        impulses *= np.sqrt(self.impulse_variance) * (chance < self.impulse_probability)
        return background, impulses

    def noise_level(self, output_power: float) -> float:
        """The standard deviation of the background noise, for a plant whose output has this power."""
        return float(np.sqrt(self._background_variance(output_power)))

    def drifted(self, plant: np.ndarray, rng: np.random.Generator, samples: int) -> np.ndarray:
        """The plant after each of the next steps of its random walk, as samples × taps."""
        moving = np.arange(len(plant)) if self.drift_zeros else np.flatnonzero(plant)
        path = np.tile(plant, (samples, 1))
        path[:, moving] += np.sqrt(self.drift_variance) * rng.standard_normal((samples, len(moving))).cumsum(axis=0)
        return path

    def _background_variance(self, output_power: float) -> float:
        if self.snr_db is not None:
            return float(output_power * 10 ** (-self.snr_db / 10))
        return _DEFAULT_NOISE_VARIANCE if self.noise_variance is None else self.noise_variance
