"""Sizes of residuals that outliers do not inflate."""

import math
from statistics import NormalDist

from shrinkcli.core.arrays import Floats
from shrinkcli.regression.design import Design

_NORMAL = NormalDist()


def consistent_scale(central: Floats, design: Design) -> float:
    """The standard deviation of normal errors, from those of the design's residuals that are nearest zero."""
    share = len(central) / design.n
    edge = _NORMAL.inv_cdf((1 + share) / 2) if share < 1 else math.inf
    return truncated_scale(float(central @ central) / len(central), edge, design)


def truncated_scale(variance: float, edge: float, design: Design) -> float:
    """The standard deviation of normal errors, from the variance of those within `edge` standard deviations."""
    if edge < math.inf:
        variance /= 1 - 2 * edge * _NORMAL.pdf(edge) / (2 * _NORMAL.cdf(edge) - 1)
    return math.sqrt(variance) if variance > design.resolution**2 else 0.0
