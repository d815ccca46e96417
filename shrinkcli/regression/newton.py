"""One step of the iterations for smooth losses: the lasso on a quadratic model of the loss."""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.working_set import new_working_set, solve_path
from shrinkcli.regression.design import Design

_STATIONARY = 1e-9
_STALLED = 1e-5
_ROUNDING = 1e-14


class Point(NamedTuple):
    """A loss Σ ρ(rᵢ) at one β."""

    coef: Floats
    residual: Floats
    score: Floats  # ρ′(r)
    weights: Floats  # the curvature that the loss proposes for its model
    objective: float  # with the penalty


class QuadraticModel:
    def __init__(self, design: Design) -> None:
        self._design = design
        self._work = new_working_set(design.columns, design.weights, design.p < min(16, design.n))
        self._penalty, *self._unused_sums = np.empty((3, 1))

    def minimise(self, point: Point, weights: Floats, penalty: float, curvature: float = 1.0) -> Floats | None:
        """Minimise the model with the point's gradient and the weights times `curvature`; None on failure."""
        design, coefs = self._design, np.empty((1, len(point.coef)))
        targets = _targets(design.y, point.residual, point.score, weights, curvature)
        self._penalty[0] = penalty / curvature
        solved = solve_path(self._work, weights, targets, self._penalty, len(point.coef), coefs, *self._unused_sums)
        return coefs[0] if solved > 0 else None

    def is_exact(
        self, old: Point, new: Point, weights: Floats, scale: float, curvature: float = 1.0, may_stall: bool = True
    ) -> bool:
        """Whether the model predicted the new score, which makes its minimiser optimal for the loss itself."""
        error, size = _mismatch(self._design.y, old.residual, old.score, new.residual, new.score, weights, curvature)
        # Nearly dependent columns limit the Gram solver's digits; then the objective stops falling earlier.
        stalled = may_stall and new.objective >= old.objective and error <= _STALLED * scale
        return stalled or error <= _STATIONARY * scale + _ROUNDING * size


def no_worse(new: Point, old: Point) -> bool:
    return new.objective <= old.objective + 10 * _ROUNDING * abs(old.objective)


@kernel
def _targets(y: Floats, residual: Floats, score: Floats, weights: Floats, curvature: float) -> Floats:
    """The weights times the working response of reweighted least squares."""
    targets, step = np.empty(len(y)), 1 / curvature
    for i in range(len(y)):
        targets[i] = step * score[i] + weights[i] * (y[i] - residual[i])
    return targets


@kernel
def _mismatch(
    y: Floats,
    residual: Floats,
    score: Floats,
    new_residual: Floats,
    new_score: Floats,
    weights: Floats,
    curvature: float,
) -> tuple[float, float]:
    """The root mean squares of the error in the predicted score, and of the weighted y."""
    error = size = 0.0
    for i in range(len(y)):
        error += (new_score[i] - score[i] - curvature * weights[i] * (new_residual[i] - residual[i])) ** 2
        size += (weights[i] * y[i]) ** 2
    return np.sqrt(error / len(y)), np.sqrt(size / len(y))
