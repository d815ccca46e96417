"""Estimates, intervals and tests that assume neither an even spread nor, within a unit, independent rows.

The variance is a sandwich estimate: the jackknife over units, or over rows HC4 (Cribari-Neto, 2004) but no less than
HC2. Its degrees of freedom come from the effective number of rows or units that inform the test (Carter, Schnepel and
Steigerwald, 2017). Several columns are tested by HC2 and an F with Rao and Scott's second-order correction. A sandwich
can be far too small where a few rows decide, so every test must pass with the classical variance too, and every
interval is the wider of the two. Under HC2 alone, skewed columns with uneven noise had twice as many false effects.

Dependent rows are first whitened, which makes the fit a generalised estimating equation (Liang and Zeger, 1986). The
weights of the robust fit then stay as they are.
"""

import numpy as np
from scipy.special import fdtrc, stdtrit

from shrinkcli.inference.dependence import runs_in_order
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.robust_fit import RobustFit
from shrinkcli.inference.statistics import Span, residuals_of, resolution, within_levels

_WHITENING_STEPS = 5
_MOST_LEVERAGE = 0.7  # past it a residual says little about its row, and HC4 would multiply it without bound


class Estimates:
    """Columns are named by their places in the fit."""

    def __init__(self, fit: RobustFit, resampling: Resampling) -> None:
        weights, slopes, rows = fit.weights, fit.slopes, len(fit.levels)
        own_level = weights / np.bincount(fit.levels, weights)[fit.levels]
        values = within_levels(fit.values, fit.levels, weights)
        self._by_units = np.full(len(fit.columns), resampling.dependence != "none")
        if resampling.dependence == "neighbours":  # dependent errors mislead only about a column that is dependent too
            self._by_units = runs_in_order(fit.values[:, :-1])
        if resampling.dependence != "none":
            values, weights = _whitened(np.insert(values, -1, 1.0, axis=1), weights, resampling)
            slopes = weights * slopes.mean() / fit.weights.mean()
        values = values * np.sqrt(weights)[:, None]
        self.span = Span(values[:, :-1])
        root = self.span.root
        basis = values[:, :-1] @ root
        projection = values[:, -1] @ basis
        errors = values[:, -1] - basis @ projection
        # What follows is kept by coefficient, so that a test reads only the rows of its own columns.
        self._coef, self._influence = root @ projection, root @ basis.T

        self._df = max(rows - basis.shape[1] - len(np.unique(fit.levels)), 1)
        variance = weights @ errors**2 / self._df * weights.mean() / slopes.mean() ** 2
        self._variance = max(variance, resolution(fit.values[:, -1]) ** 2)
        bread = root @ np.linalg.pinv(basis.T @ (basis * (slopes / weights)[:, None]), hermitian=True)
        leverages = np.minimum(own_level + np.einsum("ij,ij->i", basis, basis), _MOST_LEVERAGE)
        self._hc4 = (1 - leverages) ** (0.5 - np.clip(leverages / leverages.mean(), 1, 4) / 2)  # over HC2
        self._rows = self._units = np.arange(rows), bread @ basis.T * (errors / np.sqrt(1 - leverages))
        if self._by_units.any():
            errors /= np.sqrt(np.maximum(1 - own_level, 1e-6))
            self._units = resampling.unit_of, bread @ _jackknife(basis, errors, resampling.unit_of).T

    def _test(self, columns: np.ndarray) -> tuple[float, float]:
        """The p-value of no effect in these columns, and for a single one the 95 % margin in classical standard errors.

        Both are NaN if the other columns determine these.
        """
        if not len(contrasts := self._contrasts(columns)):
            return np.nan, np.nan
        by_units = self._by_units[columns].any()
        labels, scores = self._units if by_units else self._rows
        moved = contrasts @ scores[columns] / np.sqrt(self._variance)
        if len(columns) == 1 and not by_units:  # in the test of a category, its rarest level would swamp the others
            moved *= self._hc4
        covariance = moved @ moved.T + 1e-30 * np.eye(len(moved))  # over the classical variance
        shares = np.bincount(labels, np.sum((contrasts @ self._influence[columns]) ** 2, axis=0))
        df = np.clip(shares.sum() ** 2 / (shares @ shares) - 1, 1, self._df)

        squares, total = np.sum((contrasts @ self._coef[columns]) ** 2) / self._variance, np.trace(covariance)
        robust = fdtrc(total**2 / np.sum(covariance**2), df, squares / total)
        p_value = max(fdtrc(len(moved), self._df, squares / len(moved)), robust)
        return p_value, max(stdtrit(self._df, 0.975), stdtrit(df, 0.975) * np.sqrt(total))

    def p_value(self, columns: np.ndarray) -> float:
        return self._test(columns)[0]

    def effect(self, column: int) -> tuple[float, float, float, float]:
        """The estimate, the ends of its 95 % interval, and its p-value."""
        p_value, reach = self._test(np.array([column]))
        estimate = np.nan if np.isnan(reach) else self._coef[column]
        margin = reach * np.linalg.norm(self.span.root[column]) * np.sqrt(self._variance)
        return estimate, estimate - margin, estimate + margin, p_value

    def _contrasts(self, columns: np.ndarray) -> np.ndarray:
        """All that can be estimated of these coefficients, in combinations of classical covariance σ²·I."""
        _, sizes, combinations = np.linalg.svd(self.span.null[columns].T)
        estimable = combinations[np.sum(sizes > 1e-5) :] * self.span.norms[columns]
        return np.asarray(np.linalg.pinv(np.linalg.qr((estimable @ self.span.root[columns]).T).R.T) @ estimable)


def _whitened(values: np.ndarray, weights: np.ndarray, resampling: Resampling) -> tuple[np.ndarray, np.ndarray]:
    """Feasible generalised least squares, which estimates the coefficients and the errors' correlation in turn.

    A few slow columns can fit away much of a slow error. So neighbours are taken to be no less alike in their errors
    than in the target, which is the truth if nothing has an effect.
    """
    least = resampling.correlation(values[:, -1], weights) * (resampling.dependence == "neighbours")
    white = resampling.whitened(values, weights, least)
    for _ in range(_WHITENING_STEPS):
        residuals = values[:, -1] - values[:, :-1] @ residuals_of(*white)[1]
        white = resampling.whitened(values, weights, max(resampling.correlation(residuals, weights), least))
    return white


def _jackknife(basis: np.ndarray, errors: np.ndarray, unit_of: np.ndarray) -> np.ndarray:
    """How far the fit moves, in terms of its basis, when each unit is left out."""
    moves = []
    for rows in np.split(np.argsort(unit_of, kind="stable"), np.bincount(unit_of).cumsum()[:-1]):
        left, sizes, right = np.linalg.svd(basis[rows], full_matrices=False)
        moves.append(errors[rows] @ left * sizes / np.maximum(1 - sizes**2, 1e-6) @ right)
    return np.array(moves)
