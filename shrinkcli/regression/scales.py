"""Sizes of residuals that outliers do not inflate."""

import math
from statistics import NormalDist

import numpy as np

from shrinkcli.core.columns import Floats
from shrinkcli.core.jit import kernel
from shrinkcli.regression.design import Design

_NORMAL = NormalDist()


def consistent_scale(central: Floats, design: Design) -> float:
    """The standard deviation of normal errors, from those of the design's residuals that are nearest zero."""
    share, variance = len(central) / design.n, float(central @ central) / len(central)
    if share < 1:
        edge = _NORMAL.inv_cdf((1 + share) / 2)
        variance /= 1 - 2 * edge * _NORMAL.pdf(edge) / share
    return math.sqrt(variance) if variance > design.resolution**2 else 0.0


@kernel
def m_scale(residual: Floats, budget: float, resolution: float) -> float:
    """The s at which Σ ρ(r/s) = budget, for Tukey's bisquare ρ, or 0 if there is none above the resolution.

    ρ is at most 1, so fewer than `budget` outliers cannot carry s away. The sum is concave in 1/s², so Newton's
    method rises to the root from 0.
    """
    precision = 0.0
    for _ in range(500):
        total = slope = 0.0
        for i in range(len(residual)):
            square = residual[i] ** 2
            rest = max(1 - square * precision, 0.0)
            total += 1 - rest**3
            slope += 3 * square * rest**2
        if total >= budget * (1 - 1e-12):
            break
        precision += (budget - total) / slope
        if precision * resolution**2 > 1:
            return 0.0
    return 1 / math.sqrt(precision)


def trimmed_mean_square(residuals: Floats, keep: float) -> Floats:
    """For each row, the mean of the smallest squares, which make up the share `keep`."""
    count = math.ceil(keep * residuals.shape[1])
    return np.partition(residuals**2, count - 1, axis=1)[:, :count].mean(axis=1)
