"""The learning curve that theory gives for RLS."""

import numpy as np
import pandas as pd

from shrinkcli.claims.evidence import decibels


def rls_theory(samples: int, plant: np.ndarray, forgetting: float, noise_power: float) -> pd.DataFrame:
    """σ²(1 + M/(k − M − 2)) for M taps: exact for independent Gaussian regressors and no forgetting.

    For complex ones the 2 is a 1. Forgetting scales the excess by the true over the effective number of samples, which
    leads to the usual steady state σ²(1 + M(1 − λ)/(1 + λ)).
    """
    sample = np.arange(1, samples + 1)
    memory = forgetting ** (sample - 1.0)
    effective = np.cumsum(memory) ** 2 / np.cumsum(memory**2)
    start = len(plant) + (1 if np.iscomplexobj(plant) else 2)
    late = sample > start
    excess = len(plant) / (sample[late] - start) * sample[late] / effective[late]
    return pd.DataFrame({"sample": sample[late], "mse_db": decibels(noise_power * (1 + excess))})
