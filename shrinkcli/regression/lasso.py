"""The lasso (Tibshirani, 1996)."""

from dataclasses import dataclass

import numpy as np

from shrinkcli.core.columns import Floats, Indices
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.working_set import new_working_set, solve_path
from shrinkcli.regression.base import ShrinkageRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Fit, Problem
from shrinkcli.regression.tuning import by_cross_validation


class LassoProblem(Problem):
    """(1/2m) Σ r² over the m rows that `used` marks with 1."""

    entry_is_exact = True

    def __init__(self, design: Design, sparse: bool = False) -> None:
        """`sparse` says that few columns will be needed, so the whole Gram matrix is not worth computing."""
        super().__init__(design)
        self.used = np.ones(design.n)
        self._work = new_working_set(design.columns, design.weights, design.p < design.n and not sparse)

    def solve(self, alpha: float) -> Fit:
        return self.path(np.array([alpha]), self.design.p)[0]

    def entry_alpha(self) -> float:
        y, count = self.design.y, self.used.sum()
        mean = self.used @ y / count if self.design.scaling.intercept else 0.0
        return self.design.entry_alpha(self.used * (y - mean) / count)

    def path(self, alphas: Floats, most: int) -> list[Fit]:
        design, count, targets = self.design, self.used.sum(), self.used * self.design.y
        coefs, (explained, norms) = np.empty((len(alphas), design.p + 1)), np.empty((2, len(alphas)))
        solved = solve_path(self._work, self.used, targets, count * alphas, most + 1, coefs, explained, norms)
        if solved < 0:
            raise ConvergenceError("the lasso solver did not reach an optimum; are some columns nearly identical?")
        alphas, coefs, total = alphas[:solved], coefs[:solved], targets @ targets
        squares = total - explained[:solved]
        terms = total + count * np.vecdot(coefs, coefs)
        for k in np.flatnonzero(squares < 1e-7 * terms):  # the subtraction has lost too many digits
            squares[k] = self.used @ design.residuals(coefs[k]) ** 2
        objectives = squares / (2 * count) + alphas * norms[:solved]
        return list(map(Fit, alphas.tolist(), coefs, objectives.tolist()))

    def deviances(self, fits: list[Fit]) -> Floats:
        return self.log_deviances(np.sqrt(2 * self.losses(fits).clip(0)))


@dataclass(eq=False, repr=False, kw_only=True)
class Lasso(ShrinkageRegressor):
    """Least squares with an L1 penalty: efficient on clean data, but one outlier can ruin it.

    Minimises (1/2n) Σ r² + alpha·Σ wⱼ|βⱼ|.
    """

    def _problem(self, design: Design, start: Fit | None = None) -> Problem:
        return LassoProblem(design, sparse=start is not None and 2 * start.size < design.p)

    def _held_out_error(self, residuals: Floats) -> Floats:
        return np.vecdot(residuals, residuals) / residuals.shape[1]

    def _cross_validate(self, design: Design, problem: Problem) -> Fit:
        if self.adaptive or design.p >= design.n or not isinstance(problem, LassoProblem):
            return super()._cross_validate(design, problem)

        def fold_path(rows: Indices, alphas: Floats) -> tuple[Design, list[Fit]]:
            # Masking rows updates the Gram matrix by those rows alone.
            problem.used = np.zeros(design.n)
            problem.used[rows] = 1.0
            fits = problem.path(alphas, design.p)
            problem.used = np.ones(design.n)
            return design.without_rows(rows), fits

        return by_cross_validation(problem, fold_path, self._held_out_error, self.random_state)
