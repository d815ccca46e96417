"""The path of a problem, and the rules that choose one fit on it."""

import math
from collections.abc import Callable

import numpy as np

from shrinkcli.core.columns import Floats, Indices
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Fit, Problem

FOLDS = 10
_BOUNDARY_WIDTH = 1e-4
_TIE = 1e-8
_ROWS_AT_ONCE = 4096


def fit_path(problem: Problem, most: int | None = None) -> list[Fit]:
    """Fit log-spaced alphas, from the first that selects nothing. With `most`, stop well past that size."""
    design, first = problem.design, _first_empty(problem)
    decades = 2 if design.p >= design.n else 4
    alphas = first.alpha * 10.0 ** (np.arange(1, problem.path_length) * (-decades / (problem.path_length - 1)))
    # The size can fall again as alpha falls, though not by much.
    return [first, *problem.path(alphas, design.p if most is None else most + most // 4 + 5)]


def by_bic(problem: Problem) -> Fit:
    n, p = problem.design.n, problem.design.p
    # Without this limit, the fit that interpolates would win on wide data.
    most = int(n / math.log(max(n, 3))) if n <= 2 * p else p
    most = min(most, max(n - 2, 0))
    fits = [fit for fit in fit_path(problem, most) if fit.size <= most]
    scores = np.array([fit.deviance + fit.size * math.log(n) for fit in fits])
    return fits[_first_best(scores, _TIE * n)]


def by_size(problem: Problem, most: int) -> Fit:
    """The smallest alpha on the path with at most `most` variables, to within 0.01 % of the boundary."""
    fits = fit_path(problem, most)
    last = max(k for k, fit in enumerate(fits) if fit.size <= most)
    if last == len(fits) - 1:
        return fits[last]
    return _bisect(problem, fits[last], fits[last + 1].alpha, most, _BOUNDARY_WIDTH)


def by_cross_validation(
    problem: Problem,
    fold_path: Callable[[Indices, Floats], tuple[Design, list[Fit]]],
    error: Callable[[Floats], Floats],
    seed: int,
) -> Fit:
    """`fold_path` fits the alphas to some rows; `error` scores held-out residuals, one alpha to a row."""
    n = problem.design.n
    if n < 2:
        raise ValueError("cross-validation needs at least 2 rows, but there is 1 sample")
    fits = fit_path(problem)
    alphas = np.array([fit.alpha for fit in fits])
    fold_of_row = np.random.default_rng(seed).permutation(n) % FOLDS
    scores = np.zeros(len(fits))
    for fold in range(min(FOLDS, n)):
        held_out, fold_fits = fold_path(np.flatnonzero(fold_of_row != fold), alphas)
        coefs = np.array([fit.coef for fit in fold_fits])
        step = max(1, _ROWS_AT_ONCE * len(coefs) // held_out.n)
        for first in range(0, len(coefs), step):
            residuals = held_out.y - coefs[first : first + step] @ held_out.columns
            scores[first : first + step] += held_out.n * error(residuals)
    return fits[_first_best(scores, _TIE * scores.min())]


def _first_best(scores: Floats, tolerance: float) -> int:
    """Neighbouring alphas can share one fit; rounding must not choose among them."""
    return int(np.argmax(scores <= scores.min() + tolerance))


def _first_empty(problem: Problem) -> Fit:
    """Find, to within 10 %, the smallest alpha that selects nothing."""
    guess = problem.entry_alpha() or 1.0
    for doublings in range(200):
        empty = problem.solve(guess * 2.0**doublings)
        if empty.size == 0:
            break
    else:
        raise ConvergenceError("found no alpha that selects nothing")
    if doublings:
        return _bisect(problem, empty, empty.alpha / 2, 0, 0.1)
    first = empty
    for alpha in (guess * 0.92 / 2.0**halvings for halvings in range(14 if problem.design.p else 0)):
        fit = problem.solve(alpha)
        if fit.size:
            return _bisect(problem, empty, alpha, 0, 0.1)
        empty = fit
    return first


def _bisect(problem: Problem, within: Fit, beyond: float, most: int, width: float) -> Fit:
    """Narrow the gap between a fit with at most `most` variables and a smaller alpha that has more."""
    while within.alpha > beyond * (1 + width):
        fit = problem.solve(beyond * math.sqrt(within.alpha / beyond))
        if fit.size <= most:
            within = fit
        else:
            beyond = fit.alpha
    return within
