"""The ways to set a bound t on the norm of the weights."""

import math

import numpy as np

from shrinkcli.filters.least_squares import LeastSquaresFilter
from shrinkcli.filters.settings import Positive, Share


class L1BoundedFilter(LeastSquaresFilter):
    """A least-squares filter with ‖w‖₁ ≤ t."""

    fraction: Share | None = None
    """t as a share of ‖w_RLS‖₁ at each sample: the paper's α."""
    bound: Positive | None = None
    """A fixed t."""
    oracle_fraction: Positive | None = None
    """t as a share of the true plant's ‖w‖₁."""

    @property
    def needs_plant(self) -> bool:
        return self.oracle_fraction is not None

    def _bound_terms(self) -> tuple[float, float]:
        """(a, b) such that t = a·‖w_RLS‖₁ + b."""
        if self.fraction is not None:
            return self.fraction, 0.0
        if self.oracle_fraction is not None and self.plant is not None:
            return 0.0, self.oracle_fraction * float(np.abs(self.plant).sum())
        return 0.0, self.bound or math.inf
