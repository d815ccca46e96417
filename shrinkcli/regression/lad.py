"""The LAD lasso (Wang, Li and Jiang, 2007)."""

from dataclasses import dataclass

import numpy as np

from shrinkcli.core.columns import Floats
from shrinkcli.core.lad import LADSolver
from shrinkcli.regression.base import ConvexRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Problem, Solution


class LADProblem(Problem):
    def __init__(self, design: Design, start: Floats | None = None) -> None:
        super().__init__(design)
        self._solver = LADSolver(design.columns, design.y, start, design.row_weights if design.is_weighted else None)

    def solve(self, alpha: float) -> Solution:
        design = self.design
        coef = self._solver.solve(design.n * alpha * design.weights)
        loss = float(design.row_weights @ np.abs(design.residuals(coef))) / design.n
        return Solution(alpha, coef, loss + alpha * design.penalty(coef))

    def dual(self, alpha: float) -> Floats:
        """The subgradient of Σ|r| that proves the last solve optimal."""
        return self._solver.dual(self.design.n * alpha * self.design.weights)

    def entry_alpha(self) -> float:
        empty = LADProblem(self.design.unpenalised())
        empty.solve(0.0)
        return self.design.entry_alpha(empty.dual(0.0) / self.design.n)


@dataclass(eq=False, repr=False, kw_only=True)
class LADLasso(ConvexRegressor):
    """Least absolute deviations with an L1 penalty: resists outliers in y.

    Minimises (1/n) Σ|r| + alpha·Σ wⱼ|βⱼ| exactly, by the simplex method.
    """

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return LADProblem(design, None if start is None else start.coef)
