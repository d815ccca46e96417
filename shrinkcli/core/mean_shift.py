"""Least squares on a support, in which any row may be set aside as an outlier at a price.

The fit minimises ln(Σ wᵢrᵢ²/n) over the inliers, plus Σ wᵢ·priceᵢ/n over the outliers. Times n, that is the deviance of
the mean-shift model, which gives each outlier a parameter of its own. How far out an outlier lies does not matter. With
infinite prices it is plain least squares.

For a fit with k parameters, the prices are multiplied by n/(n − k). Otherwise a large model could pass through most
rows of a small table and call the rest outliers.
"""

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.gram import Gram, extend, reweight
from shrinkcli.core.jit import kernel, lean, subroutine
from shrinkcli.core.smallest import mark_smallest
from shrinkcli.core.vectors import add_products, inner, subtract_rows

_DEPENDENT = 1e-11  # the share of a column's sum of squares that the columns before it leave unexplained
_CANCELLED = 1e-7  # a sum of squares that falls this far has lost too many digits
_NEGLIGIBLE = 0.01  # a fall in deviance that is not worth another step


@kernel
def refit_supports(
    gram: Gram,
    is_filled: bool,
    y: Floats,
    row_weights: Floats,
    starts: Floats,
    supports: np.ndarray,
    fewest: int,
    prices: Floats,
    floor: float,
    inlier_weights: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """For each row of `supports`, return the coefficients, the objective, and the inliers' Σ wᵢrᵢ² and Σ wᵢ.

    The supports' columns are all members of `gram`, whose matrix is computed here unless it `is_filled`.

    Each search runs from its row of `starts`, and also from `inlier_weights`, unless those are all 0. They are the row
    weights of the last support's fit, with 0 for an outlier, and are updated. At least `fewest` rows stay in, and the
    variance counts as at least `floor`.
    """
    n, size, columns = len(y), len(gram.members), gram.columns
    coefs, objectives = np.zeros(starts.shape), np.empty(len(starts))
    inlier_squares, inlier_counts = np.empty(len(starts)), np.empty(len(starts))
    factor, order, placed = np.empty((size, size)), np.empty(size, np.intp), np.empty(size, np.bool_)
    chosen, values, rhs = np.empty(size, np.intp), np.empty(size), np.empty(size)
    trial, losses, targets, charged = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    if not is_filled:
        extend(gram, 0 * size, size)
    count = factored = 0 * size
    total, is_robust = -1.0, prices[0] < np.inf
    for s in range(len(starts)):
        count, factored = _arrange(gram.members, supports[s], order, count, factored, placed, chosen)
        least = min(n, max(fewest, (n + count + 1) // 2))
        objectives[s] = np.inf
        for i in range(n if is_robust else 0):
            charged[i] = prices[i] * n / max(n - count, 1)
        for attempt in range(2 if is_robust else 1):
            if attempt == 0:
                if is_robust and inner(inlier_weights, inlier_weights, n) == 0:
                    continue
                for i in range(n):
                    trial[i] = inlier_weights[i] if is_robust else row_weights[i]
            else:
                for a in range(count):
                    values[a] = starts[s, chosen[a]]
                _squared_residuals(columns, y, chosen, values, count, losses)
                _set_aside(losses, row_weights, least, charged, floor, trial)
                if objectives[s] < np.inf and _are_equal(trial, inlier_weights):
                    break
            objective = np.inf
            while True:
                if reweight(gram, size, trial) or total < 0:
                    for i in range(n):
                        targets[i] = trial[i] * y[i]
                    for a in range(size):
                        rhs[a] = 0.0
                    add_products(columns, gram.members, size, np.intp(0), targets, rhs)
                    total, factored = inner(targets, y, n), 0 * size
                _factorise(gram.matrix, order, factored, count, factor)
                factored, previous = count, objective
                for a in range(count):
                    values[a] = rhs[order[a]]
                squares = total - _substitute(factor, count, values)
                if squares < _CANCELLED * total:
                    _refine(columns, y, trial, chosen, count, factor, values, losses)
                if is_robust or squares < _CANCELLED * total:
                    _squared_residuals(columns, y, chosen, values, count, losses)
                    if is_robust:
                        objective = _set_aside(losses, row_weights, least, charged, floor, trial)
                    squares = inner(trial, losses, n)
                if not is_robust:
                    objective = np.log(max(squares / n, floor))
                if objective < objectives[s] - 1e-9:
                    objectives[s], inlier_squares[s] = objective, squares
                    for a in range(count):
                        coefs[s, chosen[a]] = values[a]
                    inliers = 0.0
                    for i in range(n):
                        inlier_weights[i] = trial[i]
                        inliers += trial[i]
                    inlier_counts[s] = inliers
                if _are_equal(trial, gram.row_weights) or not n * (previous - objective) > _NEGLIGIBLE:
                    break
    return coefs, objectives, inlier_squares, inlier_counts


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


@lean
def _arrange(
    members: Indices,
    support: np.ndarray,
    order: Indices,
    count: int,
    factored: int,
    placed: np.ndarray,
    chosen: Indices,
) -> tuple[int, int]:
    """List a support's members after those that it shares with the last, so that their Cholesky factor still serves.

    Return their number, and how many rows of the factor are valid.
    """
    for a in range(len(members)):
        placed[a] = False
    size = 0
    for a in range(count):
        if support[members[order[a]]]:
            order[size], placed[order[a]] = order[a], True
            size += 1
        else:
            factored = min(factored, a)
    for a in range(len(members)):
        if support[members[a]] and not placed[a]:
            order[size] = a
            size += 1
    for a in range(size):
        chosen[a] = members[order[a]]
    return size, factored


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


@subroutine
def _refine(
    columns: Floats,
    y: Floats,
    weights: Floats,
    chosen: Indices,
    count: int,
    factor: Floats,
    values: Floats,
    work: Floats,
) -> None:
    """One step of iterative refinement, which restores the digits of a nearly exact fit."""
    for i in range(len(y)):
        work[i] = y[i]
    subtract_rows(columns, chosen, values, count, work)
    for i in range(len(y)):
        work[i] *= weights[i]
    step = np.zeros(count)
    add_products(columns, chosen, count, np.intp(0), work, step)
    _substitute(factor, count, step)
    for a in range(count):
        values[a] += step[a]


@lean
def _squared_residuals(columns: Floats, y: Floats, chosen: Indices, values: Floats, count: int, out: Floats) -> None:
    for i in range(len(y)):
        out[i] = y[i]
    subtract_rows(columns, chosen, values, count, out)
    for i in range(len(y)):
        out[i] *= out[i]


@lean
def _are_equal(left: Floats, right: Floats) -> bool:
    differences = 0
    for i in range(len(left)):
        differences += left[i] != right[i]
    return differences == 0
