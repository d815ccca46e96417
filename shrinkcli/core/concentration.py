"""The search for sparse least trimmed squares: minimise (1/2h) Σ of the h smallest r² + alpha·Σ vⱼ|βⱼ|.

A concentration step fits the lasso to the h rows with the smallest residuals, which never raises the objective.
"""

import numpy as np

from shrinkcli.core.columns import Floats, Indices, subtract_columns
from shrinkcli.core.jit import kernel
from shrinkcli.core.lean import lean
from shrinkcli.core.smallest import mark_smallest
from shrinkcli.core.working_set import WorkingSet, set_problem, solve

_FIRST_STEPS = 2
_TIE = 1e-10


@kernel
def search(
    work: WorkingSet,
    seed_work: WorkingSet,
    y: Floats,
    tilt: Floats,
    kept: int,
    alpha: float,
    seeds: Indices,
    pool: Floats,
    fresh: int,
    objectives: Floats,
) -> bool:
    """Replace the first `fresh` rows of `pool` by the most promising starts, then take each row to a local minimum.

    A start is the lasso on one row of `seeds`, a few row numbers, followed by two steps. `tilt` is added to |r| to
    break ties. Return False if the lasso solver failed.
    """
    n, p = len(y), pool.shape[1]
    marks, scratch, chosen, coef = np.empty(n), np.empty(max(n, p) * 2), np.empty(p, np.intp), np.empty(p)
    for slot in range(fresh):
        objectives[slot] = np.inf
    for start in range(len(seeds)):
        for i in range(n):
            marks[i] = 0.0
        for i in seeds[start]:
            marks[i] = 1.0
        if not _fit_marked(seed_work, y, marks, seeds.shape[1] * alpha, scratch, coef):
            return False
        objective = _concentrate(
            work, y, tilt, kept, alpha, np.int64(_FIRST_STEPS), coef, marks, scratch, chosen
        )
        if np.isnan(objective):
            return False
        _keep_if_good(coef, objective, pool, objectives, fresh)
    for slot in range(len(pool)):
        if objectives[slot] < np.inf:
            objectives[slot] = _concentrate(
                work, y, tilt, kept, alpha, 1000 + n, pool[slot], marks, scratch, chosen
            )
            if np.isnan(objectives[slot]):
                return False
    return True


@lean
def _concentrate(
    work: WorkingSet,
    y: Floats,
    tilt: Floats,
    kept: int,
    alpha: float,
    steps: int,
    coef: Floats,
    marks: Floats,
    scratch: Floats,
    chosen: Indices,
) -> float:
    """Take steps from `coef` until they stop helping. Return the objective, or NaN if the lasso solver failed."""
    objective = np.inf
    for step in range(steps + 1):
        previous, objective = objective, _trim(work, y, tilt, kept, alpha, coef, marks, scratch, chosen)
        changed = 0
        for i in range(len(y)):
            changed += marks[i] != work.gram.row_weights[i]
        if step == steps or (step > 0 and changed == 0) or (step > 1 and objective >= previous * (1 - _TIE)):
            break
        if not _fit_marked(work, y, marks, kept * alpha, scratch, coef):
            return np.nan
    return objective


@lean
def _trim(
    work: WorkingSet,
    y: Floats,
    tilt: Floats,
    kept: int,
    alpha: float,
    coef: Floats,
    marks: Floats,
    scratch: Floats,
    chosen: Indices,
) -> float:
    """Mark the rows with the smallest residuals. Return the objective."""
    n, count, norm = len(y), 0, 0.0
    residual, keys = scratch[:n], scratch[n:]
    for j in range(len(coef)):
        if coef[j] != 0:
            chosen[count], keys[count] = j, coef[j]
            norm += work.weights[j] * abs(coef[j])
            count += 1
    for i in range(n):
        residual[i] = y[i]
    subtract_columns(work.gram.columns, chosen, keys, count, residual)
    for i in range(n):
        keys[i] = abs(residual[i]) + tilt[i]
    mark_smallest(keys, n, kept, marks)
    squares = 0.0
    for i in range(n):
        squares += (marks[i] * residual[i]) ** 2
    return squares / (2 * kept) + alpha * norm


@lean
def _fit_marked(
    work: WorkingSet, y: Floats, marks: Floats, penalty: float, scratch: Floats, coef: Floats
) -> bool:
    targets = scratch[: len(y)]
    for i in range(len(y)):
        targets[i] = marks[i] * y[i]
    set_problem(work, marks, targets)
    return solve(work, targets, penalty, coef)


@lean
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
