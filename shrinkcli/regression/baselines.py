"""The baselines of a simulation table, solved by scikit-learn: least squares, ridge, the elastic net and the oracle."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Ge, Gt, Le
from numpy.typing import ArrayLike
from sklearn import config_context, linear_model
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import validate_data

from shrinkcli.config.checking import check_settings
from shrinkcli.core.arrays import Floats
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.cross_validation import FOLDS, make_splits
from shrinkcli.regression.inputs import predicted, refuse_lossy

_RIDGE_GRID = np.logspace(2, -7, 100)  # times the sum of squares of X, which bounds its largest eigenvalue
_NET_GRID = np.logspace(0, -3, 100)  # times the least alpha that leaves no variable
_MOST_SWEEPS = 100_000


@dataclass(eq=False, repr=False, kw_only=True)
class LeastSquares(RegressorMixin, BaseEstimator):
    """Least squares on every column, without a penalty."""

    fit_intercept: bool = True
    """Fit an unpenalised intercept."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_settings(self)
        refuse_lossy(X, y=y)
        table, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        scales = _spread(table) if getattr(self, "standardize", True) else 1.0
        with config_context(assume_finite=True, skip_parameter_validation=True):  # both have just been checked
            self.coef_ = self._slopes(table / scales, target.astype(np.float64)) / scales
        self.intercept_ = float(np.mean(target - table @ self.coef_)) if self.fit_intercept else 0.0
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return predicted(self, X)

    def _slopes(self, X: Floats, y: Floats) -> Floats:
        return linear_model.LinearRegression(fit_intercept=self.fit_intercept).fit(X, y).coef_


@dataclass(eq=False, repr=False, kw_only=True)
class Oracle(LeastSquares):
    """Least squares, or another estimator, on the true variables of a simulated table."""

    estimator: dict[str, Any] | None = None
    """Another estimator, as in `{type: lad, alpha: 0}`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        raise ValueError("the oracle needs the true variables, which only `kind: regression_ensemble` knows")

    def settings(self) -> dict[str, Any]:
        """Those of the estimator that is fitted in its place."""
        return ({} if self.fit_intercept else {"fit_intercept": False}) | (self.estimator or {"type": "least_squares"})


@dataclass(eq=False, repr=False)
class _Penalised(LeastSquares):
    alpha: Annotated[float, Gt(0)] | Literal["cv"] = "cv"
    """The size of the penalty, as scikit-learn defines it, or cv to choose it by cross-validation."""
    _: KW_ONLY
    cv: Annotated[int, Ge(2)] | Any = FOLDS
    """When alpha is cv: the number of random folds, a list of (train, test) rows, or a scikit-learn splitter."""
    standardize: bool = True
    """Penalise coefficients per standard deviation (true), or in the data's units (false)."""
    random_state: Annotated[int, Ge(0)] | None = 0
    """The seed of the folds."""

    def _path(self, X: Floats, y: Floats, alphas: Floats) -> Floats:
        """The slopes for each alpha, on centred data."""
        raise NotImplementedError

    def _best_alpha(self, X: Floats, y: Floats, alphas: Floats) -> float:
        errors = np.zeros(len(alphas))
        for train, test in make_splits(self.cv, X, y, None, None, self.random_state):
            x_centre, y_centre = self._centre(X[train]), self._centre(y[train])
            fitted = self._path(X[train] - x_centre, y[train] - y_centre, alphas) @ (X[test] - x_centre).T
            errors += np.sum((fitted + y_centre - y[test]) ** 2, axis=1)
        return float(alphas[errors.argmin()])

    def _centre(self, values: Floats) -> Floats:
        return values.mean(axis=0) * self.fit_intercept


@dataclass(eq=False, repr=False, kw_only=True)
class Ridge(_Penalised):
    """Least squares with an L2 penalty: shrinks every coefficient, and selects no variables.

    Minimises Σ r² + alpha·Σ βⱼ².
    """

    def _slopes(self, X: Floats, y: Floats) -> Floats:
        centred = X - self._centre(X)
        alphas = _RIDGE_GRID * (np.sum(centred**2) or 1.0)
        self.alpha_ = self._best_alpha(X, y, alphas) if self.alpha == "cv" else self.alpha
        return self._path(centred, y - self._centre(y), np.array([self.alpha_]))[0]

    def _path(self, X: Floats, y: Floats, alphas: Floats) -> Floats:
        """Each alpha gets a copy of y, so that one decomposition serves them all. RidgeCV makes one for each."""
        slopes = linear_model.ridge_regression(
            X, np.tile(y, (len(alphas), 1)).T, alphas, solver="svd", check_input=False
        )
        return slopes.reshape(len(alphas), -1)


@dataclass(eq=False, repr=False, kw_only=True)
class ElasticNet(_Penalised):
    """Least squares with both an L1 and an L2 penalty: tends to select correlated variables together.

    Minimises (1/2n) Σ r² + alpha·Σ (l1_ratio·|βⱼ| + (1 − l1_ratio)·βⱼ²/2) (Zou and Hastie, 2005). With `standardize`,
    the second term is divided by the standard deviation of y, so that the unit of y does not shift the balance.
    """

    l1_ratio: Annotated[float, Gt(0), Le(1)] = 0.5
    """The share of the L1 penalty; 1 gives the lasso."""

    def _slopes(self, X: Floats, y: Floats) -> Floats:
        unit = float(_spread(y)) if self.standardize else 1.0
        y = y / unit
        centred = X - self._centre(X), y - self._centre(y)
        alphas = _NET_GRID * (np.abs(centred[1] @ centred[0]).max() / (len(y) * self.l1_ratio) or 1.0)
        self.alpha_ = unit * self._best_alpha(X, y, alphas) if self.alpha == "cv" else self.alpha
        return unit * self._path(*centred, np.array([self.alpha_ / unit]), 1e-8)[0]

    def _path(self, X: Floats, y: Floats, alphas: Floats, tolerance: float = 1e-4) -> Floats:
        """ElasticNetCV would check the Gram matrix again for each alpha, which takes most of its time."""
        given = {"precompute": X.T @ X, "Xy": X.T @ y} if len(X) > X.shape[1] else {"precompute": False}
        options = {"l1_ratio": self.l1_ratio, "tol": tolerance, "max_iter": _MOST_SWEEPS, "check_input": False}
        _, slopes, _, sweeps = linear_model.enet_path(
            np.asfortranarray(X), y, alphas=alphas, return_n_iter=True, **given, **options
        )
        if max(sweeps) >= _MOST_SWEEPS:
            raise ConvergenceError("the elastic net did not reach an optimum; are some columns nearly identical?")
        return slopes.T


def _spread(values: Floats) -> Floats:
    """The standard deviation of each column, or 1 for a constant one."""
    return np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
