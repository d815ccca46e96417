"""Newton's method for the group lasso, for nearly dependent groups, on which block descent crawls.

Since λ‖β‖ is the least (‖β‖²/η + λ²η)/2 over η ≥ 0, the group lasso is a ridge regression with the best variance η_g
for each group (Bach, Jenatton, Mairal and Obozinski, 2012). The ridge regression's minimum is smooth and convex
in η, also where a group is zero, so each Newton step is a non-negative least-squares problem.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from shrinkcli.core.arrays import Floats, Indices


class _Ridge(NamedTuple):
    """The ridge regression at some variances."""

    variances: Floats
    coef: Floats
    correlation: Floats  # Xᵀr
    objective: float
    gradient: Floats  # of the objective in the variances
    used: Indices  # the columns whose variance is not zero
    factor: Floats  # Cholesky's, of XᵀX + diag(1/η) on those


def newton(gram: Floats, rhs: Floats, starts: Indices, penalty: float, coef: Floats) -> Floats:
    """Lower ½ βᵀGβ − bᵀβ + λ Σ ‖β_g‖ from `coef`, as far as rounding allows. The caller must check the result.

    Group g has the coefficients starts[g]:starts[g + 1].
    """
    firsts, group = starts[:-1], np.repeat(np.arange(len(starts) - 1), np.diff(starts))

    def ridge(variances: Floats) -> _Ridge:
        used = np.flatnonzero(variances[group])
        inverses, system, coef = 1 / variances[group[used]], gram[np.ix_(used, used)], np.zeros(len(rhs))
        system.flat[:: len(used) + 1] += np.maximum(inverses, 1e-14 * system.diagonal())
        factor = cholesky(system, lower=True)
        coef[used] = cho_solve((factor, True), rhs[used])
        correlation = rhs - gram @ coef
        correlation[used] = coef[used] * inverses  # the same, without the cancellation
        objective = (penalty**2 * variances.sum() - rhs @ coef) / 2
        gradient = (penalty**2 - np.add.reduceat(correlation**2, firsts)) / 2
        return _Ridge(variances, coef, correlation, objective, gradient, used, factor)

    def violation(point: _Ridge) -> float:
        return np.where(point.variances > 0, np.abs(point.gradient), -point.gradient).max() / penalty**2

    try:
        point = ridge(np.sqrt(np.add.reduceat(coef**2, firsts)) / penalty)
        for _ in range(100):
            if violation(point) < 1e-12:
                break
            target = _newton_target(gram, firsts, point)
            for length in 0.5 ** np.arange(20):
                trial = ridge((1 - length) * point.variances + length * target)
                # Near the optimum the objective's fall is lost in rounding, but the violation's is not.
                rise, rounding = trial.objective - point.objective, 1e-13 * abs(rhs @ point.coef)
                closer = violation(trial) < (1 - length / 2) * violation(point)
                if rise < -rounding or (closer and rise < 1000 * rounding):
                    break
            else:
                break
            point, coef = trial, trial.coef
    except (np.linalg.LinAlgError, RuntimeError):  # singular to working precision, or nnls ran out of steps
        pass
    return coef


def _newton_target(gram: Floats, firsts: Indices, point: _Ridge) -> Floats:
    """The variances ≥ 0 that minimise the objective's quadratic model."""
    from scipy.optimize import nnls  # slow to import, and seldom needed

    free = np.flatnonzero((point.variances > 0) | (point.gradient < 0))
    products = np.add.reduceat(gram * point.correlation, firsts, axis=1)[:, free]
    explained = solve_triangular(point.factor, products[point.used], lower=True)
    whole = np.add.reduceat(point.correlation[:, None] * products, firsts)[free]
    hessian = whole - explained.T @ explained + np.diag(1e-13 * whole.diagonal())
    scales = 1 / np.sqrt(np.abs(hessian.diagonal()))
    values, vectors = np.linalg.eigh(scales[:, None] * hessian * scales)
    roots = np.sqrt(np.maximum(np.abs(values), 1e-13))
    root = roots[:, None] * vectors.T
    goal = root @ (point.variances[free] / scales) - vectors.T @ (scales * point.gradient[free]) / roots
    target = np.zeros(len(firsts))
    target[free] = scales * nnls(root, goal, maxiter=30 * len(free))[0]
    return target
