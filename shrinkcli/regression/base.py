"""The scikit-learn estimator that every loss shares."""

import copy
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from annotated_types import Ge
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from shrinkcli.core.columns import Floats, Indices
from shrinkcli.regression.design import Design, check_range, make_design
from shrinkcli.regression.problem import Fit, Problem
from shrinkcli.regression.rank import independent
from shrinkcli.regression.settings import check_settings
from shrinkcli.regression.tuning import by_bic, by_cross_validation, by_size, fit_path


class Path(NamedTuple):
    """Fits at falling alphas, in the data's units. `coefs` is alphas × features."""

    alphas: Floats
    coefs: Floats
    intercepts: Floats


@dataclass(eq=False, repr=False)
class ShrinkageRegressor(RegressorMixin, BaseEstimator, ABC):
    """Minimises a loss plus alpha·Σ wⱼ|βⱼ|. A subclass supplies the loss, as a `Problem`."""

    alpha: Annotated[float, Ge(0)] | Literal["bic", "cv"] = "bic"
    """The size of the penalty, or the rule that chooses it: bic, or cv for 10-fold cross-validation."""
    _: KW_ONLY
    adaptive: bool = False
    """Weight each coefficient's penalty by the inverse of its size in a pilot fit."""
    max_features: Annotated[int, Ge(0)] | None = None
    """In place of tuning, take the smallest alpha that selects at most this many variables."""
    standardize: bool | Literal["robust"] = True
    """Penalise coefficients per standard deviation (true), per MAD (robust) or in the data's units (false)."""
    fit_intercept: bool = True
    """Fit an unpenalised intercept."""
    random_state: Annotated[int, Ge(0)] = 0
    """The seed of the folds and of any random starts."""

    _median_centres: ClassVar[bool] = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model, and choose alpha unless it is a number."""
        design = self._design(X, y)
        if self.alpha == 0 and design.p < design.n:
            design = independent(design)
        problem = self._weighted_problem(design)
        if self.max_features is not None:
            fit = by_size(problem, self.max_features)
        elif self.alpha == "bic":
            fit = by_bic(problem)
        elif self.alpha == "cv":
            fit = self._cross_validate(design, problem)
        else:
            fit = problem.solve(float(self.alpha))
        validate_data(self, X, skip_check_array=True)  # records the columns; last, so that a refusal changes nothing
        self._store(problem.design, fit)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64) @ self.coef_ + self.intercept_

    def path(self, X: ArrayLike, y: ArrayLike) -> Path:
        """Fit every alpha of the tuning grid. The estimator need not be fitted, and does not change."""
        problem = self._weighted_problem(self._design(X, y))
        fits = fit_path(problem)
        coefs, intercepts = problem.design.scaling.in_data_units(np.array([fit.coef for fit in fits]))
        return Path(np.array([fit.alpha for fit in fits]), coefs, intercepts)

    def refit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Return a copy fitted to other rows. It keeps this fit's alpha, scaling and weights, and starts from it."""
        check_is_fitted(self)
        table, target = self._arrays(X, y)
        if hasattr(X, "columns") or table.shape[1] != self.n_features_in_:
            validate_data(self, X, reset=False, skip_check_array=True)
        check_range("X", np.sqrt(np.vdot(table, table)))
        check_range("y", np.abs(target).max())
        design = self._scaling.apply(table, target)
        other = copy.copy(self)
        other._store(design, self._problem(design, self._fit).solve(self.alpha_))
        return other

    @abstractmethod
    def _problem(self, design: Design, start: Fit | None = None) -> Problem:
        """The loss on this design. `start` is a fit to similar rows."""

    def _held_out_error(self, residuals: Floats) -> Floats:
        """Score each row of residuals for cross-validation, by a loss as robust as the estimator."""
        return np.abs(residuals).mean(axis=1)

    def _weighted_problem(self, design: Design) -> Problem:
        if self.adaptive and _has_rows_to_spare(design):
            design = independent(design)
        return self._problem_from_pilot(design)

    def _problem_from_pilot(self, design: Design) -> Problem:
        if self.adaptive:
            design = design.adapted_to(pilot(self._problem(design)).coef)
        return self._problem(design)

    def _cross_validate(self, design: Design, problem: Problem) -> Fit:
        def fold_path(rows: Indices, alphas: Floats) -> tuple[Design, list[Fit]]:
            fold = self._weighted_problem(design.on_rows(rows))
            used = design.scaling.features.searchsorted(fold.design.scaling.features)
            return design.without_rows(rows).on_features(used), fold.path(alphas, design.p)

        return by_cross_validation(problem, fold_path, self._held_out_error, self.random_state)

    def _design(self, X: ArrayLike, y: ArrayLike) -> Design:
        check_settings(self)
        if self.max_features is not None and not isinstance(self.alpha, str):
            raise ValueError("max_features chooses alpha; give one of the two, not both")
        return self._scaled(*self._arrays(X, y))

    def _scaled(self, X: Floats, y: Floats) -> Design:
        return make_design(X, y, self.standardize, self.fit_intercept, self._median_centres)

    def _arrays(self, X: Any, y: Any) -> tuple[Floats, Floats]:
        # scikit-learn's checks take longer than a small fit, so arrays that need no conversion skip them.
        plain = type(X) is type(y) is np.ndarray and X.dtype == y.dtype == np.float64
        if plain and X.ndim == 2 and X.size and y.shape == X.shape[:1]:
            return X, y
        X, y = check_X_y(X, y, dtype=np.float64, y_numeric=True, estimator=self)
        return X, y.astype(np.float64)

    def _store(self, design: Design, fit: Fit) -> None:
        coefs, intercepts = design.scaling.in_data_units(fit.coef[None])
        self.coef_, self.intercept_ = coefs[0], float(intercepts[0])
        self.alpha_, self.objective_ = fit.alpha, fit.objective
        if fit.scale is not None:
            self.scale_ = fit.scale
        self._scaling, self._fit = design.scaling, fit._replace(coef=fit.coef.copy())


def pilot(problem: Problem) -> Fit:
    """The fit that sets adaptive weights: unpenalised if there are enough rows, else tuned by BIC."""
    return problem.solve(0.0) if _has_rows_to_spare(problem.design) else by_bic(problem)


def _has_rows_to_spare(design: Design) -> bool:
    return design.n > 2 * (design.p + 1)
