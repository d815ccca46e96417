"""The first experiment of de Campos and Apolinário (2010), section IV-A."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from annotated_types import Gt, Lt

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import require_few_taps
from shrinkcli.sources.scenarios.autoregression import output_power, recur
from shrinkcli.sources.scenarios.base import BLOCK_SAMPLES, Count, NoisyScenario, Segment, Variance, block_lengths

_READINGS = 1 << 24  # how many are held at once


class FaultySensors(NoisyScenario):
    """Gaussian readings from many sensors, some faulty, through a plant drawn from U(0, 1) for each run."""

    sensors: Count = 50
    """The number of sensors."""
    faulty: tuple[int, ...] = (10, 20, 22, 39, 40)
    """The faulty sensors, counted from 1."""
    fault_variance: Variance = 1e-3
    """The variance of a faulty reading; a sound one of gain 1 has 1."""
    fault_model: Literal["driving", "ignored", "masking"] = "driving"
    """`driving`: faulty readings drive the plant. `ignored`: the plant is 0 there. `masking`: the true
    signals drive the plant, and the filter sees noise in their place."""
    correlation: Annotated[float, Gt(-1), Lt(1)] = 0.0
    """The correlation of neighbouring sensors' true signals. Sensors n places apart have its nth power."""
    gains: Literal["equal", "uniform"] = "equal"
    """`equal`: each sound sensor has gain 1. `uniform`: the gains are drawn from U(0, 1) for each run."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_few_taps("sensors", self.sensors)
        for sensor in self.faulty:
            if not 1 <= sensor <= self.sensors:
                raise SettingError("faulty", f"there is no sensor {sensor} of {self.sensors}; they count from 1")

    def marked_taps(self) -> list[int]:
        return sorted(set(self.faulty))

    def noise_power(self) -> float | None:
        # A masked signal is noise to the filter, and its power depends on each run's plant.
        return None if self.fault_model == "masking" else super().noise_power()

    def draw(self, rng: np.random.Generator, samples: int) -> Iterator[Segment]:
        plant_rng, input_rng, noise_rng = rng.spawn(3)
        gain_rng, drift_rng = rng.spawn(2) if self.gains == "uniform" or self.is_moving else (rng, rng)
        faulty = np.array(self.marked_taps(), dtype=int) - 1
        drawn = plant_rng.random(self.sensors)
        if self.complex:
            drawn = drawn * np.exp(2j * np.pi * plant_rng.random(self.sensors))
        gains = gain_rng.random(self.sensors) if self.gains == "uniform" else np.ones(self.sensors)
        plant = drawn.copy()
        if self.fault_model != "driving":
            plant[faulty] = 0
        level = self.noise_level(0.0 if self.snr_db is None else self._output_power(drawn, gains, faulty))
        lengths = block_lengths(samples, min(BLOCK_SAMPLES, _READINGS // self.sensors))
        true_signals, latest = self.inputs(plant_rng, lengths, len(faulty)), plant
        blocks = zip(self.inputs(input_rng, lengths, self.sensors), self.noises(noise_rng, lengths), strict=True)
        for readings, (background, impulses) in blocks:
            faulty_readings = readings[:, faulty] * np.sqrt(self.fault_variance)
            if self.fault_model == "masking" or self.correlation:  # the true signals owe nothing to the faults
                readings[:, faulty] = next(true_signals)
            if self.correlation:
                recur(readings.T, np.array([self.correlation], float), np.sqrt(1 - self.correlation**2))
            if self.gains == "uniform":
                readings *= gains
            masked = readings[:, faulty] @ drawn[faulty] if self.fault_model == "masking" else 0.0
            readings[:, faulty] = faulty_readings
            noise = level * background + impulses
            if self.is_moving:
                path = self.moved(plant, latest, drift_rng, len(readings))
                latest = path[-1]
                yield Segment(readings, np.einsum("ij,ij->i", readings, path) + noise + masked, path)
            else:
                yield Segment(readings, readings @ plant + noise + masked, plant)

    def _output_power(self, drawn: np.ndarray, gains: np.ndarray, faulty: np.ndarray) -> float:
        weights = drawn * gains
        if self.fault_model != "masking":
            weights[faulty] = 0
        from_faults = self.fault_variance * np.sum(np.abs(drawn[faulty]) ** 2) if self.fault_model == "driving" else 0.0
        correlation = float(self.correlation) if self.fading is None else 0.0  # faded taps are independent
        return float(output_power(weights, correlation ** np.arange(self.sensors)) + from_faults)
