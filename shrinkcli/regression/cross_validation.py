"""Choosing alpha by the error on held-out rows."""

import math
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.regression.criteria import Criterion, Tuned
from shrinkcli.regression.design import Design
from shrinkcli.regression.path import Grid, first_best
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.scoring import Scoring

FOLDS = 10
_ROWS_AT_ONCE = 2048

Split = tuple[Indices, Indices]  # the rows to fit, and the rows to score
# Solves the alphas on some rows. It also returns the design of all rows, with the columns that the solutions use.
FoldPath = Callable[[Indices, Floats], tuple[Design, list[Solution]]]


def make_splits(cv: Any, X: Floats, y: Floats, groups: Any, weights: Floats | None, seed: int | None) -> list[Split]:
    """The splits that `cv` names, as positions among the rows whose weight is not 0."""
    used = np.ones(len(y), bool) if weights is None else weights > 0
    n = int(used.sum())
    if n < 2:
        raise ValueError("cross-validation needs at least 2 rows, but there is 1 sample")
    if cv is None or isinstance(cv, Integral):
        folds = FOLDS if cv is None else int(cv)
        if folds < 2:
            raise ValueError(f"cv must be at least 2 folds, not {cv}")
        if groups is not None:
            raise ValueError("groups needs a splitter that uses them, such as cv=GroupKFold()")
        fold_of_row = np.random.default_rng(seed).permutation(n) % folds
        return [(np.flatnonzero(fold_of_row != k), np.flatnonzero(fold_of_row == k)) for k in range(min(folds, n))]

    rows, position = np.arange(len(y)), np.cumsum(used) - 1
    given = list(cv.split(X, y, groups)) if hasattr(cv, "get_n_splits") else cv
    try:
        pairs = [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in given]
    except (TypeError, IndexError, ValueError) as error:
        raise ValueError(f"cv must be a number of folds, a splitter or a list of (train, test) rows: {error}") from None
    splits = [(position[train[used[train]]], position[test[used[test]]]) for train, test in pairs]
    splits = [(train, test) for train, test in splits if len(train) and len(test)]
    if not splits:
        raise ValueError("cv has no split with rows both to fit and to score; a generator of splits serves only once")
    return splits


def by_cross_validation(problem: Problem, scoring: Scoring, splits: list[Split], fold_path: FoldPath) -> Tuned:
    grid = Grid(problem)
    alphas = np.append(grid.first.alpha, grid.alphas(1, grid.length))
    errors, total, sizes = np.zeros(len(alphas)), 0.0, np.zeros(len(alphas))
    pool: list[tuple[Floats, Floats]] = []  # the losses and weights of held-out rows that are not yet in `errors`

    def score_pool() -> None:
        nonlocal errors, total
        losses, weights = (np.hstack(parts) for parts in zip(*pool, strict=True)) if len(pool) > 1 else pool[0]
        errors, total = errors + weights.sum() * scoring.error(losses, weights), total + weights.sum()
        pool.clear()

    for train, test in splits:
        design, solutions = fold_path(train, alphas)
        coefs = np.array([solution.coef for solution in solutions])
        sizes += np.count_nonzero(coefs[:, 1:], axis=1)
        for rows in _blocks(test):
            # A trimmed error needs many rows at once: a small fold can hold more than its share of outliers.
            if sum(len(weights) for _, weights in pool) >= _ROWS_AT_ONCE // 2:
                score_pool()
            fitted = coefs @ design.columns.take(rows, axis=1)
            pool.append((scoring.row_losses(design, design.y[rows], fitted, solutions), design.row_weights[rows]))
    score_pool()
    best = first_best(errors, 1e-10 * (errors[0] - errors.min()) + 1e-14 * errors.min())
    # On all rows, the costly end of the path beyond the choice is not needed.
    solution = problem.path(alphas[1 : best + 1], problem.design.p)[-1] if best else grid.first
    return Tuned(solution, Criterion("cv", alphas, errors / total, (sizes / len(splits)).round().astype(np.intp)))


def _blocks(rows: Indices) -> Iterator[Indices]:
    """Interleaved parts, each small enough for the cache."""
    count = math.ceil(len(rows) / _ROWS_AT_ONCE)
    return (rows[first::count] for first in range(count))
