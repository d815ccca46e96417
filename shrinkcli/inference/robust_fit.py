"""The one model in which every variable is tested: an MM estimate (Yohai, 1987) without a penalty.

Tukey's bisquare loss is minimised from the resistant fit, at the scale of that fit's residuals. A target of which half
the rows share a value gets least squares, as a robust fit could pass through just those rows. The widest large category
is absorbed, as an intercept for each level. A wide table is first cut down by double selection (Belloni, Chernozhukov
and Hansen, 2014): to the columns that are selected for the target, and those that a lasso selects for each of them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.statistics import ranks, residuals_of, resolution, robust_scale, within_levels
from shrinkcli.regression import HuberLasso, Lasso

_REACH = 4.685  # in scales; it gives 95 % of the efficiency of least squares under normal errors
_ROWS_PER_COLUMN = 3  # with fewer, a table is wide
_MOST_STEPS = 5000


@dataclass(frozen=True)
class RobustFit:
    """It is weighted least squares with its own weights."""

    columns: np.ndarray  # their places in the table
    absorbed: int | None  # the variable whose levels have an intercept each
    values: np.ndarray  # the columns, and last the target
    levels: np.ndarray  # of the absorbed variable, or else all 0
    residuals: np.ndarray
    scale: float  # infinite for least squares

    @property
    def weights(self) -> np.ndarray:
        return self._inside**2 + self._trace

    @property
    def slopes(self) -> np.ndarray:
        """The derivative of weight × residual."""
        return self._inside * (5 * self._inside - 4) + self._trace

    @property
    def _inside(self) -> np.ndarray:
        return np.maximum(1 - (self.residuals / self.scale / _REACH) ** 2, 0)

    @property
    def _trace(self) -> np.ndarray:
        """Far rows keep a trace of weight, so that a level whose rows all start far off can still find them."""
        return 1e-6 / (1 + np.minimum(np.abs(self.residuals / self.scale), 1e100) ** 2)

    def settled(self) -> Self:
        """Iteratively reweighted least squares, from these residuals."""
        fit, weights = self, self.weights
        for _ in range(_MOST_STEPS):
            fit = replace(fit, residuals=residuals_of(within_levels(fit.values, fit.levels, weights), weights)[0])
            weights, before = fit.weights, weights
            if np.abs(weights - before).max() < 1e-6:
                return fit
        raise ConvergenceError("the bisquare fit did not settle")


def robust_fit(data: Data, start: Model) -> RobustFit:
    table, rows = data.table, len(data.y)
    tested, absorbed, levels = np.ones_like(data.is_kept), None, np.zeros(rows, dtype=np.intp)
    if data.is_large.any():
        absorbed = int(np.bincount(table.variable_of).argmax())
        tested[absorbed], levels = False, data.levels[absorbed]
    if _ROWS_PER_COLUMN * tested[table.variable_of].sum() > rows:
        tested &= _doubly_selected(data, start)
    columns, residuals = np.flatnonzero(tested[table.variable_of]), data.y - start.fitted
    freedom = max(rows - 1 - int(np.count_nonzero(start.coef)), rows / 2)
    scale = max(robust_scale(residuals) * np.sqrt(rows / freedom), resolution(data.y))
    values = np.column_stack([table.X[:, columns], data.y])
    return RobustFit(columns, absorbed, values, levels, residuals, np.inf if data.is_tied else scale).settled()


def _doubly_selected(data: Data, start: Model) -> np.ndarray:
    variables = start.selected | data.is_kept
    if len(columns := data.columns_of()) < 2:
        return variables | ~data.is_large
    X, variable_of = data.table.X[:, columns], data.table.variable_of[columns]
    selector = Lasso() if data.is_tied else HuberLasso(adaptive=True)
    variables[variable_of[selector.fit(X, data.y).coef_ != 0]] = True
    ranked = ranks(X)  # so that leverage points make no columns alike
    for column in np.flatnonzero((variables & data.is_single)[variable_of]):
        others = np.arange(len(columns)) != column
        variables[variable_of[others][Lasso().fit(ranked[:, others], ranked[:, column]).coef_ != 0]] = True
    return variables
