"""Sparse least trimmed squares (Alfons, Croux and Gelper, 2013)."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from shrinkcli.core.arrays import Floats
from shrinkcli.regression.base import ShrinkageRegressor
from shrinkcli.regression.criteria import Tuned
from shrinkcli.regression.design import Design, Standardize
from shrinkcli.regression.influence import leverage_rows
from shrinkcli.regression.lasso import LassoProblem
from shrinkcli.regression.lts_search import Search, eligible_rows, kept_count
from shrinkcli.regression.penalties import Penalty
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.scoring import OUTLIER_PRICE, Scoring, TrimmedScoring

CUTOFF = 2.24  # in scales; 2.5 % of normal errors lie beyond it
_SAMPLE_ROWS = 1500
_NORMAL = NormalDist()


class LTSProblem(Problem):
    """Remembers its best fits, to start from at the next alpha. On tall data the starts run on a sample of the rows."""

    path_length = 30
    batch = 2
    is_random = True

    def __init__(self, design: Design, settings: "SparseLTS", start: Floats | None) -> None:
        super().__init__(design)
        self._settings, self._random = settings, np.random.default_rng(settings.random_state)
        self._search = self._sample_search = Search(design, settings.keep, settings.screen)
        self._starts = settings.starts if start is None else 0
        self._finalists = 10
        sample = max(_SAMPLE_ROWS, 10 * design.p)
        if self._starts and design.n > 2 * sample:
            rows = np.sort(self._random.choice(design.n, sample, replace=False))
            self._sample_search = Search(design.on_rows(rows), settings.keep, settings.screen)
        self._pool = self._sample_pool = np.zeros((1, design.p + 1)) if start is None else start[None]
        self._lasso = LassoProblem(design, sparse=start is not None)

    def solve(self, alpha: float) -> Solution:
        seeds = self._sample_search.draw_seeds(self._random, self._starts)
        finalists = self._finalists
        if self._sample_search is not self._search:
            self._sample_pool = self._sample_search.run(alpha, self._sample_pool[:finalists], seeds, finalists)[0]
            self._pool, seeds = np.vstack([self._pool[:1], self._sample_pool[: finalists // 3]]), seeds[:0]
        self._pool, objectives = self._search.run(alpha, self._pool[:finalists], seeds, finalists)
        raw, kept = self._pool[0], self._search.kept

        distance = np.abs(self.design.residuals(raw))
        coef, scale = raw, _consistent_scale(np.partition(distance, kept - 1)[:kept], self.design)
        if self._settings.reweight:
            inliers = ~_beyond_cutoff(distance, scale, self.design)
            self._lasso.row_weights = 1.0 * inliers
            coef = self._lasso.solve(alpha).coef
        return Solution(alpha, coef, float(objectives[0]), scale, raw)

    def path(self, alphas: Floats, most: int) -> list[Solution]:
        self._share_starts()
        return super().path(alphas, most)

    def _share_starts(self) -> None:
        """Many solves follow, which build on each other and so need fewer starts each."""
        self._starts, self._finalists = math.ceil(self._settings.starts / 10), 3

    def entry_alpha(self) -> float:
        self._share_starts()
        return self._ordinary_entry_alpha

    def path_top(self, empty_alpha: float) -> float:
        # Tiny coefficients that chase an absurd value in a column enter far above any alpha of interest.
        return min(empty_alpha, 20 * self._ordinary_entry_alpha or math.inf)

    def may_stop_at(self, alpha: float) -> bool:
        # At a larger alpha the fit is so shrunken that it trims good rows, and may keep the outliers.
        return alpha < self._ordinary_entry_alpha / 3

    @cached_property
    def _ordinary_entry_alpha(self) -> float:
        """Where a variable would enter on the rows with central y, if no column had values far out."""
        design, kept = self.design, self._search.kept
        central = np.abs(design.y) <= np.sort(np.abs(design.y))[kept - 1] + design.resolution
        entry = replace(design, columns=design.columns.clip(-20, 20)).entry_alpha(central * design.y / kept)
        lightest = design.weights.min(initial=np.inf, where=design.weights > 0)
        return max(entry, design.y_scale / 4 / lightest)  # a floor, as the search may settle on other rows


class _LTSScoring(TrimmedScoring):
    def outlier_prices(self, design: Design) -> Floats:
        """A leverage point can hide by pulling the fit to itself, so it is set aside sooner than other rows."""
        price = min(OUTLIER_PRICE, 2.3 * math.log(design.n + 1))  # fewer than 50 rows offer fewer chances to fit noise
        is_leverage = leverage_rows(design, design.n - kept_count(design.n, self.keep))
        return np.where(is_leverage, min(CUTOFF**2, price), price)


def _consistent_scale(central: Floats, design: Design) -> float:
    """The standard deviation of normal errors, from those of the design's residuals that are nearest zero."""
    share = len(central) / design.n
    edge = _NORMAL.inv_cdf((1 + share) / 2) if share < 1 else math.inf
    return _truncated_scale(float(central @ central) / len(central), edge, design)


def _truncated_scale(variance: float, edge: float, design: Design) -> float:
    """The standard deviation of normal errors, from the variance of those within `edge` standard deviations."""
    if edge < math.inf:
        variance /= 1 - 2 * edge * _NORMAL.pdf(edge) / (2 * _NORMAL.cdf(edge) - 1)
    return math.sqrt(variance) if variance > design.resolution**2 else 0.0


def _beyond_cutoff(residual: Floats, scale: float, design: Design) -> np.ndarray:
    return np.abs(residual) > CUTOFF * scale + 10 * design.resolution


@dataclass(eq=False, repr=False, kw_only=True)
class SparseLTS(ShrinkageRegressor):
    """Least trimmed squares with an L1 penalty: resists outliers in the columns as well as in y.

    Minimises (1/2h) Σ of the h smallest r² + alpha·Σ wⱼ|βⱼ| by a random search. After `fit`, `outliers_` marks
    the rows whose residual is beyond 2.24 times `scale_`.
    """

    standardize: Standardize = "trimmed"
    """Penalise coefficients per trimmed standard deviation, per MAD (robust), per standard deviation (true) or in the
    data's units (false)."""
    keep: Annotated[float, Ge(0.5), Le(1)] = 0.75
    """The share of rows that the loss counts: h = min(n, ⌊keep·(n + 1)⌋)."""
    reweight: bool = True
    """Finish with a lasso on all the rows whose residual is within 2.24 scales."""
    starts: Annotated[int, Ge(1)] = 500
    """The number of random starts. Along a path, each alpha gets a tenth of them."""
    screen: bool = True
    """With at most twice as many rows as columns, keep rows with far outlying columns out of the search."""

    _median_centres: ClassVar[bool] = True
    _returns_scored_refit: ClassVar[bool] = True  # which predicts real tables better than the trimmed loss does

    def _scaled(self, X: Floats, y: Floats, penalty: Penalty, row_weights: Floats | None) -> Design:
        design = super()._scaled(X, y, penalty, None)
        eligible = eligible_rows(design, self.keep, self.screen)
        # Leverage points inflate even the MAD, and with it the penalty on just the columns that they hit.
        return (
            design if eligible.all() else super()._scaled(X[eligible], y[eligible], penalty, None).scaling.apply(X, y)
        )

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return LTSProblem(design, self, start.raw_coef if start else None)

    def _scoring(self) -> Scoring:
        return _LTSScoring(self.keep, counted=self.keep)

    def _store(self, problem: Problem, tuned: Tuned, model: Solution) -> None:
        super()._store(problem, tuned, model)
        design = problem.design
        # The residuals of a shrunken fit hold its bias too, so rows are judged by the unpenalised refit.
        if self.reweight or self._is_relaxed:
            model = model if self._is_relaxed else tuned.refit or self._refits(problem, [model])[0]
            self.scale_ = _truncated_scale((model.scale or 0.0) ** 2, math.sqrt(OUTLIER_PRICE), design)
        self.outliers_ = _beyond_cutoff(design.residuals(model.coef), self.scale_, design)
