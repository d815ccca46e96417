"""The path of a problem, and the rules that choose one fit on it."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from shrinkcli.core.columns import Floats, Indices
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import Fit, Problem

FOLDS = 10
_BOUNDARY_WIDTH = 1e-4
_TIE = 1e-8
_ROWS_AT_ONCE = 2048

FoldPath = Callable[[Indices, Floats], tuple[Design, list[Fit]]]


def fit_path(problem: Problem, most: int | None = None) -> list[Fit]:
    """Fit log-spaced alphas, from the first that selects nothing. With `most`, stop well past that size."""
    first, alphas = _grid(problem)
    # The size can fall again as alpha falls, though not by much.
    return [first, *problem.path(alphas[1:], problem.design.p if most is None else most + most // 4 + 5)]


def _grid(problem: Problem) -> tuple[Fit, Floats]:
    """The first fit of the path, and all its alphas."""
    first = _first_empty(problem)
    decades = 2 if problem.design.p >= problem.design.n else 4
    steps = np.arange(1, problem.path_length) / (problem.path_length - 1)
    return first, np.append(first.alpha, problem.path_top(first.alpha) * 10.0 ** (-decades * steps))


def by_bic(problem: Problem) -> Fit:
    n, p = problem.design.n, problem.design.p
    # Without this limit, the fit that interpolates would win on wide data.
    most = int(n / math.log(max(n, 3))) if problem.design.is_wide else p
    most, price = min(most, max(n - 2, 0)), math.log(n)

    def bic(fits: list[Fit]) -> Floats:
        return problem.deviances(fits) + price * np.array([fit.size for fit in fits])

    fits = fit_path(problem, most)
    allowed, last = [fit for fit in fits if fit.size <= most], fits[-1]
    best = allowed[_first_best(bic(allowed), _TIE * n)]
    # With little noise, or effects of very different sizes, the best alpha lies beyond the path's end.
    for beyond in range(_steps_beyond_path(problem.design)):
        gain = -np.diff(bic([best, last]))[0] if last.size <= most else -math.inf
        if gain > price:
            best = last
        elif gain < -price * (1 + _TIE) or (beyond and last.size == p):
            break
        try:
            last = problem.solve(last.alpha / math.sqrt(10))
        except ConvergenceError:  # nearly dependent columns have entered; `best` is a converged fit
            break
    return best


def _steps_beyond_path(design: Design) -> int:
    """Half decades: four decades, and as many more as the penalty's weights span."""
    return 9 + round(2 * float(np.ptp(np.log10(design.weights[1:])))) if design.p else 0


def by_size(problem: Problem, most: int) -> Fit:
    """The smallest alpha on the path with at most `most` variables, to within 0.01 % of the boundary."""
    fits = fit_path(problem, most)
    last = max(k for k, fit in enumerate(fits) if fit.size <= most)
    if last == len(fits) - 1:
        return fits[last]
    return _bisect(problem, fits[last], fits[last + 1].alpha, most, _BOUNDARY_WIDTH)


def by_cross_validation(
    problem: Problem,
    fold_path: FoldPath,
    error: Callable[[Floats], Floats],
    seed: int,
) -> Fit:
    """`fold_path` fits the alphas to some rows; `error` scores held-out residuals, one alpha to a row."""
    n = problem.design.n
    if n < 2:
        raise ValueError("cross-validation needs at least 2 rows, but there is 1 sample")
    first, alphas = _grid(problem)
    scores, pooled = np.zeros(len(alphas)), np.empty((len(alphas), 0))
    for residuals in _held_out_residuals(fold_path, alphas, np.random.default_rng(seed).permutation(n) % FOLDS):
        # A trimmed error needs many rows at once: a small fold can hold more than its share of outliers.
        if pooled.shape[1] >= _ROWS_AT_ONCE // 2:
            scores += pooled.shape[1] * error(pooled)
            pooled = residuals
        else:
            pooled = np.hstack([pooled, residuals])
    scores += pooled.shape[1] * error(pooled)
    best = _first_best(scores, 1e-10 * np.ptp(scores) + 1e-14 * scores.min())
    # On all rows, the costly end of the path beyond the choice is not needed.
    return problem.path(alphas[1 : best + 1], problem.design.p)[-1] if best else first


def _held_out_residuals(fold_path: FoldPath, alphas: Floats, fold_of_row: Indices) -> Iterator[Floats]:
    """Yield blocks of alphas × rows, each small enough for the cache."""
    for fold in range(min(FOLDS, len(fold_of_row))):
        held_out, fits = fold_path(np.flatnonzero(fold_of_row != fold), alphas)
        coefs, blocks = np.array([fit.coef for fit in fits]), math.ceil(held_out.n / _ROWS_AT_ONCE)
        for first in range(blocks):
            residuals = coefs @ np.ascontiguousarray(held_out.columns[:, first::blocks])
            yield np.subtract(held_out.y[first::blocks], residuals, out=residuals)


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
    if problem.entry_is_exact or problem.design.p == 0:
        return empty
    first = empty
    for alpha in (guess * 0.92 / 2.0**halvings for halvings in range(14)):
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
