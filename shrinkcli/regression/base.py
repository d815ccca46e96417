"""The scikit-learn estimator that every loss shares."""

import copy
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from annotated_types import Ge
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from shrinkcli.config.checking import check_settings
from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.regression.criteria import Tuned, by_criterion
from shrinkcli.regression.cross_validation import FOLDS, FoldPath, by_cross_validation, make_splits
from shrinkcli.regression.design import Design, Standardize, check_range, make_design
from shrinkcli.regression.inputs import as_counts, checked_weights, dense_arrays, non_negative, refuse_masked
from shrinkcli.regression.path import by_size, fit_path
from shrinkcli.regression.penalties import Penalty
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.rank import independent
from shrinkcli.regression.scoring import Refit, Scoring, SquaredScoring, supports_of

_ABSURD = 1e12  # in robust scales of y


class Path(NamedTuple):
    """Fits at several alphas, in the data's units. `coefs` is alphas × features."""

    alphas: Floats
    coefs: Floats
    intercepts: Floats


@dataclass(eq=False, repr=False)
class ShrinkageRegressor(RegressorMixin, BaseEstimator, ABC):
    """Minimises a loss plus alpha times a penalty. A subclass supplies the loss, as a `Problem`."""

    alpha: Annotated[float, Ge(0)] | Literal["ebic", "bic", "cv"] = "ebic"
    """The size of the penalty, or the rule that chooses it: ebic (extended BIC), bic, or cv (cross-validation)."""
    _: KW_ONLY
    adaptive: bool = False
    """Weight each coefficient's penalty by the inverse of its size in a pilot fit."""
    relax: bool = False
    """Refit the selected variables without a penalty, so that their coefficients are not shrunk."""
    penalty_factor: list[Annotated[float, Ge(0)]] | None = None
    """A factor on the penalty of each column. 0 forces that column into the model."""
    max_features: Annotated[int, Ge(0)] | None = None
    """In place of tuning, take the smallest alpha that selects at most this many variables."""
    cv: Annotated[int, Ge(2)] | Any = FOLDS
    """When alpha is cv: the number of random folds, a list of (train, test) rows, or a scikit-learn splitter."""
    standardize: Standardize = True
    """Penalise coefficients per standard deviation (true), per trimmed standard deviation, per MAD (robust) or in the
    data's units (false)."""
    fit_intercept: bool = True
    """Fit an unpenalised intercept."""
    random_state: Annotated[int, Ge(0)] | None = 0
    """The seed of the folds and of any random starts."""

    penalty: ClassVar[str] = "l1"  # tells SelectFromModel to keep every variable that is not zero
    _median_centres: ClassVar[bool] = False

    def fit(self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None) -> Self:
        """Fit the model, and choose alpha unless it is a number. `groups` labels the rows for a splitter."""
        return self._fit(X, y, None, groups)

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        refuse_masked(X=X)
        return validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64) @ self.coef_ + self.intercept_

    def path(self, X: ArrayLike, y: ArrayLike, alphas: ArrayLike | None = None) -> Path:
        """Fit the given alphas, or else a grid of them. The estimator need not be fitted, and does not change."""
        return self._path(X, y, alphas, None)

    def refit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Return a copy fitted to other rows. It keeps this fit's alpha, scaling and weights, and starts from it."""
        check_is_fitted(self)
        table, target = dense_arrays(X, y, self)
        if hasattr(X, "columns") or table.shape[1] != self.n_features_in_:
            validate_data(self, X, reset=False, skip_check_array=True)
        check_range("X", np.sqrt(np.vdot(table, table)))
        check_range("y", np.abs(target).max())
        problem = self._problem(self._scaling.apply(table, target), self._solution)
        other = copy.copy(self)
        other._store(problem, other._completed(problem, Tuned(problem.solve(self.alpha_))))
        return other

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        """The loss on this design. `start` is a solution for similar rows."""

    def _penalty(self, factors: Floats) -> Penalty:
        return Penalty(factors, np.ones(len(factors)))

    def _scoring(self) -> Scoring:
        return Scoring()

    def _needs_refit(self) -> bool:
        return self.relax

    def _fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, groups: ArrayLike | None) -> Self:
        table, target = dense_arrays(X, y, self)
        weights = checked_weights(sample_weight, table, target)
        # A criterion needs the number of rows, and scikit-learn requires that counts act as repeated rows there too.
        if weights is not None and self.alpha in ("ebic", "bic") and (counts := as_counts(weights)) is not None:
            table, target, weights = table.repeat(counts, axis=0), target.repeat(counts), None
        design = self._design(table, target, weights)
        if self.alpha == 0 and not design.can_interpolate:
            design = independent(design)
        problem = self._weighted_problem(design)
        if self.max_features is not None:
            tuned = Tuned(by_size(problem, self.max_features))
        elif self.alpha == "cv":
            used = np.ones(len(target), bool) if weights is None else weights > 0
            splits = make_splits(self.cv, table, target, groups, used, self.random_state)
            tuned = by_cross_validation(problem, self._scoring(), splits, self._fold_path(design, problem))
        elif isinstance(self.alpha, str):
            tuned = by_criterion(problem, self._scoring(), self.alpha)
        else:
            tuned = Tuned(problem.solve(float(self.alpha)))
        tuned = self._completed(problem, tuned)
        validate_data(self, X, skip_check_array=True)  # records the columns; last, so that a refusal changes nothing
        self._store(problem, tuned)
        return self

    def _path(self, X: ArrayLike, y: ArrayLike, alphas: ArrayLike | None, sample_weight: ArrayLike | None) -> Path:
        table, target = dense_arrays(X, y, self)
        problem = self._weighted_problem(self._design(table, target, checked_weights(sample_weight, table, target)))
        design = problem.design
        if alphas is None:
            solutions = fit_path(problem, design.p)
        else:
            rising, positions = np.unique(non_negative("alphas", alphas), return_inverse=True)
            falling = problem.path(rising[::-1].copy(), design.p)
            solutions = [falling[-1 - k] for k in positions]
        models = (
            self._scoring().refitter(problem)(solutions, supports_of(design, solutions)) if self.relax else solutions
        )
        coefs, intercepts = design.scaling.in_data_units(np.array([model.coef for model in models]))
        return Path(np.array([solution.alpha for solution in solutions]), coefs, intercepts)

    def _design(self, X: Floats, y: Floats, weights: Floats | None) -> Design:
        check_settings(self)
        if self.max_features is not None and not isinstance(self.alpha, str):
            raise ValueError("max_features chooses alpha; give one of the two, not both")
        factors = np.ones(X.shape[1] + 1)
        factors[0] = 0.0
        if self.penalty_factor is not None:
            factors[1:] = non_negative("penalty_factor", self.penalty_factor, X.shape[1], "columns")
        if weights is not None:
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        return self._scaled(X, y, self._penalty(factors), weights)

    def _scaled(self, X: Floats, y: Floats, penalty: Penalty, row_weights: Floats | None) -> Design:
        return make_design(X, y, self.standardize, self.fit_intercept, self._median_centres, penalty, row_weights)

    def _weighted_problem(self, design: Design) -> Problem:
        """The problem with adaptive weights, if there are any."""
        if self.adaptive:
            design = design if design.is_wide else independent(design)
            design = design.adapted_to(self._pilot(design).coef)
        return self._problem(design)

    def _pilot(self, design: Design) -> Solution:
        """The fit that sets adaptive weights: unpenalised, and on wide data only of the columns that tuning selects."""
        problem = self._problem(design)
        if not design.is_wide:
            if not self._has_lost_digits(design, unpenalised := problem.solve(0.0)):
                return unpenalised
            problem = self._problem(design)
        tuned = by_criterion(problem, self._scoring(), "ebic")
        return tuned.solution._replace(coef=tuned.refit.coef) if self.adaptive and tuned.refit else tuned.solution

    def _has_lost_digits(self, design: Design, solution: Solution) -> bool:
        """Whether a robust fit passes through a few absurd responses, which makes its other slopes rounding error."""
        limit = _ABSURD * design.y_scale
        if np.abs(solution.coef).max() <= limit or isinstance(self._scoring(), SquaredScoring):
            return False
        return bool(np.mean(np.abs(design.y) > limit) < 0.25)

    def _fold_path(self, design: Design, problem: Problem) -> FoldPath:
        def fold_path(rows: Indices, alphas: Floats) -> tuple[Design, list[Solution]]:
            fold = self._weighted_problem(design.on_rows(rows))
            used = design.scaling.features.searchsorted(fold.design.scaling.features)
            return design.on_features(used), fold.path(alphas, design.p)

        return fold_path

    def _completed(self, problem: Problem, tuned: Tuned) -> Tuned:
        if self._has_lost_digits(problem.design, tuned.solution):
            raise ValueError(
                f"the fit passes through a y of size {np.abs(problem.design.y).max():.2g}, which leaves no digits for "
                "the other rows; is it a code for a missing value?"
            )
        if tuned.refit is not None or not self._needs_refit():
            return tuned
        solutions = [tuned.solution]
        return tuned._replace(
            refit=self._scoring().refitter(problem)(solutions, supports_of(problem.design, solutions))[0]
        )

    def _store(self, problem: Problem, tuned: Tuned) -> None:
        solution, scaling = tuned.solution, problem.design.scaling
        model: Solution | Refit = tuned.refit if self.relax and tuned.refit else solution
        coefs, intercepts = scaling.in_data_units(model.coef[None])
        self.coef_, self.intercept_ = coefs[0], float(intercepts[0])
        self.alpha_, self.objective_, self.criterion_ = solution.alpha, solution.objective, tuned.criterion
        if model.offsets is not None:
            self.intercepts_ = self.intercept_ + model.offsets
        if solution.scale is not None:
            self.scale_ = solution.scale
        self._scaling, self._solution = scaling, solution._replace(coef=solution.coef.copy())


@dataclass(eq=False, repr=False, kw_only=True)
class ConvexRegressor(ShrinkageRegressor):
    """An estimator with a convex loss, whose rows can have weights."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, *, groups: ArrayLike | None = None
    ) -> Self:
        """Fit the model, and choose alpha unless it is a number. `groups` labels the rows for a splitter."""
        return self._fit(X, y, sample_weight, groups)

    def path(
        self, X: ArrayLike, y: ArrayLike, alphas: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Path:
        """Fit the given alphas, or else a grid of them. The estimator need not be fitted, and does not change."""
        return self._path(X, y, alphas, sample_weight)
