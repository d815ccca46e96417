"""The first experiment of de Campos and Apolinário (2010), section IV-A."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from shrinkcli.errors import SettingError
from shrinkcli.limits import require_few_taps
from shrinkcli.sources.scenarios.base import BLOCK_SAMPLES, Block, Count, NoisyScenario, Variance


class FaultySensors(NoisyScenario):
    """White readings from many sensors, some faulty, through a plant drawn from U(0, 1) for each run."""

    sensors: Count = 50
    """The number of sensors."""
    faulty: tuple[int, ...] = (10, 20, 22, 39, 40)
    """The faulty sensors, counted from 1."""
    fault_variance: Variance = 1e-3
    """The variance of a faulty reading; a sound one has 1."""
    fault_model: Literal["driving", "ignored", "masking"] = "driving"
    """`driving`: faulty readings drive the plant. `ignored`: the plant is 0 there. `masking`: the true
    signals drive the plant, and the filter sees noise in their place."""

    def __post_init__(self) -> None:
        require_few_taps("sensors", self.sensors)
        for sensor in self.faulty:
            if not 1 <= sensor <= self.sensors:
                raise SettingError("faulty", f"there is no sensor {sensor} of {self.sensors}; they count from 1")

    def marked_taps(self) -> list[int]:
        return sorted(set(self.faulty))

    def noise_power(self) -> float:
        # A masked signal of variance 1 meets a weight whose mean square is 1/3.
        return super().noise_power() + (len(self.marked_taps()) / 3 if self.fault_model == "masking" else 0)

    def draw(self, rng: np.random.Generator, samples: int) -> Iterator[Block]:
        plant_rng, input_rng, noise_rng = rng.spawn(3)
        faulty = np.array(self.marked_taps(), dtype=int) - 1
        drawn = plant_rng.random(self.sensors)
        plant = drawn.copy()
        if self.fault_model != "driving":
            plant[faulty] = 0
        for start in range(0, samples, BLOCK_SAMPLES):
            count = min(BLOCK_SAMPLES, samples - start)
            readings = input_rng.standard_normal((count, self.sensors))
            readings[:, faulty] *= np.sqrt(self.fault_variance)
            d = readings @ plant + self.noise(noise_rng, count)
            if self.fault_model == "masking":
                d += plant_rng.standard_normal((count, len(faulty))) @ drawn[faulty]
            yield Block(readings, d, plant)
