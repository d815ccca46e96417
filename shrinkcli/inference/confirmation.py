"""Tests the variables that a method has selected, as whole variables and with the dependence between rows.

The methods judge single columns, and take the rows to be independent. So their selection is refitted by least squares
without the outliers, and variables are dropped, the weakest first, until each passes an F-test. A category is tested
with all its levels. Where rows depend on each other, the fit is generalised least squares, and a variable must also
pass a jackknife over blocks or groups, which holds whatever form the dependence has.
"""

import math

import numpy as np
from scipy.special import fdtrc

from shrinkcli.inference.data import Data, Model, indices
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.statistics import (
    level_means,
    level_medians,
    levels_differ,
    ranks,
    resolution,
    robust_scale,
)
from shrinkcli.inference.stepwise import stepwise

FIRM_SHARE = 0.6
FAR = 3.5  # in scales; 1 normal error in 2,000 lies beyond it
_FALSE_FIRM = 0.1
_CORRELATIONS = [0.0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.88, 0.93, 0.96, 0.98, 0.99, 0.999]
_ROWS_FOR_CORRELATION = 3000
_THINNING = 5
_DEVIANCE_LIMIT = 2.71  # of a one-sided 95 % likelihood interval
_SINGULAR = 1e-9
_LEVEL_DIVISOR = 2  # under dependence the tests are only approximate, so their level is this many times lower


def significance_level(variables: int) -> float:
    """The level of each test, at which `false_firm_bound` is at most 0.1."""
    return min(0.05, math.sqrt(_FALSE_FIRM * (2 * FIRM_SHARE - 1) / variables))


def false_firm_bound(variables: int) -> float:
    """The expected number of firm variables among those that a half admits no more often than the tests' level, θ.

    Two complementary halves both admit one with probability θ² at most. A firm variable is admitted by both in at
    least 2τ − 1 of the pairs, for the threshold τ, and Markov's inequality does the rest (Shah and Samworth, 2013).
    """
    return variables * significance_level(variables) ** 2 / (2 * FIRM_SHARE - 1)


def category_level(variables: int) -> float:
    """A category may enter without a method's having selected it, so its test is about as strict as extended BIC."""
    return 0.02 / max(variables, 4)


def confirmed(
    data: Data, resampling: Resampling, rows: np.ndarray, model: Model, is_robust: bool, search: bool
) -> np.ndarray:
    """A mask of the variables that pass. One that is kept stays in the fit, but it too must pass to count.

    With `search`, a stepwise search adds to the method's selection if the rows are few for the columns.
    """
    count, ranked = len(data.is_kept), ranks((data.y - model.fitted)[rows])
    candidates, levels = model.selected | data.is_kept, np.full(count, significance_level(count))
    for variable, level_of in data.levels.items():
        levels[variable] = category_level(count)
        if not (candidates[variable] or data.is_large[variable]):
            candidates[variable] = levels_differ(ranked, level_of[rows]) < levels[variable]
    large, candidates = candidates & data.is_large, candidates & ~data.is_large
    inliers = inlier_rows(data, rows, model, candidates, is_robust)
    if resampling.dependence != "none":
        levels /= _LEVEL_DIVISOR
    elif search and len(inliers) <= 2 * len(data.columns_of()):
        singles = data.columns_of(~candidates & data.is_single)
        known, others = data.cells(inliers, data.columns_of(candidates)), data.cells(inliers, singles)
        found, set_aside = stepwise(known, others, data.y[inliers], is_robust)
        candidates[data.table.variable_of[singles[found]]] = True
        inliers = np.delete(inliers, set_aside)
    passed = np.zeros(count, dtype=bool)
    # Backward elimination. Useless variables hide some of the dependence, so it is estimated again without them.
    while candidates.any():
        fit, before = LeastSquares(data, resampling, inliers, candidates | large), candidates.copy()
        while True:
            excess = fit.p_values(candidates, levels) / levels
            passed = candidates & (excess < 1)
            failing = np.flatnonzero(candidates & ~passed & ~data.is_kept)
            if not len(failing):
                break
            candidates[failing[excess[failing].argmax()]] = False
        if resampling.dependence == "none" or np.array_equal(before, candidates):
            break
    for variable in indices(large):
        without = np.where(data.table.variable_of == variable, model.coef, 0.0)
        residuals = (data.y - model.fitted + data.table.X @ without)[rows]
        passed[variable] = levels_differ(ranks(residuals), data.levels[variable][rows]) < levels[variable]
    return passed


def inlier_rows(data: Data, rows: np.ndarray, model: Model, variables: np.ndarray, is_robust: bool) -> np.ndarray:
    """The indices of the rows that lie near the fit, or near the others of their level."""
    seen = np.flatnonzero(rows)
    residuals = (data.y - model.fitted)[seen]
    scale = robust_scale(residuals)
    if not is_robust or not (scale or model.selected.any()):  # ties in y are no exact fit
        return seen
    residuals -= np.median(residuals)
    distance = np.abs(residuals)
    for variable in data.small_categories(variables):
        residuals = residuals - level_medians(residuals, data.levels[variable][seen])
    return seen[np.minimum(distance, np.abs(residuals)) <= FAR * scale + resolution(data.y[seen])]


class LeastSquares:
    """The fit of some variables on some rows, with the errors' correlation judged by its restricted likelihood."""

    def __init__(self, data: Data, resampling: Resampling, rows: np.ndarray, variables: np.ndarray) -> None:
        columns = data.columns_of(variables)
        values = np.column_stack([data.cells(rows, columns), data.y[rows]])
        values -= values[0].copy()  # first, so that a constant column becomes exactly 0
        values -= values.mean(axis=0)
        norms = np.linalg.norm(values, axis=0)
        self._norms = np.where(norms > 0, norms, 1.0)
        values /= self._norms
        self._variable_of, self._total_df = np.append(-1, data.table.variable_of[columns]), len(rows)
        for variable in indices(variables & data.is_large):
            values -= level_means(values, data.levels[variable][rows])
            self._total_df -= len(np.unique(data.levels[variable][rows])) - 1
        values = np.column_stack([np.full(len(rows), len(rows) ** -0.5), values])

        self._is_between, self._groups = np.zeros(len(self._variable_of), dtype=bool), 0
        if resampling.dependence == "groups":
            group_of = resampling.unit_of[rows]
            self._is_between = np.sum(level_means(values[:, :-1], group_of) ** 2, axis=0) > 0.9
            self._groups = len(np.unique(group_of))
        self.correlation, self._grams_without_cluster = 0.0, np.empty((0, 0, 0))
        if resampling.dependence != "none":
            self.correlation = _highest_plausible_correlation(resampling, rows, values)
            values = resampling.whitened(values, rows, self.correlation)[0]
            cluster_of = resampling.clusters(rows)
            grams = np.array([values[cluster_of == k].T @ values[cluster_of == k] for k in np.unique(cluster_of)])
            self._grams_without_cluster = grams.sum(axis=0) - grams
        self._r_factor = np.asarray(np.linalg.qr(values, mode="r"))

    def slopes(self) -> np.ndarray:
        """In the data's units."""
        scaled = np.linalg.lstsq(self._r_factor[:, :-1], self._r_factor[:, -1], rcond=_SINGULAR)[0]
        return np.asarray(scaled[1:] * self._norms[-1] / self._norms[:-1])

    def p_values(self, variables: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Test each of these variables beside the others. A redundant one gets its level as p-value, so it fails."""
        used = np.flatnonzero(np.append(True, variables[self._variable_of[1:]]))
        design, target, variable_of = self._r_factor[:, used], self._r_factor[:, -1], self._variable_of[used]
        left, singular, right = np.linalg.svd(design)
        rank = int(np.sum(singular > _SINGULAR * singular[0]))
        root = right[:rank].T / singular[:rank]  # of the inverse Gram matrix
        coef = root @ (left[:, :rank].T @ target)
        df = self._total_df - rank
        if df < 2:  # nothing can be tested, and the widest variable should go first
            return np.asarray(levels * (1 + np.bincount(variable_of[1:], minlength=len(variables))))
        variance = max(float(np.sum((target - design @ coef) ** 2)) / df, 1e-20)
        changes = self._jackknife(used) - coef if self._grams_without_cluster.size else None
        p_values = np.ones(len(variables))
        for variable in np.flatnonzero(variables):
            own = np.flatnonzero(variable_of == variable)
            contrasts = _estimable(right[rank:, own])
            effects, spread = contrasts @ coef[own], contrasts @ root[own]
            if not len(effects):
                p_values[variable] = levels[variable]
                continue
            is_between = self._is_between[used[own]].all()  # then the groups count, and not the rows
            own_df = self._groups - int(self._is_between[used].sum()) if is_between else df
            p_values[variable] = _wald(effects, variance * spread @ spread.T, own_df)
            if changes is not None and 3 * len(effects) <= len(changes):
                moved, size, count = changes[:, own] @ contrasts.T, len(effects), len(changes)
                covariance = moved.T @ moved * (count - 1) ** 2 / count / (count - size)  # with Hotelling's factor
                p_values[variable] = max(p_values[variable], _wald(effects, covariance, count - size))
        return p_values

    def _jackknife(self, used: np.ndarray) -> np.ndarray:
        """The coefficients without each cluster in turn."""
        grams = self._grams_without_cluster[:, used]
        return np.asarray((np.linalg.pinv(grams[:, :, used], rcond=1e-14, hermitian=True) @ grams[:, :, -1:])[:, :, 0])


def _estimable(null_vectors: np.ndarray) -> np.ndarray:
    """A basis of the combinations of one variable's coefficients that collinearity leaves determined."""
    if not len(null_vectors):
        return np.eye(null_vectors.shape[1])
    _, singular, right = np.linalg.svd(null_vectors)
    return np.asarray(right[int(np.sum(singular > 1e-6)) :])


def _wald(effects: np.ndarray, covariance: np.ndarray, df: int) -> float:
    if df < 1:
        return 1.0
    floor = 1e-14 * np.trace(covariance) + 1e-100
    statistic = effects @ np.linalg.solve(covariance + floor * np.eye(len(effects)), effects)
    return float(fdtrc(len(effects), df, max(statistic, 0.0) / len(effects)))


def _highest_plausible_correlation(resampling: Resampling, rows: np.ndarray, values: np.ndarray) -> float:
    """The upper end of a likelihood interval, since a short random walk can pass for a trend with milder errors."""
    sample = np.argsort(resampling.unit_of[rows], kind="stable")[:_ROWS_FOR_CORRELATION]
    deviances = _restricted_deviances(resampling, rows[sample], values[sample])
    highest = int(np.flatnonzero(deviances <= deviances.min() + _DEVIANCE_LIMIT)[-1])
    if resampling.dependence == "neighbours" and len(sample) >= 2 * _THINNING * values.shape[1]:
        # A subject's rows stay alike for longer than AR(1) errors would, which shows in rows that lie further apart.
        deviances = _restricted_deviances(resampling, rows[sample][::_THINNING], values[sample][::_THINNING])[highest:]
        highest += int(deviances.argmin()) if deviances[0] > deviances.min() + _DEVIANCE_LIMIT else 0
    return _CORRELATIONS[highest]


def _restricted_deviances(resampling: Resampling, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    deviances = []
    for correlation in _CORRELATIONS:
        white, log_determinant = resampling.whitened(values, rows, correlation)
        coef, _, rank, singular = np.linalg.lstsq(white[:, :-1], white[:, -1], rcond=_SINGULAR)
        squares = max(float(np.sum((white[:, -1] - white[:, :-1] @ coef) ** 2)), 1e-20)
        deviances.append((len(rows) - rank) * math.log(squares) + log_determinant + 2 * np.log(singular[:rank]).sum())
    return np.array(deviances)
