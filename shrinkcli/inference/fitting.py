"""Fits a regressor to some rows of a table. A large category is fitted as random effects, outside the regressor."""

from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.inference.data import Data, Model, indices
from shrinkcli.inference.statistics import FAR, levels_differ, ranks, resolution, robust_scale
from shrinkcli.regression.base import ShrinkageRegressor, coefficients


def fit_model(regressor: Any, data: Data, rows: np.ndarray) -> Model:
    """`rows` is a mask, or the rows' places. A regressor without coefficients counts as using every column."""
    table, columns, count = data.table, data.columns_of(), len(data.is_kept)
    every = table.X if len(columns) == table.X.shape[1] else table.X[:, columns]
    if not len(columns):  # a model of the intercept alone still needs a column, and a constant one is never selected
        every = np.zeros((len(every), 1))
    X, y = every[rows], data.y[rows]
    regressor.fit(X, y)

    coef, offsets = np.zeros(len(table.columns)), np.zeros(len(every))
    for variable in indices(data.is_large):
        level_of, residuals = data.levels[variable], y - offsets[rows] - np.ravel(regressor.predict(X))
        # This level is about as strict as the extended BIC that judges the other variables.
        if data.is_kept[variable] or levels_differ(ranks(residuals), level_of[rows]) < 0.02 / max(count, 4):
            effects = _level_effects(residuals, level_of[rows], level_of.max() + 1)
            coef[table.variable_of == variable] = effects[1:] - effects[0]
            offsets += effects[level_of]
            regressor.fit(X, y - offsets[rows])

    fitted = np.ravel(regressor.predict(every)) + offsets
    coef[columns] = coefficients(regressor, X.shape[1])[: len(columns)]
    selected = np.bincount(table.variable_of[coef != 0], minlength=count) > 0
    if isinstance(regressor, ShrinkageRegressor) and not offsets.any():
        intercept = regressor.intercept_
    else:  # in some regressors, `intercept_` belongs to centred columns
        intercept = float(np.median((fitted - table.X @ coef)[rows]))
    noise = resolution(data.y)  # exact fits must tie, and not be ranked by their round-off
    fitted = np.where(np.abs(fitted - data.y) < noise, data.y, fitted)
    alpha, scale = getattr(regressor, "alpha_", None), getattr(regressor, "scale_", np.nan)
    return Model(coef, 0.0 if abs(intercept) < noise else intercept, fitted, selected, alpha, scale)


def _level_effects(residuals: np.ndarray, level_of: np.ndarray, levels: int) -> np.ndarray:
    """Each level's mean residual without outliers, drawn towards 0 as far as its rows are few."""
    residuals = residuals - np.median(residuals)
    medians = pd.Series(residuals).groupby(level_of).transform("median").to_numpy()
    centres = np.where(np.bincount(level_of)[level_of] >= 3, medians, 0.0)  # fewer rows cannot outvote an outlier
    near = np.abs(residuals - centres) <= FAR * (robust_scale(residuals) or np.inf)
    residuals, level_of = residuals[near], level_of[near]
    counts, sums = np.bincount(level_of, minlength=levels), np.bincount(level_of, residuals, levels)
    means = sums / np.maximum(counts, 1)
    within = np.sum((residuals - means[level_of]) ** 2) / max(len(residuals) - np.count_nonzero(counts), 1)
    between = max(float(np.mean(residuals**2) - within), 1e-6 * within, 1e-300)
    return np.asarray(sums / np.maximum(counts + within / between, 1))
