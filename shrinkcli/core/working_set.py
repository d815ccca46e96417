"""The lasso with row weights, from the data: minimise ½ βᵀXᵀWXβ − tᵀXβ + penalty·Σ vⱼ|βⱼ|.

With targets t = Wy that is ½ Σ Wᵢ(yᵢ − xᵢᵀβ)² plus the penalty. The Gram solver sees only a working set of
columns, which grows until no other column breaks the optimality conditions, so wide data needs no p × p matrix.
"""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.compiler.jit import lean, lean_kernel
from shrinkcli.core.gram import Gram, complete_gram, extend, move_member, new_gram, reweight
from shrinkcli.core.lasso import LassoState, new_state, restart, solve_penalised
from shrinkcli.core.smallest import mark_smallest
from shrinkcli.core.vectors import inner, set_products, subtract_rows

_BATCH = 12  # the most columns that join at once, unless more than that are already nonzero
_NEARLY = 0.9  # columns this close to violating join too, which saves a pass at the next alphas of a path


class WorkingSet(NamedTuple):
    gram: Gram
    state: LassoState
    size: Indices  # [the number of members]
    rhs: Floats
    weights: Floats  # v, by column
    norms: Floats
    bounds: Floats  # on |xⱼᵀ·score| at the last score; −1 for a member
    score: Floats  # t − WXβ
    fresh_score: Floats  # this and the rest are scratch
    correlations: Floats  # xⱼᵀ·score, by position in `candidates`
    ranks: Floats  # vⱼ/|xⱼᵀ·score|, likewise: the smallest join first
    is_admitted: Floats
    candidates: Indices


def new_working_set(columns: Floats, weights: Floats, complete: bool = False) -> WorkingSet:
    """Start with no member, or if `complete` with every column: that is faster when most will be needed."""
    p, n = columns.shape
    capacity = p if complete else min(p, n + n // 4 + 2 * _BATCH)
    gram, state = complete_gram(columns) if complete else new_gram(columns, capacity), new_state(capacity)
    if complete:
        state.weights[:p] = weights
    norms = np.sqrt(gram.peaks if complete else np.vecdot(columns, columns))
    return WorkingSet(
        gram, state, np.array([p if complete else 0]), np.zeros(len(state.coef)), weights, norms,
        np.full(p, -1.0 if complete else 0.0), np.zeros(n), np.empty(n), np.empty(p), np.empty(p),
        np.empty(p), np.empty(p, np.intp),
    )  # fmt: skip


@lean_kernel
def solve_path(
    work: WorkingSet,
    row_weights: Floats,
    targets: Floats,
    penalties: Floats,
    most: int,
    coefs: Floats,
    explained: Floats,
    norms: Floats,
) -> int:
    """Fill a row of `coefs` for each penalty, up to the first with more than `most` nonzeros.

    `explained` gets 2tᵀXβ − βᵀXᵀWXβ, the fall in the sum of squares, and `norms` Σ vⱼ|βⱼ|. Return the rows
    filled, or −1 on failure.
    """
    set_problem(work, row_weights, targets)
    for k in range(len(penalties)):
        if not solve(work, targets, penalties[k], True, coefs[k]):
            return -1
        state, size = work.state, work.size[0]
        explained[k] = inner(state.coef, work.rhs, size) + inner(state.coef, state.gradient, size)
        norms[k] = inner(state.signs, state.values, state.active_count[0])
        if state.active_count[0] > most:
            return k + 1
    return len(penalties)


@lean
def set_problem(work: WorkingSet, row_weights: Floats, targets: Floats) -> None:
    """Change W and t. The next solve starts from the last one's answer."""
    gram, size = work.gram, work.size[0]
    crowded = 2 * work.state.active_count[0] + _BATCH < size < len(work.weights)
    if crowded:
        size = _prune(work)
    if reweight(gram, size, row_weights) or crowded:
        restart(work.state, gram.matrix, size)
    set_products(gram.columns, gram.members, size, targets, work.rhs)


@lean
def forget(work: WorkingSet) -> None:
    """Dismiss every member, after the contents of the columns have changed."""
    for a in range(work.size[0]):
        work.state.coef[a] = 0.0
    restart(work.state, work.gram.matrix, _prune(work))
    for j in range(len(work.norms)):
        column = work.gram.columns[j]
        work.norms[j], work.bounds[j] = np.sqrt(inner(column, column, len(column))), np.inf


@lean
def solve(work: WorkingSet, targets: Floats, penalty: float, exact: bool, coef: Floats) -> bool:
    """Put the minimiser for the last `set_problem` in `coef`. Return whether the solver converged.

    Unless `exact`, the working set grows only once, which saves most passes over wide data.
    """
    state, matrix = work.state, work.gram.matrix
    old, size = -1, work.size[0]
    for _ in range(100 + len(coef)):
        if not solve_penalised(state, matrix, work.rhs, size, penalty):
            for a in range(size):
                state.coef[a] = 0.0
            restart(state, matrix, size)
            return False
        # If the worst violators all stayed at zero, their violations were rounding errors.
        settled = old >= 0 and not (exact and inner(state.coef[old:], state.coef[old:], size - old) > 0)
        found = 0 if settled or size == len(coef) else _list_violators(work, targets, penalty)
        if found == 0:
            for j in range(len(coef)):
                coef[j] = 0.0
            for a in range(size):
                coef[work.gram.members[a]] = state.coef[a]
            return True
        if size == len(work.gram.members):
            size = _prune(work)
            restart(state, matrix, size)
        old, size = size, _admit(work, targets, found)
    return False


@lean
def _list_violators(work: WorkingSet, targets: Floats, penalty: float) -> int:
    """List the outside columns with |xⱼᵀ·score| > penalty·vⱼ, skipping those that a bound already clears.

    If there are any, the list also has those that nearly violate.
    """
    gram, score, last, n = work.gram, work.fresh_score, work.score, len(targets)
    count = work.state.active_count[0]
    for i in range(n):
        score[i] = 0.0
    for a in range(count):
        work.candidates[a] = gram.members[work.state.active[a]]
    subtract_rows(gram.columns, work.candidates, work.state.values, count, score)
    for i in range(n):
        score[i] = targets[i] + gram.row_weights[i] * score[i]

    # score = ratio·last + rest, so |xⱼᵀ·score| ≤ |ratio|·|xⱼᵀ·last| + ‖xⱼ‖·‖rest‖.
    ratio, rest = inner(score, last, n) / max(inner(last, last, n), 1e-300), 0.0
    for i in range(n):
        rest += (score[i] - ratio * last[i]) ** 2
        last[i] = score[i]
    ratio, rest, doubtful, found = abs(ratio), np.sqrt(rest), 0, 0
    bounds, candidates = work.bounds, work.candidates
    for j in range(len(bounds)):
        bounds[j] = -1.0 if bounds[j] < 0 else ratio * bounds[j] + rest * work.norms[j]
        candidates[doubtful] = j
        doubtful += not bounds[j] <= penalty * work.weights[j]
    set_products(gram.columns, candidates, doubtful, score, work.correlations)
    violated = False
    for c in range(doubtful):
        j = candidates[c]
        bounds[j] = abs(work.correlations[c])
        violated |= bounds[j] > penalty * work.weights[j]
        if bounds[j] > _NEARLY * penalty * work.weights[j]:
            candidates[found], work.ranks[found] = j, work.weights[j] / bounds[j]
            found += 1
    return found if violated else 0


@lean
def _admit(work: WorkingSet, targets: Floats, found: int) -> int:
    """Make members of the worst violators. Return the new size."""
    gram, old = work.gram, work.size[0]
    batch = min(found, max(_BATCH, work.state.active_count[0]), len(gram.members) - old)
    mark_smallest(work.ranks, found, batch, work.is_admitted)
    size = old
    for c in range(found):
        if work.is_admitted[c]:
            j = work.candidates[c]
            gram.members[size], work.bounds[j] = j, -1.0
            work.state.coef[size], work.state.weights[size] = 0.0, work.weights[j]
            size += 1
    extend(gram, old, size)
    set_products(gram.columns, gram.members[old:], size - old, targets, work.rhs[old:])
    work.size[0] = size
    return size


@lean
def _prune(work: WorkingSet) -> int:
    """Dismiss the members that are zero. Return the new size; the solver must then restart."""
    state, old, size = work.state, work.size[0], 0
    for a in range(old):
        if state.coef[a] == 0:
            work.bounds[work.gram.members[a]] = np.inf
            continue
        if a > size:
            move_member(work.gram, old, a, size)
            state.coef[size], state.weights[size], work.rhs[size] = state.coef[a], state.weights[a], work.rhs[a]
            state.coef[a] = 0.0
        size += 1
    work.size[0] = size
    return size
