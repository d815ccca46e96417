"""Sizes of residuals that outliers do not inflate."""

import math
from statistics import NormalDist

from shrinkcli.core.columns import Floats
from shrinkcli.regression.design import Design

_NORMAL = NormalDist()


def consistent_scale(central: Floats, design: Design) -> float:
    """The standard deviation of normal errors, from those of the design's residuals that are nearest zero."""
    share, variance = len(central) / design.n, float(central @ central) / len(central)
    if share < 1:
        edge = _NORMAL.inv_cdf((1 + share) / 2)
        variance /= 1 - 2 * edge * _NORMAL.pdf(edge) / share
    return math.sqrt(variance) if variance > design.resolution**2 else 0.0
