"""The maximum tangent likelihood lasso (Qin, Li, Li and Yu, 2017)."""

import math
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from shrinkcli.core.arrays import Floats
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.base import ShrinkageRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.lad import LADLasso
from shrinkcli.regression.lasso import LassoProblem
from shrinkcli.regression.newton import Point, QuadraticModel, no_worse
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.rank import independent
from shrinkcli.regression.scoring import Scoring, TrimmedScoring
from shrinkcli.regression.spreads import MAD_TO_SIGMA

PEAK_DENSITY = 1 / math.sqrt(2 * math.pi)
_PATIENCE = 50  # steps that do not lower the objective


class MTEProblem(Problem):
    """Descends from `start` at every alpha, by reweighted least squares.

    A step with the current weights never raises the objective. But new weights cost a new Gram matrix, so old ones
    serve until they have drifted or a step fails. The weights also overstate the loss's curvature, which makes the
    steps too short, so they are multiplied by the relative curvature that was measured along the last step.
    """

    def __init__(self, design: Design, start: Floats, scale: float, tangent: float, order: int, width: float) -> None:
        super().__init__(design)
        self._scale, self._bandwidth, self._tangent, self._order = scale, width * scale, tangent, order
        self._model = QuadraticModel(design)
        self._start = self._point(start, 0.0)

    def solve(self, alpha: float) -> Solution:
        point = self._descend(alpha * self.design.n)
        return Solution(alpha, point.coef, point.objective / self.design.n, self._scale)

    def entry_alpha(self) -> float:
        # A score is at most about one bandwidth, so a larger pull on any coefficient cannot be resisted.
        return self.design.entry_alpha(np.sign(self.design.y) * self._bandwidth / self.design.n)

    def _descend(self, penalty: float) -> Point:
        start = self._start
        point = start._replace(objective=start.objective + penalty * self.design.penalty(start.coef))
        weights, curvature, stalls = point.weights, 1.0, 0
        for _ in range(100_000):  # a few dozen, except at an alpha where a local minimum is about to vanish
            majorises = weights is point.weights and curvature == 1
            coef = self._model.minimise(point, weights, penalty, curvature)
            new = None if coef is None else self._point(coef, penalty)
            if new is None and majorises:
                break
            if new is None or not (majorises or no_worse(new, point)):
                weights, curvature = point.weights, 1.0
                continue
            # The objective runs out of digits before the coefficients do, so a few stalls prove nothing.
            stalls += new.objective >= point.objective
            if self._model.is_exact(point, new, weights, self._bandwidth, curvature, may_stall=stalls > _PATIENCE):
                return new
            # A majorising step can rise only if nearly dependent columns have used up the lasso solver's digits.
            if majorises and stalls > _PATIENCE and not no_worse(new, point):
                return point
            curvature, drift = _review_step(point.residual, point.score, new.residual, new.score, weights, new.weights)
            point = new
            if drift > 0.1:
                weights, curvature = point.weights, 1.0
        raise ConvergenceError("the MTE solver did not reach a stationary point")

    def _point(self, coef: Floats, penalty: float) -> Point:
        residual = self.design.residuals(coef)
        score, weights, loss = _tangent_terms(residual, self._bandwidth, self._tangent, self._order)
        return Point(coef, residual, score, weights, loss + penalty * self.design.penalty(coef))


class UntrimmedMTE(LassoProblem):
    """The cases that are a lasso: on every row if the tangent is 0, or on the exact rows if the scale is."""

    def __init__(self, design: Design, scale: float, row_weights: Floats) -> None:
        super().__init__(design)
        self._scale, self.row_weights = scale, row_weights
        self._constant = -(scale**2) * math.log(PEAK_DENSITY)

    def path(self, alphas: Floats, most: int) -> list[Solution]:
        fits = super().path(alphas, most)
        return [fit._replace(objective=fit.objective + self._constant, scale=self._scale) for fit in fits]


@kernel
def _tangent_terms(residual: Floats, bandwidth: float, tangent: float, order: int) -> tuple[Floats, Floats, float]:
    """Below t, ln_t u = ln t − Σ qᵏ/k with q = 1 − u/t, and a row's weight is 1 − q^order."""
    score, weights, loss = np.empty(len(residual)), np.empty(len(residual)), 0.0
    log_tangent, factor = math.log(tangent), 0.5 / bandwidth**2
    for i in range(len(residual)):
        log_density = math.log(PEAK_DENSITY) - factor * residual[i] ** 2
        weight = 1.0
        if log_density < log_tangent:
            ratio = math.exp(log_density - log_tangent) if log_density - log_tangent > -40 else 0.0
            log_density, power, weight = log_tangent, 1.0, 0.0
            for k in range(1, order + 1):
                weight += ratio * power
                power *= 1 - ratio
                log_density -= power / k
        score[i], weights[i] = weight * residual[i], weight
        loss -= log_density
    return score, weights, loss * bandwidth**2


@kernel
def _review_step(
    residual: Floats,
    score: Floats,
    new_residual: Floats,
    new_score: Floats,
    weights: Floats,
    new_weights: Floats,
) -> tuple[float, float]:
    """Return the loss's curvature along a step relative to the model's, and the drift of the weights along it."""
    actual = modelled = drift = 0.0
    for i in range(len(residual)):
        step = new_residual[i] - residual[i]
        actual += step * (new_score[i] - score[i])
        modelled += step * step * weights[i]
        drift += step * step * abs(new_weights[i] - weights[i])
    if modelled == 0:
        return 1.0, 1.0
    return max(actual / modelled, 0.1), drift / modelled


@dataclass(eq=False, repr=False, kw_only=True)
class MTELasso(ShrinkageRegressor):
    """Maximum tangent likelihood with an L1 penalty: least squares that ignores rows far from the fit.

    Minimises −(σ²/n) Σ ln_t φ(r/σ) + alpha·Σ wⱼ|βⱼ|, where φ is the normal density and ln_t is the logarithm,
    replaced below t by its Taylor polynomial at t. The loss is not convex: the start and σ come from a LAD fit.
    """

    tangent: Annotated[float, Ge(0)] = 0.1
    """t: the normal density below which a row loses weight. 0 gives the lasso."""
    order: Annotated[int, Ge(1), Le(100)] = 1
    """The degree of the Taylor polynomial. A higher one is closer to the lasso."""
    scale: Annotated[float, Gt(0)] | None = None
    """Fix σ, in the units of y. By default it comes from the pilot LAD fit."""
    width: float = field(default=1.0, init=False)  # of the density, in units of σ

    def _start(self, design: Design, adaptive: bool) -> Solution:
        # On wide data the pilot is relaxed only for an adaptive fit: σ must allow for a plain fit's own shrinkage.
        lad = LADLasso(adaptive=adaptive)._pilot(design)
        return lad._replace(scale=float(self.scale or _pilot_scale(design, lad)))

    def _weighted_problem(self, design: Design, power: float) -> Problem:
        if not self.adaptive:
            return self._problem(design)
        design = design if design.is_wide else independent(design)
        lad = self._start(design, adaptive=True)
        start = lad._replace(coef=lad.coef[(lad.coef != 0) | (design.weights == 0)])
        return self._problem(design.adapted_to(lad.coef, power), start)

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        start = start or self._start(design, adaptive=False)
        assert start.scale is not None
        if self.tangent == 0:
            return UntrimmedMTE(design, start.scale, np.ones(design.n))
        if start.scale == 0:
            distance = np.abs(design.residuals(start.coef))
            return UntrimmedMTE(design, 0.0, 1.0 * (distance <= np.median(distance) + design.resolution))
        return MTEProblem(design, start.coef, start.scale, float(self.tangent), int(self.order), float(self.width))

    def _scoring(self) -> Scoring:
        return TrimmedScoring()


def _pilot_scale(design: Design, lad: Solution) -> float:
    """σ from the LAD residuals, without those that it interpolates: they would pull σ to 0 as p nears n/2."""
    free = np.sort(np.abs(design.residuals(lad.coef)))[lad.size + design.scaling.intercept :]
    median = float(np.median(free)) if len(free) else 0.0
    return MAD_TO_SIGMA * median if median > design.resolution else 0.0
