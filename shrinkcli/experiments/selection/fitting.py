"""Fits a config's methods to some rows of a table. All that a fit learns, it learns from those rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.failures import Failure, attempt
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.regression_methods import seeded_regressor
from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.fitting import fit_model
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.resistant import resistant_fit
from shrinkcli.inference.statistics import resolution, robust_scale
from shrinkcli.regression import GroupLasso, Path, ShrinkageRegressor

ALL_ROWS = "the fit on all rows"


class FitTask(NamedTuple):
    """A method, a mask of the rows that it may see, and what a message calls them."""

    name: str
    method: Choice[Any]
    rows: np.ndarray
    place: str = ALL_ROWS

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.method.cls, type) and issubclass(self.method.cls, ShrinkageRegressor)


@dataclass(frozen=True)
class Fitter:
    """A fit whose numerics give out becomes a `Failure`."""

    data: Data
    seed: int
    resampling: Resampling

    def fit(self, task: FitTask) -> Model | Failure:
        return attempt(task.name, task.place, lambda: fit_model(self._regressor(task), self.data, task.rows))

    def path(self, task: FitTask) -> Path | Failure:
        X, y = self.data.table.X[np.ix_(task.rows, self.data.columns_of())], self.data.y[task.rows]
        return attempt(task.name, "the coefficient path", lambda: self._regressor(task).path(X, y))

    def resistant(self, rows: np.ndarray, place: str, failures: list[Failure]) -> Model:
        """If the search fails, the median stands in for the fit."""
        data, model = self.data, attempt("The search for outliers", place, resistant_fit, self.data, rows, self.seed)
        if not isinstance(model, Failure):
            return model
        failures.append(model)
        median, scale = float(np.median(data.y[rows])), max(robust_scale(data.y[rows]), resolution(data.y))
        coef, fitted = np.zeros(len(data.table.columns)), np.full(len(rows), median)
        return Model(coef, median, fitted, np.zeros_like(data.is_kept), scale=scale)

    def _regressor(self, task: FitTask) -> Any:
        regressor, data = seeded_regressor(task.name, task.method, self.seed), self.data
        if not task.is_built_in:
            return regressor

        def for_columns(key: str, default: np.ndarray) -> np.ndarray:
            given = getattr(regressor, key)
            if given is not None and len(given) != len(default):
                raise ValueError(f"{key} needs one entry for each of the {len(default)} columns, not {len(given)}")
            return np.asarray(default if given is None else given)

        if regressor.penalty_factor is not None or data.is_kept.any():
            regressor.penalty_factor = data.free_kept(for_columns("penalty_factor", np.ones(len(data.table.columns))))
        if isinstance(regressor, GroupLasso):
            regressor.groups = for_columns("groups", data.table.variable_of)[data.columns_of()].tolist() or None
        if regressor.alpha == "cv" and isinstance(regressor.cv, int) and self.resampling.dependence != "none":
            tests = self.resampling.folds(self.seed, 0, regressor.cv, task.rows)
            if len(tests) > 1:
                regressor.cv = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
        return regressor
