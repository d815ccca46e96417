"""How tuning judges a model: by the deviance of its support's unpenalised refit, or by its loss on held-out rows.

The deviance is for one row, and is twice the logarithm of a scale. For the robust losses it is that of the mean-shift
model in core/mean_shift.py, whose price for an outlier is our own choice. It is bounded, so that a y of 1e37 hides no
more effects than any other outlier.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.gram import Gram, complete_gram, new_gram
from shrinkcli.core.mean_shift import MeanShift, refit_supports
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.winsorised import FAR

OUTLIER_PRICE = 9.0  # in deviance: a row is set aside once it lies 3 scales out

# From some solutions, and a mask of the columns that each refit uses.
Refitter = Callable[[list[Solution], np.ndarray], list[Solution]]


@dataclass(frozen=True)
class Scoring:
    """For losses that resist outliers: least squares without the outliers, and the mean held-out |r|."""

    keep: float = 0.5  # the share of rows that a refit may not set aside

    def refitter(self, problem: Problem) -> Refitter:
        return _LeastSquares(problem.design, self.outlier_prices(problem.design), self.keep)

    def outlier_prices(self, design: Design) -> Floats:
        return np.full(design.n, OUTLIER_PRICE)

    def row_losses(self, held_out: Design, y: Floats, fitted: Floats, solutions: list[Solution]) -> Floats:
        """The loss of some held-out rows. `fitted` has a row for each solution, and may be overwritten."""
        return np.abs(pulled_in(held_out, y, fitted) - fitted)

    def error(self, losses: Floats, row_weights: Floats) -> Floats:
        """Each solution's held-out error, from its row of losses."""
        return losses @ row_weights / row_weights.sum()


class SquaredScoring(Scoring):
    """Least squares on all rows, and the mean held-out r²."""

    def refitter(self, problem: Problem) -> Refitter:
        return _LeastSquares(problem.design, np.full(problem.design.n, math.inf), 1.0, problem.gram)

    def row_losses(self, held_out: Design, y: Floats, fitted: Floats, solutions: list[Solution]) -> Floats:
        return np.square(np.subtract(y, fitted, out=fitted), out=fitted)


@dataclass(frozen=True)
class TrimmedScoring(Scoring):
    """For bounded losses: the held-out error is the mean of the smallest r², which make up the share `counted`."""

    counted: float = 0.75

    row_losses = SquaredScoring.row_losses

    def error(self, losses: Floats, row_weights: Floats) -> Floats:
        count = math.ceil(self.counted * losses.shape[1])
        return np.partition(losses, count - 1, axis=1)[:, :count].mean(axis=1)


class _LeastSquares:
    """Refits one support after another. `complete` is the Gram matrix of all columns, if it is at hand."""

    def __init__(self, design: Design, prices: Floats, keep: float, complete: Gram | None = None) -> None:
        self._design, self._complete = design, complete
        fewest, floor = fewest_inliers(design, keep), design.resolution**2
        self._problem = MeanShift(design.y, design.row_weights, prices, fewest, floor, np.zeros(design.n))
        self._cheap_rows = np.flatnonzero(prices < prices.max())

    def __call__(self, solutions: list[Solution], supports: np.ndarray) -> list[Solution]:
        design, problem, members = self._design, self._problem, np.flatnonzero(supports.any(axis=0))
        problem.inlier_weights[self._cheap_rows] = 0.0  # a leverage point that starts as an inlier would stay one
        needs_all = len(members) > design.p
        if needs_all and self._complete is None:
            self._complete = complete_gram(design.columns, design.row_weights if design.is_weighted else None)
        # Each change of inliers updates the whole matrix, so a search for outliers is faster with a small one.
        gram = self._complete if needs_all or problem.prices[0] == math.inf else None
        if gram is None:
            gram = new_gram(design.columns, len(members))
            gram.members[:] = members
            gram.row_weights[:] = problem.inlier_weights if problem.inlier_weights.any() else design.row_weights
        starts = np.array([solution.coef for solution in solutions])
        coefs, summaries = refit_supports(problem, gram, gram is self._complete, starts, supports)
        deviances, squares, inliers = summaries.T
        freedom = np.maximum(inliers - (coefs[:, 1:] != 0).sum(axis=1) - design.scaling.intercept, 1)
        return list(map(Solution, [0.0] * len(coefs), coefs, deviances.tolist(), np.sqrt(squares / freedom).tolist()))


def supports_of(design: Design, solutions: list[Solution]) -> np.ndarray:
    return (np.array([solution.coef for solution in solutions]) != 0) | (design.weights == 0)


def fewest_inliers(design: Design, keep: float, parameters: int = 0) -> int:
    """At least half of the rows whose y is not tied stay in, or a constant would count as a nearly exact fit."""
    if keep == 1:  # counting ties sorts y, which would slow the plain lasso for nothing
        return design.n
    return min(design.n, max(int(keep * (design.n + 1)), (design.n + max(design.ties, parameters) + 1) // 2))


def pulled_in(held_out: Design, y: Floats, fitted: Floats) -> Floats:
    """An absurd y adds the same to every solution's loss, and would leave no digits for their differences."""
    reach = FAR * held_out.y_scale
    return y if np.abs(y).max() <= reach else y.clip(fitted.min(axis=0) - reach, fitted.max(axis=0) + reach)
