"""How tuning judges a model: by the deviance of its support's unpenalised refit, or by its loss on held-out rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from shrinkcli.core.columns import Floats
from shrinkcli.core.gram import Gram, new_gram
from shrinkcli.core.mean_shift import refit_supports, set_aside
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.winsorised import FAR

OUTLIER_PRICE = 9.0  # in deviance: a row is set aside once it lies 3 scales out


class Refit(NamedTuple):
    """The unpenalised fit of a support."""

    coef: Floats
    deviance: float  # for one row: twice the logarithm of a scale
    offsets: Floats | None = None


# From some solutions, and a mask of the columns that each refit uses.
Refitter = Callable[[list[Solution], np.ndarray], list[Refit]]


@dataclass(frozen=True)
class Scoring:
    """For losses that resist outliers: least squares without the outliers, and the mean held-out |r|."""

    keep: float = 0.5  # the share of rows that a refit may not set aside

    def refitter(self, problem: Problem) -> Refitter:
        return _LeastSquares(problem.design, OUTLIER_PRICE, self.keep)

    def row_losses(self, held_out: Design, y: Floats, fitted: Floats, solutions: list[Solution]) -> Floats:
        """The loss of some held-out rows. `fitted` has a row for each solution, and may be overwritten."""
        return np.abs(_pulled_in(held_out, y, fitted) - fitted)

    def error(self, losses: Floats, row_weights: Floats) -> Floats:
        """Each solution's held-out error, from its row of losses."""
        return losses @ row_weights / row_weights.sum()


class SquaredScoring(Scoring):
    """Least squares on all rows, and the mean held-out r²."""

    def refitter(self, problem: Problem) -> Refitter:
        return _LeastSquares(problem.design, math.inf, 1.0, problem.gram)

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
    """Refits one support after another. Each also starts from the last one's outliers."""

    def __init__(self, design: Design, price: float, keep: float, complete: Gram | None = None) -> None:
        self._design, self._price, self._complete = design, price, complete
        self._fewest, self._inlier_weights = _fewest_inliers(design, keep), np.zeros(design.n)

    def __call__(self, solutions: list[Solution], supports: np.ndarray) -> list[Refit]:
        design, members = self._design, np.flatnonzero(supports.any(axis=0))
        is_complete = len(members) > design.p
        if is_complete and self._complete is None:
            self._complete = _complete_gram(design)
        gram = self._complete if is_complete or self._price == math.inf else None
        is_filled = gram is not None
        if gram is None:
            gram = new_gram(design.columns, len(members))
            gram.members[:] = members
            gram.row_weights[:] = self._inlier_weights if self._inlier_weights.any() else design.row_weights
        starts = np.array([solution.coef for solution in solutions])
        coefs, deviances = refit_supports(
            gram, is_filled, design.y, design.row_weights, starts, supports, self._fewest, self._price,
            design.resolution**2, self._inlier_weights,
        )  # fmt: skip
        return list(map(Refit, coefs, deviances.tolist()))


def refit_scale(design: Design, coef: Floats, keep: float) -> float:
    """The standard deviation of normal errors, from the inliers of a refit that may set rows aside."""
    squares, floor = design.residuals(coef) ** 2, design.resolution**2
    parameters = int(np.count_nonzero(coef[1:])) + design.scaling.intercept
    kept = set_aside(squares, design.row_weights, _fewest_inliers(design, keep, parameters), OUTLIER_PRICE, floor)[1]
    cut, normal = math.sqrt(OUTLIER_PRICE), NormalDist()
    consistency = 1 - 2 * cut * normal.pdf(cut) / (2 * normal.cdf(cut) - 1)
    variance = float(kept @ squares) / max(kept.sum() - parameters, 1) / consistency
    return math.sqrt(variance) if variance > floor else 0.0


def _complete_gram(design: Design) -> Gram:
    size = design.p + 1
    gram = new_gram(design.columns, size)
    gram.members[:], gram.row_weights[:] = np.arange(size), design.row_weights
    weighted = design.columns * design.row_weights if design.is_weighted else design.columns
    gram.matrix[:size, :size] = weighted @ design.columns.T
    gram.peaks[:] = gram.matrix.diagonal()[:size]
    return gram


def _fewest_inliers(design: Design, keep: float, parameters: int = 0) -> int:
    """At least half of the rows that are not tied at y's centre stay in, or a constant would count as an exact fit."""
    ties = design.n - int(np.count_nonzero(design.y))
    return min(design.n, max(int(keep * (design.n + 1)), (design.n + max(ties, parameters) + 1) // 2))


def _pulled_in(held_out: Design, y: Floats, fitted: Floats) -> Floats:
    """An absurd y adds the same to every solution's loss, and would leave no digits for their differences."""
    reach = FAR * held_out.y_scale
    return y if np.abs(y).max() <= reach else y.clip(fitted.min(axis=0) - reach, fitted.max(axis=0) + reach)
