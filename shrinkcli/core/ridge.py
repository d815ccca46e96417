"""The exact minimiser of ½ wᵀGw − bᵀw with ‖w‖₂² ≤ t, for a positive definite G that changes by samples.

It solves (G + μI)w = b, with Newton's method on 1/‖w‖ for the multiplier μ (Moré and Sorensen, 1983). The
inverse of G + μ₀I follows the samples in O(size²) and refines w for any μ near μ₀. Only when μ has moved away
is it factorised anew.
"""

import math
from typing import NamedTuple

import numpy as np

from shrinkcli.core.inverse import append, multiply, observe
from shrinkcli.core.lanes import WIDTH, aligned_zeros
from shrinkcli.core.lean import inlined, lean
from shrinkcli.core.vectors import Array, add_four_rows, add_scaled, clear, copy, dot, squared_norm

_TOLERANCE = 1e-13
_NORM_TOLERANCE = 1e-11
# Each refinement cuts the error to about |μ − μ₀|/μ₀ of itself.
_DRIFT = 0.1
_PATIENCE = 20  # steps after which round-off in the inverse is suspected
_MAX_STEPS = 10 * _PATIENCE


class RidgeState(NamedTuple):
    coef: Array
    residual: Array
    product: Array
    shifts: Array  # [μ, μ₀]
    scales: Array  # with `rows`, (G + μ₀I)⁻¹
    rows: Array


def new_state(width: int) -> RidgeState:
    """Make the state for a Gram matrix that is padded to `width`."""
    coef, residual, product, scales = aligned_zeros(4, width)
    return RidgeState(coef, residual, product, np.array([0.0, math.nan]), scales, aligned_zeros(width, width))


@inlined
def add_sample(state: RidgeState, x: Array, forgetting: float) -> None:
    """Follow G ← forgetting·G + xxᵀ."""
    observe(state.rows, state.scales, len(x), x, forgetting, state.product)
    state.shifts[1] *= forgetting


@inlined
def _factorise(state: RidgeState, gram: Array, size: int) -> None:
    shift = state.shifts[1] = state.shifts[0]
    clear(state.scales, size)
    for j in range(size):
        multiply(state.rows, state.scales, j, gram[j], state.product)
        curvature = gram[j, j] + shift - dot(gram[j], state.product, j)
        append(state.rows, state.scales, j, state.product, max(curvature, shift, 1e-15 * gram[j, j]))


@inlined
def _is_stationary(state: RidgeState, gram: Array, rhs: Array, size: int) -> bool:
    """Whether b − (G + μI)w, which goes to `residual`, is only round-off."""
    w, residual, shift = state.coef, state.residual, state.shifts[0]
    copy(residual, rhs, size)
    add_scaled(residual, -shift, w, size)
    for i in range(0, size, WIDTH):
        add_four_rows(residual, (-w[i], -w[i + 1], -w[i + 2], -w[i + 3]), gram, (i, i + 1, i + 2, i + 3), size)
    energy = misfit = 0.0
    for i in range(size):
        energy += (gram[i, i] + shift) * w[i] * w[i]
        misfit += residual[i] * residual[i] / (gram[i, i] + shift)
    return misfit <= _TOLERANCE**2 * size * energy


@lean
def solve(state: RidgeState, gram: Array, rhs: Array, size: int, bound: float) -> bool:
    """Solve for a bound that is positive and binds. Return whether the optimality conditions hold."""
    w, product, shifts = state.coef, state.product, state.shifts
    for step in range(_MAX_STEPS):
        if _is_stationary(state, gram, rhs, size):
            excess = squared_norm(w, size) / bound - 1
            if excess <= _NORM_TOLERANCE and (excess >= -_NORM_TOLERANCE or shifts[0] == 0):
                return True
        if not abs(shifts[0] - shifts[1]) <= _DRIFT * shifts[1] or step % _PATIENCE == _PATIENCE - 1:
            _factorise(state, gram, size)
        multiply(state.rows, state.scales, size, state.residual, product)
        add_scaled(w, 1.0, product, size)
        multiply(state.rows, state.scales, size, w, product)
        norm = squared_norm(w, size)
        rise = max(norm / dot(w, product, size) * (math.sqrt(norm / bound) - 1), -shifts[0])
        shifts[0] += rise
        add_scaled(w, -rise, product, size)
    return False
