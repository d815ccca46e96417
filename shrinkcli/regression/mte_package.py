"""What version 1.0.0 of the R package MTE (Li and Qin) computes by default. The regression paper cites it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from shrinkcli.config.checking import check_settings
from shrinkcli.core.arrays import Floats
from shrinkcli.regression.inputs import refuse_lossy
from shrinkcli.regression.lad import LADLasso

Loss = Callable[[Floats], float]

_PASSES, _SMALL = 20, 1e-4
_HUBER_THRESHOLD = 0.5
_TANGENTS = np.exp(np.linspace(-7, -2, 20))
_LOG_PEAK = -0.5 * math.log(2 * math.pi)


@dataclass(eq=False, repr=False)
class MTEPackage(RegressorMixin, BaseEstimator):
    """The default procedure of the R package MTE 1.0.0, kept to reproduce the regression paper; it finds no optimum.

    There is no intercept, and nothing is scaled. From the LAD fit, each pass penalises a coefficient by ln n over
    its current size, improves the fit, and drops for good any coefficient of at most 1e-4. It stops after 20 passes,
    and `converged_` says whether it had stopped moving.

    The package asks for a start, and this is the exact LAD fit. From the package's own rough one, the result changes
    with the last bit of y.
    """

    loss: Literal["lad", "huber", "mte"] = "mte"
    """Absolute errors; Huber's loss with a threshold of 0.5 in the unit of y; or the tangent likelihood with σ = 1."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_settings(self)
        refuse_lossy(X, y=y)
        table, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        coef = _lad(table, target, np.zeros(table.shape[1]))
        kept, self.converged_ = np.arange(len(coef)), False
        for _ in range(_PASSES):
            if self.converged_ or len(kept) < 2:
                break
            columns, old = table[:, kept], coef[kept]
            penalties = math.log(len(target)) / (np.abs(old) + 1e-7 / len(target))
            if self.loss == "lad":
                new = _lad(columns, target, penalties)
            else:
                loss = _huber_loss if self.loss == "huber" else _tangent_loss(columns, target - columns @ old)
                new = _coordinate_pass(loss, columns, target, old, penalties)
            self.converged_ = bool(np.abs(new - old).max() < _SMALL)
            coef[kept] = np.where(np.abs(new) > _SMALL, new, 0)
            kept = np.flatnonzero(coef)
        self.coef_, self.intercept_ = coef, 0.0
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        refuse_lossy(X)
        return validate_data(self, X, reset=False, dtype=np.float64) @ self.coef_


def _lad(X: Floats, y: Floats, penalties: Floats) -> Floats:
    """Minimises Σ|r| + Σ penaltyⱼ·|βⱼ|."""
    alpha, factors = (1 / len(y), penalties.tolist()) if penalties.any() else (0.0, None)
    return LADLasso(alpha, penalty_factor=factors, standardize=False, fit_intercept=False).fit(X, y).coef_


def _coordinate_pass(loss: Loss, X: Floats, y: Floats, start: Floats, penalties: Floats) -> Floats:
    """Brent's search on each coefficient in turn, within 2 of where it is, to the tolerance of R's `optimize`."""
    from scipy.optimize import fminbound

    def objective(value: float, rest: Floats, column: Floats, penalty: float) -> float:
        return loss(rest - value * column) + penalty * abs(value)

    coef = start.copy()
    for j, column in enumerate(np.ascontiguousarray(X.T)):
        rest = y - X @ coef + coef[j] * column
        coef[j] = fminbound(objective, coef[j] - 2, coef[j] + 2, (rest, column, penalties[j]), xtol=2**-13)
    return coef


def _huber_loss(residuals: Floats) -> float:
    size = np.abs(residuals)
    inner = np.minimum(size, _HUBER_THRESHOLD)
    return float(inner @ (2 * size - inner))


def _tangent_loss(X: Floats, residuals: Floats) -> Loss:
    """The first-order tangent loss, at the tangent point that gives the smallest generalised variance."""
    rows, columns = X.shape
    density = np.exp(_LOG_PEAK - residuals**2 / 2)
    if density.min() > _SMALL:
        return lambda r: float(r @ r / 2)

    def log_variance(tangent: float) -> float:
        weights = np.minimum(density / tangent, 1)
        curvature = np.where(density < tangent, weights * (1 - residuals**2), 1)
        hessian = _SMALL * np.eye(columns) - X.T @ (X * curvature[:, np.newaxis]) / rows
        scores = np.cov(X * (weights * residuals)[:, np.newaxis], rowvar=False)
        return float(np.linalg.slogdet(scores)[1] - 2 * np.linalg.slogdet(hessian)[1])

    log_tangent = math.log(min(_TANGENTS, key=log_variance) if columns < rows / 5 else _TANGENTS.mean())

    def loss(r: Floats) -> float:
        above = _LOG_PEAK - log_tangent - r * r / 2
        return -float(np.maximum(above, 0).sum() + np.exp(np.clip(above, -700, 0)).sum())

    return loss
