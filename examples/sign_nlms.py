"""A filter and a scenario of your own: shrink run examples/sign_nlms.yaml --plugin examples/sign_nlms.py"""

import numpy as np

from shrinkcli import filters
from shrinkcli.sources import scenarios


@filters.register("sign_nlms")
class SignNLMS(filters.Filter):
    """Steps along the input by the sign of the error, so an impulse in d does little harm."""

    step: float = 0.01

    compiled = True

    def update(self, x, d):
        error = d - x @ self.weights
        self.weights += self.step * np.sign(error) * x / np.sqrt(1e-6 + x @ x)


@scenarios.register("heavy_tails")
class HeavyTails(scenarios.Scenario):
    """A decaying plant, white input, and Student's noise."""

    taps: int = 16
    degrees_of_freedom: float = 2.5

    def draw(self, rng, samples):
        plant = 0.7 ** np.arange(self.taps)
        x = rng.standard_normal(samples)
        noise = 0.1 * rng.standard_t(self.degrees_of_freedom, samples)
        yield x, np.convolve(x, plant)[:samples] + noise, plant
