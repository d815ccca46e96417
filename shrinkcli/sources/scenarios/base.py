"""What a scenario is, and the measurement noise that the built-in ones share."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from shrinkcli.registry import make_keyword_dataclass

Variance = Annotated[float, Ge(0), Le(1e30)]
Count = Annotated[int, Ge(1)]

BLOCK_SAMPLES = 2048


class Block(NamedTuple):
    x: np.ndarray
    """Samples × inputs, or a signal that feeds a delay line as long as the plant."""
    d: np.ndarray
    plant: np.ndarray
    """The weights that a filter should find during these samples."""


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

    def noise_power(self) -> float | None:
        """The power of the part of d that no filter can predict, if it is known."""
        return None


class NoisyScenario(Scenario):
    noise_variance: Variance = 1e-3
    """The variance of the white Gaussian noise on d."""
    impulse_probability: Annotated[float, Ge(0), Le(1)] = 0.0
    """The chance that a sample of d also gets an impulse."""
    impulse_variance: Variance = 1.0
    """The variance of the Gaussian impulses."""

    def noise_power(self) -> float:
        return self.noise_variance + self.impulse_probability * self.impulse_variance

    def noise(self, rng: np.random.Generator, samples: int) -> np.ndarray:
        # All three are always drawn, so that a sweep over any setting sees the same numbers.
        background, impulses, chance = (rng.standard_normal(samples), rng.standard_normal(samples), rng.random(samples))
        impulses *= np.sqrt(self.impulse_variance) * (chance < self.impulse_probability)
        return np.sqrt(self.noise_variance) * background + impulses
