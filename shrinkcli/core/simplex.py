"""Simplex pivots for min Σ|rᵢ| + Σ λⱼ|βⱼ|, r = y − Xβ, with the long steps of Barrodale and Roberts.

A basis is k active columns A and k tight rows Z, whose residuals are zero. `edges[z]` is column z of X[Z, A]⁻¹:
the change in β that frees tight row z and keeps the others. A column outside A may rest at any value, so any β
can be a start.
"""

import numpy as np

from shrinkcli.core.columns import Floats, Indices, inner, subtract_columns
from shrinkcli.core.jit import kernel
from shrinkcli.core.lean import lean

OPTIMAL, PAUSED, UNBOUNDED = range(3)

# Differences below this are ties, and go to the first candidate, so that every CPU takes the same pivots.
_TIE = 1e-9
_ROUNDING = 1e-13


@kernel
def pivot(
    columns: Floats,
    norms: Floats,
    penalty: Floats,
    residual: Floats,
    sign: Floats,
    gradient: Floats,
    coef: Floats,
    side: Floats,
    active: Indices,
    tight: Indices,
    edges: Floats,
    size: int,
    limit: int,
) -> tuple[int, int, int]:
    """Make at most `limit` pivots in place. Return the status, the new size of the basis and the pivots made.

    `sign` and `side` are the signs of r and β, which rounding cannot flip; `sign` is 0 on tight rows.
    `gradient` is Xᵀ·sign, and may include rows that are not in `columns`, whose signs then count as fixed.
    """
    p, n = columns.shape
    tight_rows, scores = np.empty((len(tight), p)), np.empty(p + len(tight))
    change, correlation = np.empty(n), np.empty(p)
    steps, jumps, owners = np.empty(n + p), np.empty(n + p), np.empty(n + p, np.intp)
    cost, normal = np.empty(len(tight)), np.empty(len(tight))
    for z in range(size):
        _copy_row(columns, tight[z], tight_rows[z])

    for pivots in range(limit):
        for a in range(size):
            cost[a] = penalty[active[a]] * side[active[a]] - gradient[active[a]]
        _price(norms, penalty, gradient, coef, side, active, tight_rows, edges, size, cost, correlation, scores)
        while True:
            best = _first_largest(scores, p + size)
            if best < 0:
                return OPTIMAL, size, pivots
            scores[best] = 0.0
            if best < p:
                freed, moving = size, size + 1
                _add_column(best, active, tight_rows, edges, size)
                way = np.sign(correlation[best] - (penalty[best] * side[best] if coef[best] != 0 else 0.0))
                if coef[best] == 0:
                    side[best] = way
            else:
                freed, moving = best - p, size
                way = -np.sign(inner(cost, edges[freed], size))
            edge = edges[freed]
            for a in range(moving):
                edge[a] *= way
            for i in range(n):
                change[i] = 0.0
            subtract_columns(columns, active, edge, moving, change)
            # The prices come from the inverse; trust only a descent that the residuals themselves confirm.
            descent, noise = (0.0, 0.0) if best < p else (-abs(change[tight[freed]]), 0.0)
            for a in range(moving):
                j = active[a]
                descent += (gradient[j] - penalty[j] * side[j]) * edge[a]
                noise += _ROUNDING * abs(edge[a]) * (norms[j] + abs(gradient[j]))
            if descent > noise:
                break
            for a in range(moving):
                edge[a] *= way

        descent = descent * (1 - _TIE) - noise / 2
        count = _row_breakpoints(residual, sign, change, descent, steps, jumps, owners)
        for a in range(moving):
            j = active[a]
            if penalty[j] > 0 and side[j] * edge[a] < 0:
                steps[count], jumps[count] = max(-coef[j] / edge[a], 0.0), 2 * penalty[j] * abs(edge[a])
                owners[count] = n + a
                count += 1
        stop = _weighted_select(steps, jumps, owners, count, descent)
        if stop == count:
            return UNBOUNDED, size, pivots

        step, hit = steps[stop], owners[stop]
        for i in range(n):
            residual[i] += step * change[i]
        for a in range(moving):
            coef[active[a]] += step * edge[a]
        if best >= p:
            _set_sign(columns, tight[freed], -way, sign, gradient)
        _cross(columns, owners, stop, active, side, sign, gradient, change)

        for a in range(moving):
            normal[a] = columns[active[a], hit] if hit < n else 1.0 * (a == hit - n)
        _exchange(edges, moving, freed, normal)
        if hit < n:
            _set_sign(columns, hit, 0.0, sign, gradient)
            _copy_row(columns, hit, tight_rows[freed])
            residual[hit], tight[freed], size = 0.0, hit, moving
        else:
            coef[active[hit - n]], size = 0.0, moving - 1
            _drop(hit - n, freed, active, tight, tight_rows, edges, size)
    return PAUSED, size, limit


@lean
def _price(
    norms: Floats,
    penalty: Floats,
    gradient: Floats,
    coef: Floats,
    side: Floats,
    active: Indices,
    tight_rows: Floats,
    edges: Floats,
    size: int,
    cost: Floats,
    correlation: Floats,
    scores: Floats,
) -> None:
    """Score each column, then each tight row, by its rate of descent along a unit step in β."""
    p = len(coef)
    for j in range(p):
        correlation[j] = gradient[j]
    typical_length = 1.0  # of a new column's edge, whose exact length would cost k² each
    for z in range(size):
        dual, length = inner(cost, edges[z], size), inner(edges[z], edges[z], size)
        scores[p + z] = (abs(dual) - 1) / np.sqrt(length) if abs(dual) > 1 + _TIE else 0.0
        typical_length += length
        row = tight_rows[z]
        for j in range(p):
            correlation[j] += dual * row[j]
    per_length = 2 / np.sqrt(typical_length)  # favouring columns saves pivots when they are correlated
    for j in range(p):
        at_zero, elsewhere = abs(correlation[j]) - penalty[j], abs(correlation[j] - penalty[j] * side[j])
        excess = at_zero if coef[j] == 0 else elsewhere
        scores[j] = excess * per_length if excess > _TIE * norms[j] else 0.0
    for a in range(size):
        scores[active[a]] = 0.0


@lean
def _first_largest(scores: Floats, count: int) -> int:
    best, bar = -1, 0.0
    for i in range(count):
        if scores[i] > bar:
            best, bar = i, scores[i] * (1 + _TIE)
    return best


@lean
def _add_column(j: int, active: Indices, tight_rows: Floats, edges: Floats, size: int) -> None:
    """Append the edge on which βⱼ grows at unit rate and the tight rows stay tight."""
    edge = edges[size]
    for a in range(size):
        edge[a] = 0.0
    for z in range(size):
        entry, other = tight_rows[z, j], edges[z]
        for a in range(size):
            edge[a] -= entry * other[a]
        other[size] = 0.0
    edge[size], active[size] = 1.0, j


@lean
def _row_breakpoints(
    residual: Floats,
    sign: Floats,
    change: Floats,
    descent: float,
    steps: Floats,
    jumps: Floats,
    owners: Indices,
) -> int:
    """List the steps at which residuals cross zero, as far as needed for their jumps in slope to end the descent."""
    n = len(residual)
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
def _weighted_select(steps: Floats, jumps: Floats, owners: Indices, count: int, descent: float) -> int:
    """Partition the breakpoints about the first at which the jumps add up to `descent`; `count` if none does."""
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
def _cross(
    columns: Floats,
    owners: Indices,
    count: int,
    active: Indices,
    side: Floats,
    sign: Floats,
    gradient: Floats,
    flips: Floats,
) -> None:
    """Flip the signs of the residuals and coefficients that the step has carried through zero."""
    p, n = columns.shape
    many = count > n // 16  # then whole columns are faster to read than scattered rows
    for i in range(n if many else 0):
        flips[i] = 0.0
    for c in range(count):
        i = owners[c]
        if i >= n:
            side[active[i - n]] *= -1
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
