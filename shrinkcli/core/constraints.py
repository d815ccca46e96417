"""Linear constraints on a least-squares solution, imposed one at a time.

With P = R⁻¹, the constraint cᵀw = f moves w along Pc*, and leaves P projected onto its plane for the next one.
After all columns of C, that gives w + PC(CᵀPC)⁻¹(f − Cᵀw). There are two ways to get each direction:

- `project_factor` updates a copy of P's factor. It takes O(size²), and is accurate even for a nearly dependent c.
- `project_sparse` combines the few rows of P itself that a sparse c needs with the earlier directions. It takes
  O(size) for each of those, but loses digits if c nearly depends on earlier constraints, and then says so.
  While the constraints begin as the last sample's did, it only takes RLS's step on their directions, in O(size).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array, Floats, Indices, aligned_zeros, padded, row_stride, square_zeros
from shrinkcli.core.compiler.jit import inlined
from shrinkcli.core.compiler.lanes import (
    WIDTH,
    dot_rows,
    fma,
    load,
    lowest_bit,
    nonzero,
    store,
    times,
    total,
    zero_lanes,
)
from shrinkcli.core.inverse import project
from shrinkcli.core.rls.recursion import Step
from shrinkcli.core.rls.regularisation import UNCHANGED
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.symmetric import add_outer
from shrinkcli.core.vectors import add_scaled, clear, copy, dot, set_scaled, subtract_rows

# Where cᵀPc's terms exceed their sum by the first factor, a direction is projected again; by the second, refused.
_SOME_CANCELLATION, _MOST_CANCELLATION = 1e2, 1e5
_MOST_ERROR_GROWTH = 1e4


class Projected(NamedTuple):
    """The factor of P within the constraints so far."""

    rows: Array
    scales: Array
    direction: Array


def new_projected(size: int, dtype: Any) -> Projected:
    scales, direction = aligned_zeros(2, padded(size), dtype=dtype)
    return Projected(square_zeros(size, dtype), scales, direction)


@inlined
def reset(projected: Projected, rls: Recursion) -> None:
    """Start from P with no constraint."""
    for row in range(len(rls.scales)):
        copy(projected.rows[row], rls.rows[row], row + 1)
    copy(projected.scales, rls.scales, len(rls.scales))


@inlined
def project_factor(projected: Projected, normal: Array) -> float:
    """Put Pc* in `direction` and project P. Return the old cᵀPc*, which is about 0 if c depends on earlier ones."""
    return project(projected.rows, projected.scales, len(normal), normal, 0, projected.direction)


class ExplicitInverse(NamedTuple):
    """A real P entry by entry, and the directions of the constraints so far."""

    rows: Floats  # P, then the constraints' directions, then their normals
    reciprocals: Floats  # of each constraint's cᵀPc
    factors: Floats  # scratch
    chosen: Indices  # the rows that make up a direction: the earlier directions, then some of P
    gain: Floats  # RLS's last gain, within the constraints so far
    step: Floats  # [λ + xᵀ·gain, λ]
    counts: Indices  # [the constraints so far, those of the last sample that may yet recur]
    error_growth: Floats  # [a bound on how much round-off in P has grown since P was computed from its factor]


def new_explicit_inverse(size: int) -> ExplicitInverse:
    width = padded(size)
    rows, chosen = aligned_zeros(3 * width, row_stride(size)), np.zeros(2 * width, np.intp)
    reciprocals, gain = aligned_zeros(2, width)
    factors, step, counts = aligned_zeros(2 * width), np.zeros(2), np.zeros(2, np.intp)
    return ExplicitInverse(rows, reciprocals, factors, chosen, gain, step, counts, np.array([math.inf]))


@inlined
def follow_recursion(inverse: ExplicitInverse, rls: Recursion, step: Step) -> None:
    """Take the step that RLS just took. Unlike in the factor, round-off can grow here, so start anew in time."""
    size, left, right = rls.taps, inverse.factors, rls.scratch
    inverse.error_growth[0] *= step.variance / step.forgetting**2
    if inverse.error_growth[0] < _MOST_ERROR_GROWTH and step.delta_change == UNCHANGED:
        set_scaled(right, 1 / math.sqrt(step.variance * step.forgetting), rls.gain, size)
        set_scaled(left, -1.0, right, size)
        add_outer(inverse.rows, 1 / step.forgetting, left, right, size, lower=False)
        copy(inverse.gain, rls.gain, size)
        inverse.step[0], inverse.step[1] = step.variance, step.forgetting
        inverse.counts[0], inverse.counts[1] = 0, inverse.counts[0]
        return
    inverse.error_growth[0], inverse.counts[0], inverse.counts[1] = 1.0, 0, 0
    for row in range(len(right)):
        clear(inverse.rows[row], size)
    for row in range(size):
        set_scaled(right, math.sqrt(rls.scales[row]), rls.rows[row], size)
        add_outer(inverse.rows, 1.0, right, right, row + 1, lower=False)


@inlined
def skip_step(inverse: ExplicitInverse) -> None:
    """In place of `follow_recursion`, while P is not needed."""
    inverse.error_growth[0] = math.inf


@inlined
def forget_constraints(inverse: ExplicitInverse) -> None:
    """Keep the next sample from building on directions that were not accurate."""
    inverse.counts[0] = 0


@inlined
def project_sparse(inverse: ExplicitInverse, normal: Floats, direction: Floats) -> float:
    """As `project_factor`, for this sample's next constraint. Return 0 if too many digits cancelled."""
    earlier, size = inverse.counts[0], len(normal)
    inverse.counts[0] = earlier + 1
    if earlier < inverse.counts[1]:
        differences = 0
        for i in range(0, size, WIDTH):
            differences |= nonzero(fma(-1.0, load(normal, i), load(inverse.rows, (2 * size + earlier, i))))
        if not differences:
            return _follow_direction(inverse, earlier, normal, direction)
        inverse.counts[1] = 0
    return _new_direction(inverse, earlier, normal, direction)


@inlined
def _follow_direction(inverse: ExplicitInverse, earlier: int, normal: Floats, direction: Floats) -> float:
    """Within the earlier constraints, P too has taken an RLS step. Apply it to the old Pc, and project its gain."""
    size, gain, step = len(normal), inverse.gain, inverse.step
    overlap, partial = dot(normal, gain, size), zero_lanes(normal)
    into_direction, into_gain = -overlap / step[0], -overlap * inverse.reciprocals[earlier]
    for i in range(0, size, WIDTH):
        old = load(inverse.rows, (size + earlier, i))
        new = times(1 / step[1], fma(into_direction, load(gain, i), old))
        store(gain, i, fma(into_gain, old, load(gain, i)))
        store(inverse.rows, (size + earlier, i), new)
        store(direction, i, new)
        partial = fma(load(normal, i), new, partial)
    step[0] += into_gain * overlap
    variance = total(partial)
    inverse.reciprocals[earlier] = 1 / variance
    return variance


@inlined
def _new_direction(inverse: ExplicitInverse, earlier: int, normal: Floats, direction: Floats) -> float:
    rows, chosen, factors, size = inverse.rows, inverse.chosen, inverse.factors, len(normal)
    for i in range(0, earlier, WIDTH):
        store(factors, i, times(load(inverse.reciprocals, i), dot_rows(rows, size + i, normal, size)))
    count, spread = earlier, 0.0
    for start in range(0, size, 64):  # one word of bits at a time, since each loop's end is a missed branch
        bits = 0
        for i in range(start, min(start + 64, size), WIDTH):
            bits |= nonzero(load(normal, i)) << (i - start)
        while bits:
            j = np.uint64(start + lowest_bit(bits))
            bits &= bits - 1
            chosen[np.uint64(count)], factors[np.uint64(count)] = j, -normal[j]
            spread += normal[j] * normal[j] * rows[j, j]
            count += 1
    clear(direction, size)
    subtract_rows(rows, chosen, factors, count, direction)
    variance = dot(normal, direction, size)
    if _SOME_CANCELLATION * variance < spread:  # otherwise round-off could make a dependent c look independent
        for i in range(earlier):
            add_scaled(
                direction, -dot(rows[2 * size + i], direction, size) * inverse.reciprocals[i], rows[size + i], size
            )
        variance = dot(normal, direction, size)
    copy(rows[size + earlier], direction, size)
    copy(rows[2 * size + earlier], normal, size)
    chosen[earlier], inverse.reciprocals[earlier] = size + earlier, 1 / variance
    return variance if _MOST_CANCELLATION * variance > spread else 0.0
