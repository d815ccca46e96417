"""The exact minimiser of ½ wᴴGw − Re bᴴw with ‖w‖₂² ≤ t, for a positive definite G that changes by samples.

It solves (G + μI)w = b, with Newton's method on 1/‖w‖ for the multiplier μ (Moré and Sorensen, 1983). The
inverse of G + μ₀I follows the samples in O(size²) and refines w for any μ near μ₀. Only when μ has moved away
is it factorised anew. Only a residual computed afresh from G and b ends a solve. Of G, only the lower part is read.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array, Floats, aligned_zeros, padded, square_zeros
from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.compiler.lanes import WIDTH, fma, load, over, plus, squared, store, times, total, zero_lanes
from shrinkcli.core.inverse import append, multiply, rank_one_update
from shrinkcli.core.symmetric import subtract_symmetric
from shrinkcli.core.vectors import add_conjugate, add_scaled, clear, copy, dot, dot_conjugate, set_scaled, squared_norm

_TOLERANCE = 1e-13
_NORM_TOLERANCE = 1e-11
# Each refinement cuts the error to about |μ − μ₀|/μ₀ of itself.
_DRIFT = 0.1
_SETTLED = 1e-2  # after a relative change of μ below this, the derivative of w is not worth computing again
_PATIENCE = 20  # steps after which round-off in the inverse is suspected
_MAX_STEPS = 10 * _PATIENCE


class RidgeState(NamedTuple):
    coef: Array
    residual: Array
    correction: Array
    derivative: Array  # (G + μ₀I)⁻¹w, by which w falls as μ rises
    base: Array  # the w for which `derivative` was computed
    scratch: Array
    diagonal: Floats  # of G
    shifts: Floats  # [μ, μ₀]
    scales: Array  # with `rows`, (G + μ₀I)⁻¹
    rows: Array


def new_state(size: int, dtype: Any) -> RidgeState:
    *vectors, scales = aligned_zeros(7, padded(size), dtype=dtype)
    return RidgeState._make(
        [*vectors, np.ones(padded(size)), np.array([0.0, math.nan]), scales, square_zeros(size, dtype)]
    )


@inlined
def add_sample(state: RidgeState, x: Array, desired: Any, forgetting: float) -> None:
    """Follow G ← forgetting·G + x*xᵀ and b ← forgetting·b + desired·x*, with RLS's step as a first refinement."""
    size, shifts, gain = len(x), state.shifts, state.correction
    amount = (desired - dot(x, state.coef, size)) / rank_one_update(state.rows, state.scales, size, x, forgetting, gain)
    shifts[0], shifts[1] = forgetting * shifts[0], forgetting * shifts[1]
    add_scaled(state.coef, amount, gain, size)
    set_scaled(state.residual, forgetting, state.residual, size)
    add_scaled(state.residual, (shifts[1] - shifts[0]) * amount, gain, size)


@inlined
def restart(state: RidgeState) -> None:
    """Forget the last answer, after any other change to G."""
    clear(state.coef, len(state.coef))
    state.shifts[0], state.shifts[1] = 0.0, math.nan


@inlined
def _factorise(state: RidgeState, gram: Array, size: int) -> None:
    shift = state.shifts[1] = state.shifts[0]
    clear(state.scales, size)
    for j in range(size):
        multiply(state.rows, state.scales, j, gram[j], state.correction)
        curvature = gram[j, j].real + shift - dot(gram[j], state.correction, j).real
        append(state.rows, state.scales, j, state.correction, max(curvature, shift, 1e-15 * gram[j, j].real))


@inlined
def _divide(state: RidgeState, size: int, vector: Array, out: Array) -> None:
    """out = (G + μ₀I)⁻¹·vector."""
    clear(state.scratch, size)
    add_conjugate(state.scratch, 1.0, vector, size)
    multiply(state.rows, state.scales, size, state.scratch, out)


@inlined
def _compute_residual(state: RidgeState, gram: Array, rhs: Array, size: int) -> None:
    """residual = b − (G + μI)w."""
    w, residual = state.coef, state.residual
    copy(residual, rhs, size)
    add_scaled(residual, -state.shifts[0], w, size)
    subtract_symmetric(residual, gram, w, size)


@inlined
def _is_optimal(state: RidgeState, size: int, bound: float) -> bool:
    """Whether w is on the bound, and the residual is only round-off."""
    shift, excess = state.shifts[0], squared_norm(state.coef, size) / bound - 1
    if not (excess <= _NORM_TOLERANCE and (excess >= -_NORM_TOLERANCE or shift == 0)):
        return False
    energy = misfit = zero_lanes(state.diagonal)
    for i in range(0, size, WIDTH):
        w, residual, diagonal = load(state.coef, i), load(state.residual, i), plus(shift, load(state.diagonal, i))
        energy = fma(diagonal, squared(w), energy)
        misfit = plus(over(squared(residual), diagonal), misfit)
    return total(misfit) <= _TOLERANCE**2 * size * total(energy)


@lean
def solve(state: RidgeState, gram: Array, rhs: Array, size: int, bound: float) -> bool:
    """Solve for a bound that is positive and binds. Return whether the optimality conditions hold."""
    w, correction, derivative, shifts = state.coef, state.correction, state.derivative, state.shifts
    for j in range(size):
        state.diagonal[j] = gram[j, j].real
    rise = math.inf
    for step in range(_MAX_STEPS):
        stale = not abs(shifts[0] - shifts[1]) <= _DRIFT * shifts[1] or step % _PATIENCE == _PATIENCE - 1
        if stale or step >= _PATIENCE // 2 or _is_optimal(state, size, bound):
            _compute_residual(state, gram, rhs, size)
            if _is_optimal(state, size, bound):
                return True
        if stale:
            _factorise(state, gram, size)
            rise = math.inf
        _divide(state, size, state.residual, correction)
        add_scaled(w, 1.0, correction, size)
        if step >= _PATIENCE // 2 or not abs(rise) < _SETTLED * shifts[0]:
            copy(state.base, w, size)
            _divide(state, size, w, derivative)
        norm = squared_norm(w, size)
        rise = max(norm / dot_conjugate(w, derivative, size).real * (math.sqrt(norm / bound) - 1), -shifts[0])
        drift = shifts[0] - shifts[1]
        shifts[0] += rise
        for i in range(0, size, WIDTH):  # the new residual follows from the step, with no product with G
            lanes = fma(-rise, load(derivative, i), load(w, i))
            store(w, i, lanes)
            moved = fma(-rise, load(derivative, i), load(correction, i))
            store(state.residual, i, fma(-drift, moved, times(rise, fma(-1.0, lanes, load(state.base, i)))))
    return False
