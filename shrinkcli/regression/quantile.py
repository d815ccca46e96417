"""Penalised quantile regression (Koenker and Bassett, 1978; Li and Zhu, 2008)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt

from shrinkcli.core.arrays import Floats
from shrinkcli.core.lad import LADSolver
from shrinkcli.regression.base import ConvexRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.quantile_scoring import QuantileScoring, check_losses
from shrinkcli.regression.scoring import Scoring


class QuantileProblem(Problem):
    """`factor` times the mean check loss, over the rows and over some rising quantiles, each with an intercept."""

    least_penalty = 1e-8

    def __init__(self, design: Design, quantiles: Floats, start: Floats | None = None, factor: float = 1.0) -> None:
        super().__init__(design)
        self._quantiles, self._factor = quantiles, factor
        self._divisor = 2 * design.n * len(quantiles) / factor  # from the solver's objective to this one
        # The solver gives its first quantile the design's intercept, and the others an offset from it.
        self._middle = len(quantiles) // 2
        ordered = np.append(quantiles[self._middle :], quantiles[: self._middle]).tolist()
        row_weights = design.row_weights if design.is_weighted else None
        self._solver = LADSolver(design.columns, design.y, start, row_weights, ordered)

    def solve(self, alpha: float) -> Solution:
        design, offsets = self.design, None
        solved = self._solver.solve(self._divisor * alpha * design.weights)
        coef = solved[: design.p + 1]
        if len(self._quantiles) > 1:
            offsets = np.roll(np.append(0.0, solved[design.p + 1 :]), self._middle)
            if design.scaling.intercept and len(offsets) % 2 == 0:  # the median lies between two of the quantiles
                centre = offsets[self._middle - 1] / 2
                coef[0], offsets = coef[0] + centre, offsets - centre
        losses = check_losses(design.residuals(coef), self._quantiles, offsets) @ design.row_weights
        loss = self._factor * float(losses.sum()) / (design.n * len(losses))
        return Solution(alpha, coef, loss + alpha * design.penalty(coef), offsets=offsets)

    def dual(self, alpha: float) -> Floats:
        """The subgradient that proves the last solve optimal: of Σ|r| at the median, or of twice the check losses."""
        return self._solver.dual(self._divisor * alpha * self.design.weights)

    def entry_alpha(self) -> float:
        empty = QuantileProblem(self.design.unpenalised(), self._quantiles)
        empty.solve(0.0)
        return self.design.entry_alpha(empty.dual(0.0) / self._divisor)


@dataclass(eq=False, repr=False, kw_only=True)
class QuantileLasso(ConvexRegressor):
    """Quantile regression with an L1 penalty: predicts a quantile of y, and resists outliers in y.

    Minimises (1/n) Σ ρ_τ(r) + alpha·Σ wⱼ|βⱼ| exactly, by the simplex method. The check loss ρ_τ(r) is τ·r above
    zero and (τ − 1)·r below.
    """

    quantile: Annotated[float, Gt(0), Lt(1)] = 0.5
    """τ: the share of the rows that lie below the fit."""

    def _levels(self) -> Floats:
        return np.array([self.quantile], float)

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return QuantileProblem(design, self._levels(), None if start is None else start.coef)

    def _scoring(self) -> Scoring:
        return QuantileScoring(self._levels(), self._problem)
