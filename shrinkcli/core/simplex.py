"""Simplex pivots for min Σ|rᵢ| + Σ λⱼ|βⱼ|, r = y − Xβ, with the long steps of Barrodale and Roberts.

A basis is k active columns A and k tight rows Z, whose residuals are zero. `edges[z]` is column z of X[Z, A]⁻¹:
the change in β that frees tight row z and keeps the others. A column outside A may rest at any value, so any β
can be a start.
"""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.columns import Floats, Indices, inner, subtract_columns
from shrinkcli.core.jit import kernel
from shrinkcli.core.lean import lean

OPTIMAL, PAUSED, UNBOUNDED = range(3)

# Differences below this are ties, and go to the first candidate, so that every CPU takes the same pivots.
_TIE = 1e-9
_ROUNDING = 1e-13


class Vertex(NamedTuple):
    """What the pivots update. `sign` and `side` are the signs of r and β, kept so that rounding cannot flip them."""

    residual: Floats
    sign: Floats  # 0 on tight rows
    gradient: Floats  # Xᵀ·sign. It may include rows that the pivots do not see, whose signs then count as fixed
    coef: Floats
    side: Floats
    active: Indices
    tight: Indices
    edges: Floats


class _Breakpoints(NamedTuple):
    """Where along an edge the objective's slope jumps, by how much, and for which row i or active column n + a."""

    steps: Floats
    jumps: Floats
    owners: Indices


@kernel
def pivot(columns: Floats, norms: Floats, penalty: Floats, at: Vertex, size: int, limit: int) -> tuple[int, int, int]:
    """Make at most `limit` pivots in place. Return the status, the new size of the basis and the pivots made."""
    (p, n), capacity = columns.shape, len(at.tight)
    tight_rows, scores, pulls = np.empty((capacity, p)), np.empty(p + capacity), np.empty(p + capacity)
    change, spare = np.empty(n), np.empty(capacity)
    breaks = _Breakpoints(np.empty(n + p), np.empty(n + p), np.empty(n + p, np.intp))
    for z in range(size):
        _copy_row(columns, at.tight[z], tight_rows[z])

    for pivots in range(limit):
        _price(norms, penalty, at, size, tight_rows, spare, pulls, scores)
        descent = 0.0
        while descent <= 0:
            best = _first_largest(scores, p + size)
            if best < 0:
                return OPTIMAL, size, pivots
            scores[best], way = 0.0, np.sign(pulls[best])
            freed, moving = (size, size + 1) if best < p else (best - p, size)
            if best < p:
                _add_column(best, way, at, tight_rows, size)
            for a in range(moving):
                spare[a] = way * at.edges[freed, a]
            descent = _descent(columns, norms, penalty, at, spare, moving, change)
            descent -= 0.0 if best < p else abs(change[at.tight[freed]]) * (1 + _TIE)

        count = _row_breakpoints(at.residual, at.sign, change, descent, breaks)
        count = _add_coef_breakpoints(penalty, at, spare, moving, breaks, count)
        stop = _weighted_select(breaks, count, descent * (1 - _TIE))
        if stop == count:
            return UNBOUNDED, size, pivots
        for i in range(n):
            at.residual[i] += breaks.steps[stop] * change[i]
        for a in range(moving):
            at.coef[at.active[a]] += breaks.steps[stop] * spare[a]
        if best >= p:
            _set_sign(columns, at.tight[freed], -way, at.sign, at.gradient)
        _cross(columns, at, breaks.owners, stop, change)
        size = _tighten(columns, at, moving, freed, breaks.owners[stop], tight_rows, spare)
    return PAUSED, size, limit


@lean
def _price(
    norms: Floats,
    penalty: Floats,
    at: Vertex,
    size: int,
    tight_rows: Floats,
    cost: Floats,
    pulls: Floats,
    scores: Floats,
) -> None:
    """Score each column, then each tight row, by its descent per unit step in β. A pull's sign is the way down."""
    p, coef, side = len(at.coef), at.coef, at.side
    for a in range(size):
        cost[a] = penalty[at.active[a]] * side[at.active[a]] - at.gradient[at.active[a]]
    for j in range(p):
        pulls[j] = at.gradient[j]
    typical_length = 1.0  # of a new column's edge, whose exact length would cost k² each
    for z in range(size):
        edge, row = at.edges[z], tight_rows[z]
        dual, length = inner(cost, edge, size), inner(edge, edge, size)
        pulls[p + z], scores[p + z] = -dual, (abs(dual) - 1) / np.sqrt(length) if abs(dual) > 1 + _TIE else 0.0
        typical_length += length
        for j in range(p):
            pulls[j] += dual * row[j]
    per_length = 1.5 / np.sqrt(typical_length)  # favouring columns saves pivots when they are correlated
    for j in range(p):
        pulls[j] -= 0.0 if coef[j] == 0 else penalty[j] * side[j]
        excess = abs(pulls[j]) - (penalty[j] if coef[j] == 0 else 0.0)
        scores[j] = excess * per_length if excess > _TIE * norms[j] else 0.0
    for a in range(size):
        scores[at.active[a]] = 0.0


@lean
def _descent(
    columns: Floats, norms: Floats, penalty: Floats, at: Vertex, edge: Floats, moving: int, change: Floats
) -> float:
    """Put the residuals' rate of change in `change`. Return the rate of descent, less what rounding may explain."""
    for i in range(len(change)):
        change[i] = 0.0
    subtract_columns(columns, at.active, edge, moving, change)
    descent = 0.0
    for a in range(moving):
        j = at.active[a]
        descent += (at.gradient[j] - penalty[j] * at.side[j]) * edge[a]
        descent -= _ROUNDING * abs(edge[a]) * (norms[j] + abs(at.gradient[j]))
    return descent


@lean
def _first_largest(scores: Floats, count: int) -> int:
    best, bar = -1, 0.0
    for i in range(count):
        if scores[i] > bar:
            best, bar = i, scores[i] * (1 + _TIE)
    return best


@lean
def _add_column(j: int, way: float, at: Vertex, tight_rows: Floats, size: int) -> None:
    """Append the edge on which βⱼ grows at unit rate and the tight rows stay tight."""
    edges, edge = at.edges, at.edges[size]
    for a in range(size):
        edge[a] = 0.0
    for z in range(size):
        entry, other = tight_rows[z, j], edges[z]
        for a in range(size):
            edge[a] -= entry * other[a]
        other[size] = 0.0
    edge[size], at.active[size] = 1.0, j
    if at.coef[j] == 0:
        at.side[j] = way


@lean
def _row_breakpoints(residual: Floats, sign: Floats, change: Floats, descent: float, breaks: _Breakpoints) -> int:
    """List the steps at which residuals cross zero, as far as needed for their jumps in slope to end the descent."""
    n, (steps, jumps, owners) = len(residual), breaks
    reach = descent * inner(sign, residual, n) / (n * inner(change, change, n))  # about a Newton step
    for _ in range(6):
        within = 0.0
        for i in range(n):
            speed = -sign[i] * change[i]
            within += speed if abs(residual[i]) < reach * speed else 0.0
        if 2 * within > descent:
            break
        reach *= 3
    else:
        reach = np.inf
    count = 0
    for i in range(n):
        owners[count] = i
        count += abs(residual[i]) < -reach * (sign[i] * change[i])
    for c in range(count):
        i = owners[c]
        steps[c], jumps[c] = max(-residual[i] / change[i], 0.0), 2 * abs(change[i])
    return count


@lean
def _add_coef_breakpoints(
    penalty: Floats, at: Vertex, edge: Floats, moving: int, breaks: _Breakpoints, count: int
) -> int:
    for a in range(moving):
        j = at.active[a]
        if penalty[j] > 0 and at.side[j] * edge[a] < 0:
            breaks.steps[count], breaks.jumps[count] = max(-at.coef[j] / edge[a], 0.0), 2 * penalty[j] * abs(edge[a])
            breaks.owners[count] = len(at.residual) + a
            count += 1
    return count


@lean
def _weighted_select(breaks: _Breakpoints, count: int, descent: float) -> int:
    """Partition the breakpoints about the first at which the jumps add up to `descent`; `count` if none does."""
    steps, jumps, owners = breaks
    low, high = 0, count
    while low < high:
        _swap(steps, jumps, owners, (low + high) // 2, high - 1)
        middle, below = low, 0.0
        for c in range(low, high - 1):
            if steps[c] < steps[high - 1]:
                below += jumps[c]
                _swap(steps, jumps, owners, c, middle)
                middle += 1
        _swap(steps, jumps, owners, middle, high - 1)
        if below >= descent:
            high = middle
        elif below + jumps[middle] >= descent or middle + 1 == high < count:
            return middle
        else:
            descent -= below + jumps[middle]
            low = middle + 1
    return count


@lean
def _swap(steps: Floats, jumps: Floats, owners: Indices, a: int, b: int) -> None:
    steps[a], steps[b] = steps[b], steps[a]
    jumps[a], jumps[b] = jumps[b], jumps[a]
    owners[a], owners[b] = owners[b], owners[a]


@lean
def _cross(columns: Floats, at: Vertex, owners: Indices, count: int, flips: Floats) -> None:
    """Flip the signs of the residuals and coefficients that the step has carried through zero."""
    (p, n), sign, gradient = columns.shape, at.sign, at.gradient
    many = count > n // 16  # then whole columns are faster to read than scattered rows
    for i in range(n if many else 0):
        flips[i] = 0.0
    for c in range(count):
        i = owners[c]
        if i >= n:
            at.side[at.active[i - n]] *= -1
        elif many:
            sign[i] *= -1
            flips[i] = 2 * sign[i]
        else:
            _set_sign(columns, i, -sign[i], sign, gradient)
    for j in range(p if many else 0):
        gradient[j] += inner(columns[j], flips, n)


@lean
def _set_sign(columns: Floats, i: int, value: float, sign: Floats, gradient: Floats) -> None:
    difference, sign[i] = value - sign[i], value
    for j in range(len(gradient)):
        gradient[j] += difference * columns[j, i]


@lean
def _copy_row(columns: Floats, i: int, out: Floats) -> None:
    for j in range(len(out)):
        out[j] = columns[j, i]


@lean
def _tighten(columns: Floats, at: Vertex, size: int, freed: int, hit: int, tight_rows: Floats, normal: Floats) -> int:
    """Replace the freed constraint by the row or the zero coefficient that stopped the step. Return the new size."""
    n = len(at.residual)
    for a in range(size):
        normal[a] = columns[at.active[a], hit] if hit < n else 1.0 * (a == hit - n)
    _exchange(at.edges, size, freed, normal)
    if hit >= n:
        at.coef[at.active[hit - n]] = 0.0
        _drop(hit - n, freed, at.active, at.tight, tight_rows, at.edges, size - 1)
        return size - 1
    _set_sign(columns, hit, 0.0, at.sign, at.gradient)
    _copy_row(columns, hit, tight_rows[freed])
    at.residual[hit], at.tight[freed] = 0.0, hit
    return size


@lean
def _exchange(edges: Floats, size: int, freed: int, normal: Floats) -> None:
    """Update the inverse when the constraint `freed` gives way to one with this normal (Sherman–Morrison)."""
    edge = edges[freed]
    scale = 1 / inner(normal, edge, size)
    for a in range(size):
        edge[a] *= scale
    for z in range(size):
        if z != freed:
            other = edges[z]
            overlap = inner(normal, other, size)
            for a in range(size):
                other[a] -= overlap * edge[a]


@lean
def _drop(a: int, z: int, active: Indices, tight: Indices, tight_rows: Floats, edges: Floats, last: int) -> None:
    """Remove active column a and constraint z, by moving the last of each into its place."""
    active[a], tight[z] = active[last], tight[last]
    for j in range(tight_rows.shape[1]):
        tight_rows[z, j] = tight_rows[last, j]
    for other in range(last + 1):
        edges[z, other] = edges[last, other]
    for other in range(last):
        edges[other, a] = edges[other, last]
