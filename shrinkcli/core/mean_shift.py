"""Least squares on a support, in which any row may be set aside as an outlier at a price.

The fit minimises ln(Σ wᵢrᵢ²/n) over the inliers, plus Σ wᵢ·priceᵢ/n over the outliers. Times n, that is the deviance of
the mean-shift model, which gives each outlier a parameter of its own. How far out an outlier lies does not matter. With
infinite prices it is plain least squares.

For a fit with k parameters, the prices are multiplied by n/(n − k). Otherwise a large model could pass through most
rows of a small table and call the rest outliers.
"""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.compiler.jit import inlined, kernel, lean, lean_kernel
from shrinkcli.core.gram import Gram, extend, reweight
from shrinkcli.core.smallest import mark_smallest
from shrinkcli.core.vectors import inner, set_products, subtract_rows

_DEPENDENT = 1e-11  # the share of a column's sum of squares that the columns before it leave unexplained
_CANCELLED = 1e-7  # a sum of squares that falls this far has lost too many digits
_NEGLIGIBLE = 0.01  # a fall in deviance that is not worth another step


class MeanShift(NamedTuple):
    y: Floats
    row_weights: Floats
    prices: Floats  # for each row; all are finite, or none is
    fewest: int  # rows that stay in
    floor: float  # of the variance
    inlier_weights: Floats  # the row weights of the last support's fit, with 0 for an outlier; all 0 before the first


class _Fit(NamedTuple):
    """Least squares on one support. It keeps what the next support or set of inliers can use again."""

    gram: Gram
    sizes: Indices  # [the support's columns, the rows of `factor` that are valid]
    order: Indices  # those columns, as positions among the Gram matrix's members
    chosen: Indices  # and as columns of the table
    values: Floats  # their coefficients
    factor: Floats
    rhs: Floats  # XᵀWy of the members
    total: Floats  # [yᵀWy], or −1 until it and `rhs` are computed
    is_placed: Indices  # this and the rest are scratch
    step: Floats
    weighted: Floats
    losses: Floats
    trial_weights: Floats
    scaled_prices: Floats


def refit_supports(
    problem: MeanShift, gram: Gram, is_filled: bool, starts: Floats, supports: np.ndarray
) -> tuple[Floats, Floats]:
    """For each row of `supports`, return a row of coefficients, and a row of the objective, Σ wᵢrᵢ² and Σ wᵢ.

    The sums are over the inliers. The supports' columns are all members of `gram`, whose matrix is computed here unless
    it `is_filled`. Each search for outliers runs from its row of `starts`, and also from the last support's inliers.
    """
    size, coefs, summaries = len(gram.members), np.zeros(starts.shape), np.full((len(starts), 3), np.inf)
    (order, chosen, is_placed), (values, rhs, step) = np.empty((3, size), np.intp), np.empty((3, size))
    fit = _Fit(
        gram, np.zeros(2, np.intp), order, chosen, values, np.empty((size, size)), rhs, np.array([-1.0]), is_placed,
        step, *np.empty((4, len(problem.y))),
    )  # fmt: skip
    _refit_supports(problem, fit, is_filled, starts, supports, coefs, summaries)
    return coefs, summaries


@lean_kernel
def _refit_supports(
    problem: MeanShift,
    fit: _Fit,
    is_filled: bool,
    starts: Floats,
    supports: np.ndarray,
    coefs: Floats,
    summaries: Floats,
) -> None:
    n, trial, last = len(problem.y), fit.trial_weights, problem.inlier_weights
    if not is_filled:
        extend(fit.gram, 0, len(fit.order))
    for s in range(len(starts)):
        count, coef, summary = _arrange(fit, supports[s]), coefs[s], summaries[s]
        if problem.prices[0] == np.inf:
            squares = _least_squares(fit, problem.y, problem.row_weights)
            _record(fit, np.log(max(squares / n, problem.floor)), squares, problem.row_weights, coef, summary)
            continue
        fewest = min(n, max(problem.fewest, (n + count + 1) // 2))
        for i in range(n):
            fit.scaled_prices[i], trial[i] = problem.prices[i] * n / max(n - count, 1), last[i]
        if inner(last, last, n) > 0:
            _alternate(problem, fit, fewest, coef, summary)
        for a in range(count):
            fit.values[a] = starts[s, fit.chosen[a]]
        _choose_inliers(problem, fit, fewest)
        if summary[0] == np.inf or not _are_equal(trial, last):
            _alternate(problem, fit, fewest, coef, summary)


@lean
def _alternate(problem: MeanShift, fit: _Fit, fewest: int, coef: Floats, summary: Floats) -> None:
    """From `trial_weights`, fit the inliers and choose them anew until they settle. Record any fit that is the best."""
    n, trial, objective = len(problem.y), fit.trial_weights, np.inf
    while True:
        _least_squares(fit, problem.y, trial)
        previous, objective = objective, _choose_inliers(problem, fit, fewest)
        if objective < summary[0] - 1e-9:
            _record(fit, objective, inner(trial, fit.losses, n), trial, coef, summary)
            for i in range(n):
                problem.inlier_weights[i] = trial[i]
        if _are_equal(trial, fit.gram.row_weights) or not n * (previous - objective) > _NEGLIGIBLE:
            return


@lean
def _choose_inliers(problem: MeanShift, fit: _Fit, fewest: int) -> float:
    """Put r² in `losses` and the inliers' weights in `trial_weights`. Return the objective."""
    losses = fit.losses
    _residuals(fit, problem.y, losses)
    for i in range(len(losses)):
        losses[i] *= losses[i]
    return _set_aside(losses, problem.row_weights, fewest, fit.scaled_prices, problem.floor, fit.trial_weights)


@lean
def _record(fit: _Fit, objective: float, squares: float, weights: Floats, coef: Floats, summary: Floats) -> None:
    inliers = 0.0
    for i in range(len(weights)):
        inliers += weights[i]
    summary[0], summary[1], summary[2] = objective, squares, inliers
    for a in range(fit.sizes[0]):
        coef[fit.chosen[a]] = fit.values[a]


@kernel
def set_aside(losses: Floats, row_weights: Floats, fewest: int, price: float, floor: float) -> tuple[float, Floats]:
    """The objective above for any losses in place of r², and the row weights with 0 for an outlier."""
    kept = np.empty(len(losses))
    return _set_aside(losses, row_weights, fewest, np.full(len(losses), price), floor, kept), kept


@lean
def _set_aside(losses: Floats, row_weights: Floats, fewest: int, prices: Floats, floor: float, kept: Floats) -> float:
    """Put the inliers' weights in `kept`, and return the objective.

    At a minimum, the outliers are the rows whose loss exceeds their price times the mean. That is iterated from a
    mean near the median, which outliers cannot mask, and from an infinite one.
    """
    n, edge = len(losses), 0.0
    mark_smallest(losses, n, fewest, kept)
    for i in range(n):
        edge = max(edge, kept[i] * losses[i] * (1 + 1e-9))
    best, best_mean = np.inf, np.inf
    for first in (max(edge, floor), np.inf):
        last, mean = -1.0, first
        for _ in range(n + 1):
            inside = outside = 0.0
            for i in range(n):
                is_inlier = losses[i] <= max(edge, prices[i] * mean)
                inside += row_weights[i] * losses[i] * is_inlier
                outside += row_weights[i] * prices[i] * (not is_inlier)
            new_mean = max(inside / n, floor)
            objective = np.log(new_mean) + outside / n
            if objective < best:
                best, best_mean = objective, mean
            if outside == last:
                break
            last, mean = outside, new_mean * (1 + 1e-9)
    for i in range(n):
        kept[i] = row_weights[i] * (losses[i] <= max(edge, prices[i] * best_mean))
    return best


@inlined
def _arrange(fit: _Fit, support: np.ndarray) -> int:
    """List a support's members after those that it shares with the last, so that their Cholesky factor still serves."""
    members, order, count = fit.gram.members, fit.order, 0
    for a in range(len(members)):
        fit.is_placed[a] = 0
    for a in range(fit.sizes[0]):
        if support[members[order[a]]]:
            order[count], fit.is_placed[order[a]] = order[a], 1
            count += 1
        else:
            fit.sizes[1] = min(fit.sizes[1], a)
    for a in range(len(members)):
        if support[members[a]] and not fit.is_placed[a]:
            order[count] = a
            count += 1
    for a in range(count):
        fit.chosen[a] = members[order[a]]
    fit.sizes[0] = count
    return count


@lean
def _least_squares(fit: _Fit, y: Floats, weights: Floats) -> float:
    """Put the coefficients in `values`, and return Σ wᵢrᵢ²."""
    gram, count = fit.gram, fit.sizes[0]
    if reweight(gram, len(gram.members), weights) or fit.total[0] < 0:
        fit.total[0], fit.sizes[1] = _products(gram.columns, gram.members, weights, y, fit.weighted, fit.rhs), 0
    _factorise(gram.matrix, fit.order, fit.sizes[1], count, fit.factor)
    fit.sizes[1] = count
    for a in range(count):
        fit.values[a] = fit.rhs[fit.order[a]]
    squares = fit.total[0] - _substitute(fit.factor, count, fit.values)
    if squares < _CANCELLED * fit.total[0]:  # a step of iterative refinement restores the digits of a nearly exact fit
        _residuals(fit, y, fit.losses)
        squares = _products(gram.columns, fit.chosen[:count], weights, fit.losses, fit.weighted, fit.step)
        squares = max(squares - _substitute(fit.factor, count, fit.step), 0.0)
        for a in range(count):
            fit.values[a] += fit.step[a]
    return squares


@lean
def _products(columns: Floats, chosen: Indices, weights: Floats, vector: Floats, scratch: Floats, out: Floats) -> float:
    """Put XᵀWv of the chosen columns in `out`, and return vᵀWv."""
    for i in range(len(vector)):
        scratch[i] = weights[i] * vector[i]
    set_products(columns, chosen, len(chosen), scratch, out)
    return inner(scratch, vector, len(vector))


@lean
def _residuals(fit: _Fit, y: Floats, out: Floats) -> None:
    for i in range(len(y)):
        out[i] = y[i]
    subtract_rows(fit.gram.columns, fit.chosen, fit.values, fit.sizes[0], out)


@lean
def _factorise(matrix: Floats, order: Indices, first: int, count: int, factor: Floats) -> None:
    """Extend a Cholesky factor whose diagonal is stored inverted. A dependent column gets 0 there, and drops out."""
    for a in range(first, count):
        row = factor[a]
        for b in range(a):
            row[b] = (matrix[order[a], order[b]] - inner(row, factor[b], b)) * factor[b, b]
        whole = matrix[order[a], order[a]]
        left = whole - inner(row, row, a)
        row[a] = 1 / np.sqrt(left) if left > _DEPENDENT * whole else 0.0


@lean
def _substitute(factor: Floats, count: int, values: Floats) -> float:
    """Solve the normal equations in place. Return the sum of squares that the solution explains."""
    for a in range(count):
        values[a] = (values[a] - inner(factor[a], values, a)) * factor[a, a]
    explained = inner(values, values, count)
    for a in range(count - 1, -1, -1):
        values[a] = value = values[a] * factor[a, a]
        for b in range(a):
            values[b] -= value * factor[a, b]
    return explained


@lean
def _are_equal(left: Floats, right: Floats) -> bool:
    differences = 0
    for i in range(len(left)):
        differences += left[i] != right[i]
    return differences == 0
