"""The LAD lasso (Wang, Li and Jiang, 2007)."""

from dataclasses import dataclass

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.regression.base import ConvexRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.quantile import QuantileProblem


class LADProblem(QuantileProblem):
    """The mean of |r|, which is twice the check loss at the median."""

    def __init__(self, design: Design, start: Floats | None = None) -> None:
        super().__init__(design, np.array([0.5]), start, factor=2.0)


@dataclass(eq=False, repr=False, kw_only=True)
class LADLasso(ConvexRegressor):
    """Least absolute deviations with an L1 penalty: resists outliers in y.

    Minimises (1/n) Σ|r| + alpha·Σ wⱼ|βⱼ| exactly, by the simplex method.
    """

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return LADProblem(design, None if start is None else start.coef)
