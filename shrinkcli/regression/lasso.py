"""The lasso (Tibshirani, 1996)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.working_set import new_working_set, solve_path
from shrinkcli.regression.base import ConvexRegressor
from shrinkcli.regression.cross_validation import FoldPath
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.scoring import Scoring, SquaredScoring


class LassoProblem(Problem):
    """Half the mean of r², weighted by `row_weights`. They may be changed between solves; 0 leaves a row out."""

    entry_is_exact = True

    def __init__(self, design: Design, sparse: bool = False) -> None:
        """`sparse` says that few columns will be needed, so the whole Gram matrix is not worth computing."""
        super().__init__(design)
        self.row_weights = design.row_weights
        is_complete = not (design.can_interpolate or sparse)
        self._work = new_working_set(design.columns, design.weights, is_complete)
        self.batch = 99 if design.p < 200 else 33  # a small problem's whole path costs less than asking when to stop
        self.gram = self._work.gram if is_complete else None

    def solve(self, alpha: float) -> Solution:
        return self.path(np.array([alpha]), self.design.p)[0]

    def entry_alpha(self) -> float:
        return self.design.entry_alpha(null_score(self.design, self.row_weights))

    def path(self, alphas: Floats, most: int) -> list[Solution]:
        design, count, targets = self.design, self.row_weights.sum(), self.row_weights * self.design.y
        coefs, (explained, norms) = np.empty((len(alphas), design.p + 1)), np.empty((2, len(alphas)))
        solved = solve_path(self._work, self.row_weights, targets, count * alphas, most + 1, coefs, explained, norms)
        if solved < 0:
            raise ConvergenceError("the lasso solver did not reach an optimum; are some columns nearly identical?")
        alphas, coefs, total = alphas[:solved], coefs[:solved], targets @ design.y
        squares = total - explained[:solved]
        terms = total + count * np.vecdot(coefs, coefs)
        for k in np.flatnonzero(squares < 1e-7 * terms):  # the subtraction has lost too many digits
            squares[k] = self.row_weights @ design.residuals(coefs[k]) ** 2
        objectives = squares / (2 * count) + alphas * norms[:solved]
        return list(map(Solution, alphas.tolist(), coefs, objectives.tolist()))


def null_score(design: Design, row_weights: Floats) -> Floats:
    """The weighted residuals of least squares on the unpenalised columns, divided by the total weight."""
    total = row_weights.sum()
    if design.penalty.forced:
        columns, root = design.unpenalised().columns, np.sqrt(row_weights)
        fitted = np.linalg.lstsq((columns * root).T, design.y * root)[0] @ columns
    else:
        fitted = design.columns[0] * (row_weights @ design.y / total)
    return row_weights * (design.y - fitted) / total


@dataclass(eq=False, repr=False, kw_only=True)
class Lasso(ConvexRegressor):
    """Least squares with an L1 penalty: efficient on clean data, but one outlier can ruin it.

    Minimises (1/2n) Σ r² + alpha·Σ wⱼ|βⱼ|.
    """

    _returns_scored_refit: ClassVar[bool] = True  # which is the same, and at hand

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return LassoProblem(design, sparse=start is not None and 2 * start.size < design.p)

    def _scoring(self) -> Scoring:
        return SquaredScoring()

    def _fold_path(self, design: Design, problem: Problem, power: float) -> FoldPath:
        if self.adaptive or design.can_interpolate or not isinstance(problem, LassoProblem):
            return super()._fold_path(design, problem, power)

        def fold_path(rows: Indices, alphas: Floats) -> tuple[Design, list[Solution]]:
            # Masking rows updates the Gram matrix by those rows alone.
            problem.row_weights = np.bincount(rows, minlength=design.n) * design.row_weights
            solutions = problem.path(alphas, design.p)
            problem.row_weights = design.row_weights
            return design, solutions

        return fold_path
