"""Penalised composite quantile regression (Zou and Yuan, 2008)."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from shrinkcli.core.arrays import Floats
from shrinkcli.regression.criteria import Tuned
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.quantile import QuantileLasso


@dataclass(eq=False, repr=False, kw_only=True)
class CompositeQuantileLasso(QuantileLasso):
    """One set of slopes for several quantiles: resists outliers in y, and loses little to least squares without them.

    Minimises (1/nK) Σₖ Σ ρ_τₖ(y − bₖ − Xβ) + alpha·Σ wⱼ|βⱼ| exactly, by the simplex method, where ρ is the check
    loss and τₖ = k/(K + 1). `intercepts_` holds the bₖ, and `intercept_`, which `predict` uses, is their median.
    """

    quantiles: Annotated[int, Ge(1), Le(99)] = 9
    """K: the number of equally spaced quantiles."""
    quantile: float = field(default=0.5, init=False)

    def _levels(self) -> Floats:
        return np.arange(1, self.quantiles + 1) / (self.quantiles + 1)

    def _store(self, problem: Problem, tuned: Tuned, model: Solution) -> None:
        super()._store(problem, tuned, model)
        if self.quantiles == 1:  # which has no offsets
            self.intercepts_ = np.array([self.intercept_])
