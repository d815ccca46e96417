"""The LAD lasso (Wang, Li and Jiang, 2007)."""

from dataclasses import dataclass

import numpy as np

from shrinkcli.core.columns import Floats
from shrinkcli.core.lad import LADSolver
from shrinkcli.regression.base import ShrinkageRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Fit, Problem


class LADProblem(Problem):
    def __init__(self, design: Design, start: Floats | None = None) -> None:
        super().__init__(design)
        self._solver = LADSolver(design.columns, design.y, start)

    def solve(self, alpha: float) -> Fit:
        design = self.design
        coef = self._solver.solve(design.n * alpha * design.weights)
        loss = float(np.abs(design.residuals(coef)).sum()) / design.n
        return Fit(alpha, coef, loss + alpha * design.penalty(coef))

    def deviances(self, fits: list[Fit]) -> Floats:
        losses = self.ordinary_losses(fits, 1.0)
        if self.design.is_wide:  # each variable buys one zero residual, and among many some buy too much
            losses /= np.sqrt(1 - np.array([fit.size for fit in fits]) / self.design.n)
        return self.log_deviances(losses)

    def dual(self, alpha: float) -> Floats:
        """The subgradient of Σ|r| that proves the last solve optimal."""
        return self._solver.dual(self.design.n * alpha * self.design.weights)

    def entry_alpha(self) -> float:
        empty = LADProblem(self.design.intercept_only())
        empty.solve(0.0)
        return self.design.entry_alpha(empty.dual(0.0) / self.design.n)


@dataclass(eq=False, repr=False, kw_only=True)
class LADLasso(ShrinkageRegressor):
    """Least absolute deviations with an L1 penalty: resists outliers in y.

    Minimises (1/n) Σ|r| + alpha·Σ wⱼ|βⱼ| exactly, by the simplex method.
    """

    def _problem(self, design: Design, start: Fit | None = None) -> Problem:
        return LADProblem(design, None if start is None else start.coef)
