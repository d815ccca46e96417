"""The search for sparse least trimmed squares: minimise (1/2h) Σ of the h smallest r² + alpha·Σ vⱼ|βⱼ|.

A concentration step fits the lasso to the h rows with the smallest residuals. It never raises the objective.
"""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.compiler.jit import inlined, lean, lean_kernel
from shrinkcli.core.smallest import mark_smallest
from shrinkcli.core.vectors import subtract_rows
from shrinkcli.core.working_set import WorkingSet, forget, new_working_set, set_problem, solve

SEED_ROWS = 3
_FIRST_STEPS = 2
_TIE = 1e-10


class Trimming(NamedTuple):
    work: WorkingSet
    y: Floats
    kept: int  # h
    tie_break: Floats  # added to |r|: a little breaks ties, and infinity bars a row
    inlier_mask: Floats  # 1 or 0; this and the rest are scratch
    residual: Floats
    distances: Floats
    seed_targets: Floats
    coef: Floats
    support: Indices
    support_coef: Floats


def new_trimming(columns: Floats, weights: Floats, y: Floats, kept: int, tie_break: Floats) -> Trimming:
    p, n = columns.shape
    work = new_working_set(columns, weights, complete=p < min(24, kept))
    by_row, by_column = np.empty((3, n)), (np.empty(p), np.empty(p, np.intp), np.empty(p))
    return Trimming(work, y, kept, tie_break, by_row[0], by_row[1], by_row[2], np.empty(SEED_ROWS), *by_column)


def new_seeding(weights: Floats) -> WorkingSet:
    """The working set into which `search` copies each seed's rows."""
    # Many columns are alike on so few rows; unequal penalties keep rounding from choosing among them.
    uneven = weights * np.linspace(1, 1.001, len(weights))
    return new_working_set(np.zeros((len(weights), SEED_ROWS)), uneven)


@lean_kernel
def search(task: Trimming, seeding: WorkingSet, alpha: float, seeds: Indices, pool: Floats, objectives: Floats) -> bool:
    """Take each row of `pool` to a local minimum. Return False if the lasso solver failed.

    Leading rows whose objective is infinite are first filled with the most promising starts. A start is the
    lasso on the few rows of the data that one row of `seeds` names, followed by two steps.
    """
    fresh = 0
    while fresh < len(pool) and objectives[fresh] == np.inf:
        fresh += 1
    for start in range(len(seeds)):
        if not _fit_seed(task, seeding, seeds[start], alpha):
            return False
        objective = _concentrate(task, alpha, False, task.coef)
        if np.isnan(objective):
            return False
        _keep_if_good(task.coef, objective, pool, objectives, fresh)
    for slot in range(len(pool)):
        if objectives[slot] < np.inf:
            objectives[slot] = _concentrate(task, alpha, True, pool[slot])
            if np.isnan(objectives[slot]):
                return False
    return True


@inlined
def _fit_seed(task: Trimming, seeding: WorkingSet, rows: Indices, alpha: float) -> bool:
    columns, targets = task.work.gram.columns, task.seed_targets
    for c in range(len(rows)):
        targets[c] = task.y[rows[c]]
        for j in range(len(columns)):
            seeding.gram.columns[j, c] = columns[j, rows[c]]
    forget(seeding)
    return solve(seeding, targets, len(rows) * alpha, False, task.coef)


@lean
def _concentrate(task: Trimming, alpha: float, finish: bool, coef: Floats) -> float:
    """Take two rough steps, or to `finish` exact ones while they help. Return the objective, or NaN."""
    work, inlier_mask, targets = task.work, task.inlier_mask, task.residual
    objective = np.inf
    for step in range(1000 + len(inlier_mask)):
        previous, objective = objective, _trim(task, alpha, coef)
        changed = 0
        for i in range(len(inlier_mask)):
            changed += inlier_mask[i] != work.gram.row_weights[i]
            targets[i] = inlier_mask[i] * task.y[i]
        stalled = step > 1 and objective >= previous * (1 - _TIE)
        if stalled or (step > 0 and changed == 0) or (step == _FIRST_STEPS and not finish):
            return objective
        set_problem(work, inlier_mask, targets)
        if not solve(work, targets, task.kept * alpha, finish, coef):
            break
    return np.nan


@inlined
def _trim(task: Trimming, alpha: float, coef: Floats) -> float:
    """Mark the rows with the smallest residuals. Return the objective."""
    residual, distances, inlier_mask = task.residual, task.distances, task.inlier_mask
    n, count, norm = len(residual), 0, 0.0
    for j in range(len(coef)):
        if coef[j] != 0:
            task.support[count], task.support_coef[count] = j, coef[j]
            norm += task.work.weights[j] * abs(coef[j])
            count += 1
    for i in range(n):
        residual[i] = task.y[i]
    subtract_rows(task.work.gram.columns, task.support, task.support_coef, count, residual)
    for i in range(n):
        distances[i] = abs(residual[i]) + task.tie_break[i]
    mark_smallest(distances, n, task.kept, inlier_mask)
    squares = 0.0
    for i in range(n):
        squares += (inlier_mask[i] * residual[i]) ** 2
    return squares / (2 * task.kept) + alpha * norm


@inlined
def _keep_if_good(coef: Floats, objective: float, pool: Floats, objectives: Floats, fresh: int) -> None:
    """Put a start in the place of the worst, unless it is no better or is already there."""
    worst = 0
    for slot in range(fresh):
        if abs(objectives[slot] - objective) <= _TIE * objective:
            return
        if objectives[slot] > objectives[worst]:
            worst = slot
    if objective < objectives[worst]:
        objectives[worst] = objective
        for j in range(len(coef)):
            pool[worst, j] = coef[j]
