"""The Huber lasso with a jointly estimated scale (Lambert-Lacroix and Zwald, 2011)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from annotated_types import Gt

from shrinkcli.core.arrays import Floats
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.base import ConvexRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.lad import LADProblem
from shrinkcli.regression.newton import Point, QuadraticModel, no_worse
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.winsorised import winsorised

# Stands for an outlier's curvature, 0. Every model then has a minimum, and where the loss is flat, as for a
# level whose few rows are all outliers, rounding errors move the fit very little.
_FLAT = 1e-7
_SCALE_TOLERANCE = 1e-9
_PATIENCE = 60


class FixedScaleHuber(Problem):
    """Newton's method, damped towards reweighted least squares when a step fails."""

    def __init__(self, design: Design, threshold: float, scale: float, start: Floats | None = None) -> None:
        super().__init__(design)
        self.threshold, self.scale = threshold, scale
        self._start = self._latest = np.zeros(design.p + 1) if start is None else start
        self._model = QuadraticModel(design)

    def solve(self, alpha: float) -> Solution:
        point = self.minimise(alpha, self._latest)
        self._latest = point.coef
        return self.as_solution(alpha, point)

    def entry_alpha(self) -> float:
        empty = FixedScaleHuber(self.design.unpenalised(), self.threshold, self.scale)
        score = empty.minimise(0.0, np.zeros(empty.design.p + 1)).score
        return self.design.entry_alpha(score * 2 / (self.design.n * self.scale))

    def as_solution(self, alpha: float, point: Point) -> Solution:
        objective = self.scale + point.objective * 2 / (self.design.n * self.scale)
        return Solution(alpha, point.coef, objective, self.scale)

    def minimise(self, alpha: float, start: Floats) -> Point:
        """Minimise n·s/2 times the objective, in which an inlier's term is r²/2."""
        penalty, corner = alpha * self.design.n * self.scale / 2, self.threshold * self.scale
        point, row_weights = self._point(start, penalty), self.design.row_weights
        damping = 0.0 if start is not self._start or 2 * point.weights.sum() > self.design.n else 1.0
        for step in range(2000):
            if step == _PATIENCE:  # the scale is tiny beside the way to go, so LAD's answer is nearly the optimum
                lad = LADProblem(self.design, point.coef).solve(alpha / (2 * self.threshold))
                point, damping = self._point(lad.coef, penalty), 0.0
            weights = point.weights
            if damping:
                majorising = corner / np.maximum(np.abs(point.residual), corner)
                weights = row_weights * np.where(weights == row_weights, 1.0, damping * majorising)
            elif step > _PATIENCE // 3:  # an outlier with extreme leverage can turn even _FLAT into a brake
                weights = weights**2 / row_weights
            coef = self._model.minimise(point, weights, penalty)
            if coef is not None:
                new = self._point(coef, penalty)
                if self._model.is_exact(point, new, weights, min(corner, self.design.y_scale)):
                    return new
                if damping == 1 or no_worse(new, point):
                    point, damping = new, damping**2 / 3 if damping > 1e-3 else 0.0
                    continue
            damping = min(10 * damping or 0.1, 1.0)
        raise ConvergenceError(f"the Huber solver did not reach an optimum at the scale {self.scale:g}")

    def _point(self, coef: Floats, penalty: float) -> Point:
        residual = self.design.residuals(coef)
        score, weights, loss = _huber_terms(residual, self.design.row_weights, self.threshold * self.scale)
        return Point(coef, residual, score, weights, loss + penalty * self.design.penalty(coef))


class JointScaleHuber(Problem):
    """Finds the s at which the objective's slope, 1 − mean(min(r²/s², M²)), is zero, or proves that s is 0.

    While the inliers and the signs stay the same, β is linear in s and that slope is linear in 1/s². So the secant
    method on 1/s² ends exactly.
    """

    least_penalty = LADProblem.least_penalty  # which it becomes at s = 0

    def __init__(self, design: Design, threshold: float, start: Solution | None = None) -> None:
        super().__init__(design)
        self._start = np.zeros(design.p + 1) if start is None else start.coef
        self._fixed = FixedScaleHuber(design, threshold, (start and start.scale) or design.y_scale)
        self._collapsed = threshold <= 1 or (start is not None and start.scale == 0)
        self.score = np.zeros(design.n)  # of the last solve: the loss's gradient is −Xᵀ·score

    def solve(self, alpha: float) -> Solution:
        threshold, n = self._fixed.threshold, self.design.n
        if self._collapsed:
            fit = self._at_zero_scale(alpha)
            if self.score @ (self.score / self.design.row_weights) * n <= 4 * (1 + _SCALE_TOLERANCE) or threshold <= 1:
                return fit
            self._start = fit.coef
        fit = self._search_scale(alpha)
        self._start, self._collapsed = fit.coef, fit.scale == 0
        return fit

    def entry_alpha(self) -> float:
        empty = JointScaleHuber(self.design.unpenalised(), self._fixed.threshold)
        empty.solve(0.0)
        return self.design.entry_alpha(empty.score)

    def _search_scale(self, alpha: float) -> Solution:
        fixed, n = self._fixed, self.design.n
        start, first_scale = self._start, fixed.scale
        low, high, last = 0.0, math.inf, None
        for _ in range(200):
            scale = fixed.scale
            point = fixed.minimise(alpha, start)
            clipped = point.score / self.design.row_weights
            fit, slope = fixed.as_solution(alpha, point), 1 - float(point.score @ clipped) / (n * scale**2)
            low, high = (low, scale) if slope > 0 else (scale, high)
            if abs(slope) <= _SCALE_TOLERANCE or high - low <= _SCALE_TOLERANCE * low:
                self.score = point.score * 2 / (n * scale)
                return fit

            # The rate at which the slope falls with 1/s²: at first as if β stood still.
            if last is None:
                rate = float(point.weights @ clipped**2) / n
            else:
                rate = (last[1] - slope) / (scale**-2 - last[0] ** -2)
            inverse_square = scale**-2 + slope / rate if rate > 0 else math.copysign(math.inf, slope)
            proposal = max(inverse_square, (4 * scale) ** -2) ** -0.5
            if low == 0 and proposal < scale / 4:
                # The objective is convex in s, so its tangent bounds it from below at s = 0.
                at_zero = self._at_zero_scale(alpha)
                gap = at_zero.objective - (fit.objective - slope * scale)
                if min(gap, scale) <= _SCALE_TOLERANCE * at_zero.objective + self.design.resolution:
                    fixed.scale = first_scale
                    return at_zero
                proposal = scale / 4
            fixed.scale = proposal if low < proposal < high else math.sqrt(low * high)
            start, last = point.coef, (scale, slope)
        raise ConvergenceError("the Huber solver did not find the scale")

    def _at_zero_scale(self, alpha: float) -> Solution:
        """At s = 0 the loss is 2M times LAD's. It is the optimum if M²·mean(dual²) ≤ 1."""
        factor = 2 * self._fixed.threshold
        fit = self._lad.solve(alpha / factor)
        self.score = self._lad.dual(alpha / factor) * factor / self.design.n
        return Solution(alpha, fit.coef, factor * fit.objective, 0.0)

    @cached_property
    def _lad(self) -> LADProblem:
        return LADProblem(self.design, self._start)


@kernel
def _huber_terms(residual: Floats, row_weights: Floats, corner: float) -> tuple[Floats, Floats, float]:
    score, curvature, loss = np.empty(len(residual)), np.empty(len(residual)), 0.0
    for i in range(len(residual)):
        inlier = abs(residual[i]) <= corner
        clipped = residual[i] if inlier else np.copysign(corner, residual[i])
        score[i] = row_weights[i] * clipped
        curvature[i] = row_weights[i] * (1.0 if inlier else _FLAT)
        loss += score[i] * (residual[i] - clipped / 2)
    return score, curvature, loss


@dataclass(eq=False, repr=False, kw_only=True)
class HuberLasso(ConvexRegressor):
    """Huber's loss with an L1 penalty: nearly as efficient as the lasso, and resists outliers in y.

    Minimises (1/n) Σ [s + s·H(r/s)] + alpha·Σ wⱼ|βⱼ| over β and the scale s ≥ 0, where H(z) is z² up to |z| = M
    and 2M|z| − M² beyond.
    """

    threshold: Annotated[float, Gt(0)] = 1.345
    """M: the residual, in scales, at which the loss turns from quadratic to linear."""
    scale: Annotated[float, Gt(0)] | None = None
    """Fix the scale s, in the units of y. By default it is estimated with the coefficients."""

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return winsorised(self._plain_problem, design, start, 2.0 * self.threshold)

    def _plain_problem(self, design: Design, start: Solution | None) -> Problem:
        if self.scale is None:
            return JointScaleHuber(design, float(self.threshold), start)
        return FixedScaleHuber(design, float(self.threshold), float(self.scale), start.coef if start else None)
