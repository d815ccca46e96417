"""Fits one method to some rows of a table. All that it learns, it learns from those rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.common.failures import Failure, attempt
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.regression_methods import coefficients, predictions, seeded_regressor
from shrinkcli.inference.confirmation import (
    FAR,
    LeastSquares,
    category_level,
    confirmed,
    inlier_rows,
)
from shrinkcli.inference.data import Data, Model, indices
from shrinkcli.inference.leverage import overruling_rows
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.statistics import (
    level_medians,
    levels_differ,
    ranks,
    resolution,
    robust_scale,
)
from shrinkcli.regression import GroupLasso, Lasso, QuantileLasso, ShrinkageRegressor, SparseLTS

ALL_ROWS = "the fit on all rows"
# Errors that are this strongly correlated mislead ordinary least squares, however many rows there are.
_NEAR_RANDOM_WALK = 0.95
_UNPENALISED = {"alpha": 0.0, "adaptive": False, "relax": True, "max_features": None}


class FitTask(NamedTuple):
    """A method, a mask of the rows that it may see, and what a message calls them."""

    name: str
    method: Choice[Any]
    rows: np.ndarray
    place: str = ALL_ROWS


class Path(NamedTuple):
    alphas: np.ndarray
    coefs: np.ndarray  # alphas × the columns that the methods see


@dataclass(frozen=True)
class Fitter:
    """Each public method gives a `Failure` in place of its result if the numerics give out."""

    data: Data
    seed: int
    resampling: Resampling

    def fit(self, task: FitTask) -> Model | Failure:
        return attempt(task.name, task.place, self._fit, task, {})

    def relaxed_fit(self, task: FitTask) -> Model | Failure:
        """The same selection, with coefficients that are not shrunk."""
        return attempt(task.name, task.place, self._guarded_fit, task, {"relax": True})

    def select(self, task: FitTask, search: bool = False) -> np.ndarray | Failure:
        """A mask of the variables that the method selects and a test confirms."""
        model = self.relaxed_fit(task)
        if isinstance(model, Failure):
            return model
        if np.isnan(model.intercept):
            return model.selected
        arguments = self.data, self.resampling, task.rows, model, resists_outliers(task.method), search
        return attempt(task.name, task.place, confirmed, *arguments)

    def refit(self, task: FitTask, variables: np.ndarray) -> Model | Failure:
        """These variables and the kept ones, each with all its levels, without a penalty."""
        return attempt(task.name, task.place, self._refit, task, variables | self.data.is_kept)

    def select_and_refit(self, task: FitTask) -> Model | Failure:
        variables = self.select(task)
        return variables if isinstance(variables, Failure) else self.refit(task, variables)

    def path(self, task: FitTask) -> Path | Failure:
        columns = self.data.columns_of()
        regressor = self._regressor(task, columns, {})
        X, y = self.data.cells(task.rows, columns), self.data.y[task.rows]
        path = attempt(task.name, "the coefficient path", regressor.path, X, y)
        return path if isinstance(path, Failure) else Path(path.alphas, path.coefs)

    def _refit(self, task: FitTask, variables: np.ndarray) -> Model:
        data = self.data
        model = self._guarded_fit(task, _UNPENALISED, variables)
        columns, coef, intercept = data.columns_of(variables), model.coef.copy(), model.intercept
        if task.method.cls is QuantileLasso or not len(columns):
            return model._replace(selected=variables)
        if self.resampling.dependence != "none":
            inliers = inlier_rows(data, task.rows, model, variables, resists_outliers(task.method))
            fit = LeastSquares(data, self.resampling, inliers, variables)
            if fit.correlation >= _NEAR_RANDOM_WALK:
                coef[columns] = fit.slopes()
                intercept = float(np.mean((data.y - data.table.X @ coef)[inliers]))
        # A level whose rows were all set aside has no estimate yet, and nothing but those rows can give it one.
        for variable in data.small_categories(variables):
            residuals = (data.y - data.table.X @ coef - intercept)[task.rows]
            level_of, first = data.levels[variable][task.rows], np.searchsorted(data.table.variable_of, variable)
            near = np.abs(residuals) <= FAR * robust_scale(residuals) + resolution(data.y)
            for level in np.setdiff1d(level_of, [0, *level_of[near]]):
                coef[first + level - 1] += np.median(residuals[level_of == level])
        return Model(coef, intercept, data.table.X @ coef + intercept, variables)

    def _guarded_fit(self, task: FitTask, settings: dict[str, Any], variables: np.ndarray | None = None) -> Model:
        """Sparse LTS is trusted to resist leverage points, so it is fitted again without any that it has bent to."""
        model = self._fit(task, settings, variables)
        if task.method.cls is SparseLTS and (overruling := overruling_rows(self.data, task.rows, model)).any():
            return self._fit(task._replace(rows=task.rows & ~overruling), settings, variables)
        return model

    def _fit(self, task: FitTask, settings: dict[str, Any], variables: np.ndarray | None = None) -> Model:
        """A large category is tested as a whole on the residuals, and its effects are taken out of y."""
        data, table, rows = self.data, self.data.table, task.rows
        columns = data.columns_of(variables)
        regressor = self._regressor(task, columns, settings)
        # A model of the intercept alone still needs a column, and a constant one is never selected.
        X_all = np.zeros((len(rows), 1))
        if len(columns):
            X_all = data.cells(data.all_rows(), columns) if len(columns) < table.X.shape[1] else table.X
        X, y = X_all[rows], data.y[rows]
        regressor.fit(X, y)

        coef, offsets = np.zeros(len(table.columns)), np.zeros(len(rows))
        forced = data.is_kept if variables is None else variables
        for variable in indices(data.is_large if variables is None else data.is_large & variables):
            level_of = data.levels[variable]
            residuals = y - offsets[rows] - predictions(regressor, X)
            if forced[variable] or levels_differ(ranks(residuals), level_of[rows]) < category_level(len(forced)):
                effects = _level_effects(residuals, level_of[rows], level_of.max() + 1)
                coef[table.variable_of == variable] = effects[1:] - effects[0]
                offsets += effects[level_of]
                regressor.fit(X, y - offsets[rows])

        fitted = predictions(regressor, X_all) + offsets
        coef[columns] = coefficients(regressor, X.shape[1])[: len(columns)]
        selected = np.bincount(table.variable_of[coef != 0], minlength=len(table.variables)) > 0
        if isinstance(regressor, ShrinkageRegressor) and not offsets.any():
            intercept = regressor.intercept_
        else:  # in some regressors, `intercept_` belongs to centred columns
            intercept = float(np.median((fitted - table.X @ coef)[rows]))
        return Model(
            coef, intercept, fitted, selected, getattr(regressor, "alpha_", None), getattr(regressor, "scale_", None)
        )

    def _regressor(self, task: FitTask, columns: np.ndarray, settings: dict[str, Any]) -> Any:
        regressor, table = seeded_regressor(task.name, task.method, self.seed), self.data.table
        if not isinstance(regressor, ShrinkageRegressor):
            return regressor
        regressor.set_params(**settings)

        def for_columns(key: str, default: np.ndarray) -> np.ndarray:
            given = getattr(regressor, key)
            if given is not None and len(given) != len(default):
                raise ValueError(f"{key} needs one entry for each of the {len(default)} columns, not {len(given)}")
            return np.asarray(default if given is None else given)[columns]

        if regressor.penalty_factor is not None or self.data.is_kept.any():
            is_kept = self.data.is_kept[table.variable_of[columns]]
            factors = np.where(is_kept, 0.0, for_columns("penalty_factor", np.ones(len(table.columns))))
            regressor.penalty_factor = factors.tolist() or None
        if isinstance(regressor, GroupLasso):
            regressor.groups = for_columns("groups", table.variable_of).tolist() or None
        if regressor.alpha == "cv" and isinstance(regressor.cv, int) and self.resampling.dependence != "none":
            tests = self.resampling.folds(self.seed, 0, regressor.cv, task.rows)
            if len(tests) > 1:
                regressor.cv = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
        return regressor


def is_built_in(method: Choice[Any]) -> bool:
    return isinstance(method.cls, type) and issubclass(method.cls, ShrinkageRegressor)


def resists_outliers(method: Choice[Any]) -> bool:
    return is_built_in(method) and method.cls not in (Lasso, GroupLasso)


def _level_effects(residuals: np.ndarray, level_of: np.ndarray, levels: int) -> np.ndarray:
    """Random effects: each level's mean residual without outliers, drawn towards 0 as far as its rows are few."""
    residuals = residuals - np.median(residuals)
    near = np.abs(residuals - level_medians(residuals, level_of)) <= FAR * (robust_scale(residuals) or np.inf)
    residuals, level_of = residuals[near], level_of[near]
    counts, sums = np.bincount(level_of, minlength=levels), np.bincount(level_of, residuals, levels)
    means = sums / np.maximum(counts, 1)
    within = np.sum((residuals - means[level_of]) ** 2) / max(len(residuals) - np.count_nonzero(counts), 1)
    between = max(float(np.mean(residuals**2) - within), 1e-6 * within, 1e-300)
    return np.asarray(sums / np.maximum(counts + within / between, 1))
