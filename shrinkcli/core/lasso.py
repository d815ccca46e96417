"""The exact lasso on a Gram matrix G and a right-hand side b, by a warm-started active-set method.

    minimise  ½ wᵀGw − bᵀw + penalty·Σ vⱼ|wⱼ|   with  Σ vⱼ|wⱼ| ≤ bound

Use it from a kernel (but make the state in Python):

    state = new_state(capacity)                       # once, for any size up to capacity; w = 0 and v = 1
    state.weights[j] = ...                            # v: finite and ≥ 0; 0 leaves wⱼ unpenalised
    converged = solve_penalised(state, gram, rhs, size, penalty)
    converged = solve(state, gram, rhs, size, 0.0, bound)
    state.coef[:size], state.gradient[:size]          # w, with true zeros, and b − Gw

`gram` is a C-contiguous float64 buffer, of which only the leading size × size part is read. G is symmetric
and may be singular, with b in its range. No tolerance depends on the unit of b or of any column. A solve
returns False if it met NaN or did not reach the optimality conditions; then restart from zeros.

Each solve starts from the last one's answer and factorisation. Between solves:

- The penalty, the bound and b may change, and `size` may grow, with no further call.
- After any other change to G, to the weight of a nonzero variable or to `state.coef`, call
  `restart(state, gram, size)`. It goes on from `state.coef`, so fill that with a guess, or with zeros.
- After G ← γG + xxᵀ and b ← γb + dx, `add_sample` does the same in O(size²).

On the active set A with signs s, the minimiser is G_AA⁻¹(b − λ·v·s), where the multiplier λ is the penalty, or
higher if the bound binds. The solver walks towards it, drops a variable that reaches zero on the way, and admits one
whose gradient exceeds λ. Only a gradient computed afresh from G and b ends a solve, so round-off in the
factorisation cannot build up in the answer.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded, row_stride
from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.compiler.lanes import (
    WIDTH,
    above,
    fma,
    load,
    lowest_bit,
    magnitude,
    nonzero,
    plus,
    store,
    times,
)
from shrinkcli.core.inverse import append, delete, multiply, project, rank_one_update
from shrinkcli.core.smallest import move_largest_to_end
from shrinkcli.core.symmetric import gather_column, subtract_symmetric
from shrinkcli.core.vectors import (
    add_scaled,
    clear,
    close_gap,
    copy_from,
    dot,
    gather,
    set_scaled,
    subtract_rows,
    weighted_squares,
)

# These three are relative to √(Gⱼⱼ·energy), the size of the terms in gradient j; energy = Σ Gᵢᵢwᵢ².
_NEGLIGIBLE = 1e-14
_STATIONARY = 1e-13
_VIOLATED = 1e-12
# These two are for the curvature uᵀGu along an entering direction, relative to Σ Gᵢᵢuᵢ².
_FLAT = 1e-15
_NEARLY_FLAT = 1e-9
_FAR = 1e4  # a change of norm, relative to the bound, that costs digits
_PATIENCE = 8  # refusals in a row that show a list of violators to be out of date
_MISSES_PER_RESTART = 4

_REFUSED, _ADMITTED, _ADMITTED_FLAT = 0, 1, 2
_VECTORS = 13


class LassoState(NamedTuple):
    """The solver's memory. The fields from `active` to `rows` are in the active set's order."""

    coef: Array
    gradient: Array
    weights: Array
    multiplier: Array  # [the penalty, or the bound's multiplier]
    active_count: Array  # [|A|]
    violators: Array
    violations: Array
    active: Array
    values: Array  # w
    diagonal: Array  # of G
    signs: Array  # v·s
    step: Array  # from w to the minimiser on A
    direction: Array  # G_AA⁻¹·v·s, the path's direction: that minimiser falls by it as λ rises
    column: Array  # scratch, but zero beyond A
    gain: Array  # scratch
    scales: Array  # with `rows`, G_AA⁻¹
    rows: Array
    lower_only: bool | None  # not False, so that numba compiles nothing for it


def new_state(capacity: int, lower_only: bool = False) -> LassoState:
    """Make the state for up to `capacity` variables. It takes about 8·capacity² bytes.

    With `lower_only`, G is padded and only the part that symmetric.py calls lower is read. That halves the work
    of following each sample, but a gradient then takes as long for a sparse w as for a dense one.
    """
    width = padded(max(capacity, 1))
    reals, indices = aligned_zeros(_VECTORS + width, row_stride(width)), np.zeros((3, width), np.intp)
    coef, gradient, weights, multiplier, violations = reals[:5, :width]
    rest: list[Any] = [*reals[5:_VECTORS, :width], reals[_VECTORS:], lower_only or None]
    weights.fill(1.0)
    return LassoState(coef, gradient, weights, multiplier, indices[0], indices[1], violations, indices[2], *rest)


@inlined
def solve_penalised(state: LassoState, gram: Array, rhs: Array, size: int, penalty: float) -> bool:
    """Solve the penalised form, for a finite penalty ≥ 0. Return whether the optimality conditions hold."""
    return solve(state, gram, rhs, size, penalty, math.inf)


@lean
def solve(state: LassoState, gram: Array, rhs: Array, size: int, penalty: float, bound: float) -> bool:
    """Solve with a penalty and a bound. `state.multiplier[0]` is then the penalty that alone gives that answer."""
    flat, misses = False, 0
    _descend(state, penalty, bound)
    for _ in range(100 + 20 * size):
        energy = _compute_gradient(state, gram, rhs, size, state.lower_only)
        if not math.isfinite(energy):
            return False
        if not _is_stationary(state, energy) or flat:
            flat, misses = False, misses + 1
            if misses % _MISSES_PER_RESTART == 0:
                restart(state, gram, size)
            else:
                _recompute_step(state)
            _descend(state, penalty, bound)
        elif _drop_negligible(state, energy):
            _descend(state, penalty, bound)
        else:
            waiting = _list_violators(state, gram, size, energy, bound)
            outcome = _admit_listed(state, gram, rhs, waiting, energy, penalty, bound)
            if outcome == _REFUSED:
                return True
            flat, misses = outcome == _ADMITTED_FLAT, 0
    return False


@lean
def restart(state: LassoState, gram: Array, size: int) -> None:
    """Factorise anew at `state.coef`. A variable whose column depends on earlier ones starts from zero."""
    count = state.active_count[0]
    for i in range(count):
        clear(state.rows[i], count)
    for vector in (state.values, state.diagonal, state.signs, state.step, state.direction, state.scales, state.column):
        clear(vector, len(vector))
    clear(state.gradient, len(state.gradient))
    for i in range(len(state.active)):
        state.active[i] = 0
    state.active_count[0] = 0
    for j in range(size):
        if state.coef[j] != 0:
            count = state.active_count[0]
            gather_column(state.column, gram, j, state.active, count, state.lower_only)
            multiply(state.rows, state.scales, count, state.column, state.gain)
            curvature, spread = _entering_move(state.column, state.gain, state.diagonal, count, gram[j, j])
            if curvature > _FLAT * spread:
                _append(state, gram, j, state.coef[j], state.coef[j], curvature)
            else:
                state.coef[j] = 0.0


@lean
def add_sample(state: LassoState, x: Array, desired: float, forgetting: float) -> None:
    """Follow G ← forgetting·G + xxᵀ and b ← forgetting·b + desired·x."""
    count, column, gain = state.active_count[0], state.column, state.gain
    gather(column, x, state.active, count)
    variance = rank_one_update(state.rows, state.scales, count, column, forgetting, gain)
    error = desired - dot(column, state.values, count) - dot(column, state.step, count)
    add_scaled(state.step, error / variance, gain, count)
    add_scaled(state.direction, -dot(column, state.direction, count) / variance, gain, count)
    set_scaled(state.direction, 1 / forgetting, state.direction, count)
    state.multiplier[0] *= forgetting
    for i in range(0, count, WIDTH):
        store(state.diagonal, i, fma(load(column, i), load(column, i), times(forgetting, load(state.diagonal, i))))


@lean
def refit(state: LassoState, coef: Array) -> None:
    """After a solve, write the unpenalised minimiser on the active set into those entries of `coef`."""
    count = state.active_count[0]
    gather(state.column, state.gradient, state.active, count)
    multiply(state.rows, state.scales, count, state.column, state.gain)
    for i in range(count):
        coef[state.active[i]] = state.values[i] + state.gain[i]


@lean
def _descend(state: LassoState, penalty: float, bound: float) -> None:
    """Walk to the minimiser on A, dropping each variable that reaches zero on the way."""
    while True:
        if not _set_multiplier(state, penalty, bound) and not _take_step(state):
            return


@inlined
def _set_multiplier(state: LassoState, penalty: float, bound: float) -> bool:
    """Move the multiplier to the penalty, or higher if the minimiser on A would break the bound.

    Return True, to be called again, if that left only round-off of a lone variable's step, as on faint input.
    """
    count, multiplier = state.active_count[0], penalty
    rise = multiplier - state.multiplier[0]
    rate = dot(state.signs, state.direction, count)
    if rate > 0:
        norm = dot(state.signs, state.values, count) + dot(state.signs, state.step, count)
        if norm - bound > rise * rate:
            rise = (norm - bound) / rate
            multiplier = state.multiplier[0] + rise
        add_scaled(state.step, -rise, state.direction, count)
    state.multiplier[0] = multiplier
    return count == 1 and multiplier > penalty and abs(rise) * rate > _FAR * bound > 0


@inlined
def _take_step(state: LassoState) -> bool:
    """Take the step as far as the signs hold. If a variable stops it, drop that one and return True."""
    count, values, step = state.active_count[0], state.values, state.step
    blocker, length = -1, 1.0
    for start in range(0, count, WIDTH):
        crossing = above(0.0, times(load(state.signs, start), plus(load(values, start), load(step, start))))
        while crossing:
            i = start + lowest_bit(crossing)
            crossing &= crossing - 1
            if state.signs[i] * (values[i] + length * step[i]) < 0:
                blocker, length = i, -values[i] / step[i] if state.signs[i] * values[i] > 0 else 0.0
    add_scaled(values, length, step, count)
    set_scaled(step, 1 - length, step, count)
    if blocker >= 0:
        _drop(state, blocker)
    return blocker >= 0


@lean
def _drop(state: LassoState, position: int) -> None:
    """Fix one active variable at zero."""
    count, gain = state.active_count[0], state.gain
    clear(state.column, count)
    state.column[position] = 1.0
    variance = project(state.rows, state.scales, count, state.column, position, gain)
    delete(state.rows, state.scales, count, position)
    add_scaled(state.step, -state.step[position] / variance, gain, count)
    add_scaled(state.direction, -state.direction[position] / variance, gain, count)
    state.coef[state.active[position]] = state.column[position] = 0.0
    last = count - 1
    for i in range(position, last):
        state.active[i] = state.active[i + 1]
    state.active[last] = 0
    for vector in (state.values, state.diagonal, state.signs, state.step, state.direction):
        close_gap(vector, position, count)
    state.active_count[0] = last


@inlined
def _entering_move(column: Array, gain: Array, diagonal: Array, count: int, own: float) -> tuple[float, float]:
    """For column = G_Aj and own = Gⱼⱼ, w_A falls by gain = G_AA⁻¹·column as wⱼ rises. Return its uᵀGu and Σ Gᵢᵢuᵢ²."""
    return own - dot(column, gain, count), own + weighted_squares(diagonal, gain, count)


@lean
def _append(state: LassoState, gram: Array, j: int, value: float, sign: float, curvature: float) -> None:
    """Make variable j active, with the move in `gain` as the factor's new row."""
    count = state.active_count[0]
    row = state.rows[count]
    append(state.rows, state.scales, count, state.gain, curvature)
    state.active[count], state.values[count], state.diagonal[count] = j, value, gram[j, j]
    state.signs[count] = math.copysign(state.weights[j], sign)
    add_scaled(state.direction, dot(row, state.signs, count + 1) / curvature, row, count + 1)
    state.active_count[0] = count + 1


@inlined
def _admit_listed(
    state: LassoState, gram: Array, rhs: Array, waiting: int, energy: float, penalty: float, bound: float
) -> int:
    """Admit violators, the worst first, while the list stays useful: one gradient then serves many.

    A column that depends on the active ones opens a flat direction, and takes the place of the first variable
    that it drives to zero. The step and the direction are then mostly round-off, so the caller must compute them anew.
    """
    result, refusals = _REFUSED, 0
    for left in range(waiting, 0, -1):
        move_largest_to_end(state.violations, state.violators, left)
        outcome = _admit_last(state, gram, rhs, left, energy)
        if outcome == _ADMITTED_FLAT:
            _take_step(state)
            return outcome
        if outcome == _ADMITTED:
            _descend(state, penalty, bound)
            result, refusals = outcome, 0
        elif result == _ADMITTED:
            refusals += 1
            if refusals > _PATIENCE:
                break
    return result


@inlined
def _admit_last(state: LassoState, gram: Array, rhs: Array, waiting: int, energy: float) -> int:
    """Admit the last violator on the list, unless earlier moves have halved its violation."""
    j, listed = state.violators[waiting - 1], state.violations[waiting - 1]
    count, column, gain = state.active_count[0], state.column, state.gain
    gather_column(column, gram, j, state.active, count, state.lower_only)
    gradient = rhs[j] - dot(column, state.values, count)
    excess = abs(gradient) - state.multiplier[0] * state.weights[j]
    if excess <= 0 or 4 * excess * excess < listed * gram[j, j]:
        return _REFUSED
    multiply(state.rows, state.scales, count, column, gain)
    curvature, spread = _entering_move(column, gain, state.diagonal, count, gram[j, j])
    flat = curvature < _NEARLY_FLAT * spread
    if flat and excess * excess <= _VIOLATED**2 * spread * energy:
        return _REFUSED
    curvature = max(curvature, _FLAT * spread)
    _append(state, gram, j, 0.0, gradient, curvature)
    add_scaled(state.step, math.copysign(excess, gradient) / curvature, state.rows[count], count + 1)
    return _ADMITTED_FLAT if flat else _ADMITTED


@inlined
def _compute_gradient(state: LassoState, gram: Array, rhs: Array, size: int, lower_only: bool | None) -> float:
    """Fill `coef` and `gradient`. Return the energy."""
    count, gradient = state.active_count[0], state.gradient
    for i in range(count):
        state.coef[np.uint64(state.active[i])] = state.values[i]
    copy_from(gradient, rhs, 0, size)
    if lower_only is not None:
        subtract_symmetric(gradient, gram, state.coef, size)
    else:
        subtract_rows(gram, state.active, state.values, count, gradient[:size])
    return weighted_squares(state.diagonal, state.values, count) + 0 * dot(gradient, gradient, size)  # NaN must show


@inlined
def _is_stationary(state: LassoState, energy: float) -> bool:
    """Whether the gradient on A equals multiplier·v·s. The differences go to `column`."""
    gather(state.column, state.gradient, state.active, state.active_count[0])
    off = 0
    for i in range(0, state.active_count[0], WIDTH):
        pull = times(-state.multiplier[0], load(state.signs, i))
        residual = plus(load(state.column, i), pull)
        store(state.column, i, residual)
        allowed = times(_STATIONARY**2, fma(energy, load(state.diagonal, i), times(pull, pull)))
        off |= above(times(residual, residual), allowed)
    return off == 0


@inlined
def _recompute_step(state: LassoState) -> None:
    """Compute the step and the direction anew, from the differences in `column`."""
    multiply(state.rows, state.scales, state.active_count[0], state.column, state.step)
    multiply(state.rows, state.scales, state.active_count[0], state.signs, state.direction)


@inlined
def _drop_negligible(state: LassoState, energy: float) -> bool:
    """Drop a variable that only round-off keeps from zero, as on ties. Return whether there was one."""
    for i in range(0, state.active_count[0], WIDTH):
        own = times(times(load(state.diagonal, i), load(state.values, i)), load(state.values, i))
        position = i + lowest_bit(~above(own, _NEGLIGIBLE**2 * energy))
        if position < min(i + WIDTH, state.active_count[0]):
            _drop(state, position)
            return True
    return False


@inlined
def _list_violators(state: LassoState, gram: Array, size: int, energy: float, bound: float) -> int:
    """List the zero variables whose gradient exceeds the multiplier, with their excess²/Gⱼⱼ. Return how many."""
    multiplier, found = state.multiplier[0] * (1 + _VIOLATED), 0
    for start in range(0, size, WIDTH):
        exceeding = above(magnitude(load(state.gradient, start)), times(multiplier, load(state.weights, start)))
        exceeding &= ~nonzero(load(state.coef, start))
        while exceeding:
            j = start + lowest_bit(exceeding)
            exceeding &= exceeding - 1
            if j < size and (bound > 0 or state.weights[j] == 0) and gram[j, j] > 0:
                violation = (abs(state.gradient[j]) - multiplier * state.weights[j]) ** 2 / gram[j, j]
                if violation > _VIOLATED**2 * energy:
                    state.violators[found], state.violations[found] = j, violation
                    found += 1
    return found
