"""The scikit-learn estimator that every loss shares."""

import copy
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from annotated_types import Ge, Gt, Le, MinLen
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from shrinkcli.config.checking import check_settings
from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.regression.criteria import Tuned, by_criterion
from shrinkcli.regression.cross_validation import FOLDS, FoldPath, Split, by_cross_validation, make_splits
from shrinkcli.regression.design import Design, Standardize, check_range, make_design
from shrinkcli.regression.inputs import (
    as_counts,
    by_column,
    checked_weights,
    dense_arrays,
    non_negative,
    predicted,
    refuse_lossy,
)
from shrinkcli.regression.path import by_size, first_best, fit_path
from shrinkcli.regression.penalties import Penalty
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.rank import independent, solve_unpenalised
from shrinkcli.regression.scoring import Scoring, SquaredScoring, supports_of

_ABSURD = 1e12  # in robust scales of y

Power = Annotated[float, Gt(0), Le(4)]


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
    adaptive_power: Power | Annotated[list[Power], MinLen(1)] = 1.0
    """The power of that size. Of a list of powers, the rule that chooses alpha takes the best."""
    relax: bool | Literal["auto"] = "auto"
    """Refit the selected variables without a penalty, so that their coefficients are not shrunk. With auto, that is
    done when ebic or bic chooses them."""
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

    penalty: ClassVar[str] = "l1"  # tells SelectFromModel to keep every coefficient from 1e-5 up, not the larger half
    # With metadata routing, `groups` may be meant for an outer splitter alone.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False}
    _median_centres: ClassVar[bool] = False
    _returns_scored_refit: ClassVar[bool] = False  # its `Scoring`'s, in place of the minimiser of its own loss

    def fit(self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None) -> Self:
        """Fit the model, and choose alpha unless it is a number. `groups` labels the rows for a splitter."""
        return self._fit(X, y, None, groups)

    def predict(self, X: ArrayLike) -> Floats:
        return predicted(self, X)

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
        other, tuned = copy.copy(self), Tuned(problem.solve(self.alpha_))
        other._store(problem, tuned, self._model(problem, tuned))
        return other

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @abstractmethod
    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        """The loss on this design. `start` is a solution for similar rows."""

    def _penalty(self, factors: Floats, X: ArrayLike) -> Penalty:
        return Penalty(factors, np.ones(len(factors)))

    def _scoring(self) -> Scoring:
        return Scoring()

    @property
    def _rule(self) -> Literal["ebic", "bic", "cv"] | None:
        """What chooses alpha, unless a number or `max_features` sets it."""
        return self.alpha if isinstance(self.alpha, str) and self.max_features is None else None

    @property
    def _is_relaxed(self) -> bool:
        return self._rule in ("ebic", "bic") if self.relax == "auto" else bool(self.relax)

    def _fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, groups: ArrayLike | None) -> Self:
        refuse_lossy(X, sample_weight=sample_weight, groups=groups)
        table, target = dense_arrays(X, y, self)
        weights = checked_weights(sample_weight, table, target)
        # A criterion needs the number of rows, and scikit-learn requires that counts act as repeated rows there too.
        if weights is not None and self.alpha in ("ebic", "bic") and (counts := as_counts(weights)) is not None:
            table, target, weights = table.repeat(counts, axis=0), target.repeat(counts), None
        design = self._design(X, table, target, weights)
        if self.alpha == 0 and not design.can_interpolate:
            design = independent(design)
        splits = make_splits(self.cv, table, target, groups, weights, self.random_state) if self._rule == "cv" else []
        fits = [(power, *self._tuned(design, power, splits)) for power in self._powers()]
        scores = [tuned.criterion.values.min() if tuned.criterion else 0.0 for _, _, tuned in fits]
        power, problem, tuned = fits[first_best(np.array(scores), 1e-9 * abs(min(scores)))]
        model = self._model(problem, tuned)
        validate_data(self, X, skip_check_array=True)  # records the columns; last, so that a refusal changes nothing
        self._store(problem, tuned, model)
        self.adaptive_power_ = power if self.adaptive else None
        return self

    def _powers(self) -> list[float]:
        powers = np.ravel(self.adaptive_power).tolist() if self.adaptive else [1.0]
        if not powers or not all(isinstance(power, int | float) and 0 < power <= 4 for power in powers):
            raise ValueError(f"adaptive_power must hold numbers above 0 and at most 4, not {self.adaptive_power}")
        if len(powers) > 1 and self._rule is None:
            raise ValueError("adaptive_power may be a list only if ebic, bic or cv chooses alpha")
        return powers

    def _tuned(self, design: Design, power: float, splits: list[Split]) -> tuple[Problem, Tuned]:
        problem = self._weighted_problem(design, power)
        if self.max_features is not None:
            return problem, Tuned(by_size(problem, self.max_features))
        if not isinstance(self.alpha, str):
            return problem, Tuned(problem.solve(float(self.alpha)))
        if self.alpha == "cv":
            fold_path = self._fold_path(design, problem, power)
            return problem, by_cross_validation(problem, self._scoring(), splits, fold_path)
        tuned = by_criterion(problem, self._scoring(), self.alpha)
        if tuned.needed is None:
            return problem, tuned
        return self._tuned(design.on_features(design.scaling.features.searchsorted(tuned.needed)), power, splits)

    def _path(self, X: ArrayLike, y: ArrayLike, alphas: ArrayLike | None, sample_weight: ArrayLike | None) -> Path:
        refuse_lossy(X, sample_weight=sample_weight)
        table, target = dense_arrays(X, y, self)
        design, powers = self._design(X, table, target, checked_weights(sample_weight, table, target)), self._powers()
        power = copy.copy(self)._fit(X, y, sample_weight, None).adaptive_power_ if len(powers) > 1 else None
        problem = self._weighted_problem(design, power or powers[0])
        design = problem.design
        if alphas is None:
            solutions = fit_path(problem, design.p)
        else:
            rising, positions = np.unique(non_negative("alphas", alphas), return_inverse=True)
            falling = problem.path(rising[::-1].copy(), design.p)
            solutions = [falling[-1 - k] for k in positions]
        models = solutions if self.relax == "auto" or not self.relax else self._refits(problem, solutions)
        coefs, intercepts = design.scaling.in_data_units(np.array([model.coef for model in models]))
        return Path(np.array([solution.alpha for solution in solutions]), coefs, intercepts)

    def _design(self, labelled: ArrayLike, X: Floats, y: Floats, weights: Floats | None) -> Design:
        check_settings(self)
        if self.max_features is not None and not isinstance(self.alpha, str):
            raise ValueError("max_features chooses alpha; give one of the two, not both")
        factors = np.ones(X.shape[1] + 1)
        factors[0] = 0.0
        if self.penalty_factor is not None:
            given = by_column("penalty_factor", self.penalty_factor, labelled)
            factors[1:] = non_negative("penalty_factor", given, X.shape[1], "columns")
        if weights is not None:
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        return self._scaled(X, y, self._penalty(factors, labelled), weights)

    def _scaled(self, X: Floats, y: Floats, penalty: Penalty, row_weights: Floats | None) -> Design:
        return make_design(X, y, self.standardize, self.fit_intercept, self._median_centres, penalty, row_weights)

    def _weighted_problem(self, design: Design, power: float) -> Problem:
        """The problem with adaptive weights, if there are any."""
        if self.adaptive:
            design = design if design.is_wide else independent(design)
            design = design.adapted_to(self._pilot(design).coef, power)
        return self._problem(design)

    def _pilot(self, design: Design) -> Solution:
        """The fit that sets adaptive weights: unpenalised, and on wide data only of the columns that tuning selects."""
        if not design.is_wide:
            unpenalised = solve_unpenalised(self._problem, design, np.ones(design.p + 1, bool))
            if not self._has_lost_digits(design, unpenalised):
                return unpenalised
        tuned = by_criterion(self._problem(design), self._scoring(), "ebic")
        return tuned.solution._replace(coef=tuned.refit.coef) if self.adaptive and tuned.refit else tuned.solution

    def _has_lost_digits(self, design: Design, solution: Solution) -> bool:
        """Whether a robust fit passes through a few absurd responses, which makes its other slopes rounding error."""
        limit = _ABSURD * design.y_scale
        if np.abs(solution.coef).max() <= limit or isinstance(self._scoring(), SquaredScoring):
            return False
        return bool(np.mean(np.abs(design.y) > limit) < 0.25)

    def _fold_path(self, design: Design, problem: Problem, power: float) -> FoldPath:
        def fold_path(rows: Indices, alphas: Floats) -> tuple[Design, list[Solution]]:
            fold = self._weighted_problem(design.on_rows(rows), power)
            used = design.scaling.features.searchsorted(fold.design.scaling.features)
            return design.on_features(used), fold.path(alphas, design.p)

        return fold_path

    def _refits(self, problem: Problem, solutions: list[Solution]) -> list[Solution]:
        """The unpenalised fits of these solutions' supports, as they are returned."""
        supports = supports_of(problem.design, solutions)
        if self._returns_scored_refit:
            return self._scoring().refitter(problem)(solutions, supports)
        return [solve_unpenalised(self._problem, problem.design, support) for support in supports]

    def _model(self, problem: Problem, tuned: Tuned) -> Solution:
        """The fit to return."""
        model = tuned.solution
        if self._is_relaxed:
            model = tuned.refit if tuned.refit and self._returns_scored_refit else self._refits(problem, [model])[0]
        if self._has_lost_digits(problem.design, model):
            raise ValueError(
                f"the fit passes through a y of size {np.abs(problem.design.y).max():.2g}, which leaves no digits for "
                "the other rows; is it a code for a missing value?"
            )
        return model

    def _store(self, problem: Problem, tuned: Tuned, model: Solution) -> None:
        solution, scaling = tuned.solution, problem.design.scaling
        coefs, intercepts = scaling.in_data_units(model.coef[None])
        self.coef_, self.intercept_ = coefs[0], float(intercepts[0])
        self.alpha_, self.objective_, self.criterion_ = solution.alpha, solution.objective, tuned.criterion
        if model.offsets is not None:
            self.intercepts_ = self.intercept_ + model.offsets
        if solution.scale is not None and model.scale is not None:
            self.scale_ = model.scale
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


def coefficients(regressor: Any, columns: int) -> Floats:
    """Those of any fitted regressor. They are NaN if it has none, and it then counts as using every column."""
    found = np.ravel(getattr(regressor, "coef_", []))
    return found if len(found) == columns else np.full(columns, np.nan)
