"""Simplex pivots for min Σ wᵢ|rᵢ| − cᵀβ + Σ λⱼ|βⱼ|, r = y − Xβ, with the long steps of Barrodale and Roberts.

A basis is k active columns A and k tight rows Z, whose residuals are zero. `edges[z]` is column z of X[Z, A]⁻¹:
the change in β that frees tight row z and keeps the others. A column outside A may rest at any value, so any β
can be a start.

X may be K copies of the n × p data, one below another, as in composite quantile regression. The copies are not
stored. Row l·n + i is row i of copy l, and X has K − 1 more columns: column p + l − 1 is the indicator of copy l.
"""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.compiler.jit import kernel, lean
from shrinkcli.core.vectors import inner, subtract_rows

OPTIMAL, PAUSED, UNBOUNDED = range(3)

# Differences below this are ties, and go to the first candidate, so that every CPU takes the same pivots.
_TIE = 1e-9
_ROUNDING = 1e-13


class Programme(NamedTuple):
    """What the pivots only read."""

    columns: Floats  # the data's, one to a row
    row_weights: Floats  # w, with a mean of about 1
    norms: Floats  # of the weighted columns of X
    residual_cap: float  # larger residuals count as this when the length of a step is guessed


class Vertex(NamedTuple):
    """What the pivots update. The signs of r and β are kept apart from their values, so rounding cannot flip them."""

    residual: Floats
    score: Floats  # w·sign(r), and 0 on tight rows
    gradient: Floats  # Xᵀ·score + c. Rows that the pivots do not see count towards c, as if their signs were fixed
    coef: Floats
    coef_sign: Floats
    active: Indices
    tight: Indices
    edges: Floats


class _Breakpoints(NamedTuple):
    """Where along an edge the objective's slope jumps, by how much, and for which row i or active column K·n + a."""

    steps: Floats
    jumps: Floats
    owners: Indices


@kernel
def pivot(programme: Programme, penalty: Floats, vertex: Vertex, size: int, limit: int) -> tuple[int, int, int]:
    """Make at most `limit` pivots in place. Return the status, the new size of the basis and the pivots made."""
    columns, row_weights = programme.columns, programme.row_weights
    rows, p, capacity = len(vertex.residual), len(vertex.coef), len(vertex.tight)
    tight_rows, gains, reduced_costs = np.empty((capacity, p)), np.empty(p + capacity), np.empty(p + capacity)
    change, direction, scratch = np.empty(rows), np.empty(capacity), np.empty(p + capacity)
    breaks = _Breakpoints(np.empty(rows + p), np.empty(rows + p), np.empty(rows + p, np.intp))
    for z in range(size):
        _copy_row(columns, vertex.tight[z], tight_rows[z])

    for pivots in range(limit):
        _price(programme, penalty, vertex, size, tight_rows, scratch, reduced_costs, gains)
        descent = 0.0
        while descent <= 0:
            best = _first_largest(gains, p + size)
            if best < 0:
                return OPTIMAL, size, pivots
            gains[best], sign = 0.0, -np.sign(reduced_costs[best])
            freed, moving = (size, size + 1) if best < p else (best - p, size)
            if best < p:
                _add_column(best, sign, vertex, tight_rows, size)
            for a in range(moving):
                direction[a] = sign * vertex.edges[freed, a]
            _residual_rates(columns, vertex.active, direction, moving, breaks.owners, scratch, change)
            descent = _descent(programme.norms, penalty, vertex, direction, moving)
            if best >= p:
                descent -= row_weights[vertex.tight[freed]] * abs(change[vertex.tight[freed]]) * (1 + _TIE)

        count = _row_breakpoints(vertex.residual, vertex.score, change, descent, programme.residual_cap, breaks)
        count = _add_coef_breakpoints(penalty, vertex, direction, moving, breaks, count)
        stop = _weighted_select(breaks, count, descent * (1 - _TIE))
        if stop == count:
            return UNBOUNDED, size, pivots
        step = breaks.steps[stop]
        for i in range(rows):
            vertex.residual[i] += step * change[i]
        for a in range(moving):
            vertex.coef[vertex.active[a]] += step * direction[a]
        if best >= p:
            row = vertex.tight[freed]
            _set_score(vertex, row, -sign * row_weights[row], tight_rows[freed])
        _cross(columns, vertex, breaks.owners, stop, change, scratch)
        size = _tighten(columns, vertex, moving, freed, breaks.owners[stop], tight_rows, scratch)
    return PAUSED, size, limit


@lean
def _price(
    programme: Programme,
    penalty: Floats,
    vertex: Vertex,
    size: int,
    tight_rows: Floats,
    costs: Floats,
    reduced_costs: Floats,
    gains: Floats,
) -> None:
    """Give each column, then each tight row, its reduced cost and its gain: the descent per unit step in β."""
    p, coef, coef_sign, active = len(vertex.coef), vertex.coef, vertex.coef_sign, vertex.active
    for a in range(size):
        costs[a] = penalty[active[a]] * coef_sign[active[a]] - vertex.gradient[active[a]]
    for j in range(p):
        reduced_costs[j] = -vertex.gradient[j]
    typical_length = 1.0  # of a new column's edge, whose exact length would cost k² each
    for z in range(size):
        edge, row, bound = vertex.edges[z], tight_rows[z], programme.row_weights[vertex.tight[z]]
        dual, length = inner(costs, edge, size), inner(edge, edge, size)
        reduced_costs[p + z] = dual
        gains[p + z] = (abs(dual) - bound) / np.sqrt(length) if abs(dual) > bound * (1 + _TIE) else 0.0
        typical_length += length
        for j in range(p):
            reduced_costs[j] -= dual * row[j]
    per_length = 1.5 / np.sqrt(typical_length)  # favouring columns saves pivots when they are correlated
    for j in range(p):
        reduced_costs[j] += 0.0 if coef[j] == 0 else penalty[j] * coef_sign[j]
        excess = abs(reduced_costs[j]) - (penalty[j] if coef[j] == 0 else 0.0)
        gains[j] = excess * per_length if excess > _TIE * programme.norms[j] else 0.0
    for a in range(size):
        gains[active[a]] = 0.0


@lean
def _residual_rates(
    columns: Floats, active: Indices, direction: Floats, moving: int, chosen: Indices, factors: Floats, change: Floats
) -> None:
    """change = −X·direction. `chosen` and `factors` are scratch."""
    (p, n), count = columns.shape, 0
    for a in range(moving):
        chosen[count], factors[count] = active[a], direction[a]
        count += active[a] < p
    for i in range(n):
        change[i] = 0.0
    subtract_rows(columns, chosen, factors, count, change[:n])
    for first in range(n, len(change), n):
        copy, shift = change[first : first + n], 0.0
        for a in range(moving):
            shift += direction[a] if active[a] == p - 1 + first // n else 0.0
        for i in range(n):
            copy[i] = change[i] - shift


@lean
def _descent(norms: Floats, penalty: Floats, vertex: Vertex, direction: Floats, moving: int) -> float:
    """The rate of descent, less what rounding may explain."""
    descent = 0.0
    for a in range(moving):
        j = vertex.active[a]
        descent += (vertex.gradient[j] - penalty[j] * vertex.coef_sign[j]) * direction[a]
        descent -= _ROUNDING * abs(direction[a]) * (norms[j] + abs(vertex.gradient[j]))
    return descent


@lean
def _first_largest(scores: Floats, count: int) -> int:
    best, bar = -1, 0.0
    for i in range(count):
        if scores[i] > bar:
            best, bar = i, scores[i] * (1 + _TIE)
    return best


@lean
def _add_column(j: int, sign: float, vertex: Vertex, tight_rows: Floats, size: int) -> None:
    """Append the edge on which βⱼ grows at unit rate and the tight rows stay tight."""
    edges, edge = vertex.edges, vertex.edges[size]
    for a in range(size):
        edge[a] = 0.0
    for z in range(size):
        entry, other = tight_rows[z, j], edges[z]
        for a in range(size):
            edge[a] -= entry * other[a]
        other[size] = 0.0
    edge[size], vertex.active[size] = 1.0, j
    if vertex.coef[j] == 0:
        vertex.coef_sign[j] = sign


@lean
def _row_breakpoints(
    residual: Floats, score: Floats, change: Floats, descent: float, cap: float, breaks: _Breakpoints
) -> int:
    """List the steps at which residuals cross zero, as far as needed for their jumps in slope to end the descent."""
    rows, (steps, jumps, owners) = len(residual), breaks
    spread = curvature = 0.0
    for i in range(rows):
        spread += abs(residual[i]) if abs(residual[i]) < cap else cap
        curvature += abs(score[i]) * change[i] * change[i]
    reach = descent * spread / (rows * curvature)  # about a Newton step
    for _ in range(6):
        within = 0.0
        for i in range(rows):
            speed = -score[i] * change[i]
            within += speed if abs(score[i] * residual[i]) < reach * speed else 0.0
        if 2 * within > descent:
            break
        reach *= 3
    else:
        reach = np.inf
    count = 0
    for i in range(rows):
        owners[count] = i
        count += abs(score[i] * residual[i]) < reach * (-score[i] * change[i])
    for c in range(count):
        i = owners[c]
        steps[c], jumps[c] = max(-residual[i] / change[i], 0.0), 2 * abs(score[i] * change[i])
    return count


@lean
def _add_coef_breakpoints(
    penalty: Floats, vertex: Vertex, direction: Floats, moving: int, breaks: _Breakpoints, count: int
) -> int:
    for a in range(moving):
        j = vertex.active[a]
        if penalty[j] > 0 and vertex.coef_sign[j] * direction[a] < 0:
            breaks.steps[count] = max(-vertex.coef[j] / direction[a], 0.0)
            breaks.jumps[count] = 2 * penalty[j] * abs(direction[a])
            breaks.owners[count] = len(vertex.residual) + a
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
def _cross(columns: Floats, vertex: Vertex, owners: Indices, count: int, flips: Floats, row: Floats) -> None:
    """Flip the signs of the residuals and coefficients that the step has carried through zero."""
    (p, n), score, gradient = columns.shape, vertex.score, vertex.gradient
    many = count > n // 16  # then whole columns are faster to read than scattered rows
    for i in range(n if many else 0):
        flips[i] = 0.0
    for c in range(count):
        i = owners[c]
        if i >= len(score):
            vertex.coef_sign[vertex.active[i - len(score)]] *= -1
        elif many:
            score[i] *= -1
            if i < n:
                flips[i] += 2 * score[i]
            else:
                flips[i % n] += 2 * score[i]
                gradient[p - 1 + i // n] += 2 * score[i]
        else:
            _copy_row(columns, i, row[: len(gradient)])
            _set_score(vertex, i, -score[i], row)
    for j in range(p if many else 0):
        gradient[j] += inner(columns[j], flips, n)


@lean
def _set_score(vertex: Vertex, i: int, value: float, row: Floats) -> None:
    gradient, difference = vertex.gradient, value - vertex.score[i]
    vertex.score[i] = value
    for j in range(len(gradient)):
        gradient[j] += difference * row[j]


@lean
def _copy_row(columns: Floats, i: int, out: Floats) -> None:
    p, n = columns.shape
    copy, source = divmod(i, n)
    for j in range(p):
        out[j] = columns[j, source]
    for j in range(p, len(out)):
        out[j] = j == p - 1 + copy


@lean
def _tighten(
    columns: Floats, vertex: Vertex, size: int, freed: int, hit: int, tight_rows: Floats, normal: Floats
) -> int:
    """Replace the freed constraint by the row or the zero coefficient that stopped the step. Return the new size."""
    rows, row = len(vertex.residual), tight_rows[freed]
    if hit < rows:
        _copy_row(columns, hit, row)
    for a in range(size):
        normal[a] = row[vertex.active[a]] if hit < rows else 1.0 * (a == hit - rows)
    _exchange(vertex.edges, size, freed, normal)
    if hit >= rows:
        vertex.coef[vertex.active[hit - rows]] = 0.0
        _drop(hit - rows, freed, vertex.active, vertex.tight, tight_rows, vertex.edges, size - 1)
        return size - 1
    _set_score(vertex, hit, 0.0, row)
    vertex.residual[hit], vertex.tight[freed] = 0.0, hit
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
