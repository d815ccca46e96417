"""The penalised lasso on complex signals: minimise ½ wᴴRw − Re pᴴw + penalty·Σ|wⱼ|.

A sign is now a phase, so this is a cone problem, and no linear system on the nonzero taps solves it. Coordinate descent
finds those taps. On coloured input it would take thousands of sweeps to converge, so Newton's method does that, on each
weight's parts along and across its phase. Only a gradient computed afresh from R and p ends a solve.
"""

import math
from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array, Floats, Indices, aligned_zeros, padded, square_zeros
from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.inverse import append, multiply
from shrinkcli.core.streaming.moments import AUTOMATIC, Moments, automatic_penalty
from shrinkcli.core.vectors import clear, copy, dot, square

_TOLERANCE = 1e-11  # relative to √(Rⱼⱼ·Σ Rᵢᵢ|wᵢ|²), the size of the terms in gradient j
_FLAT = 1e-14
_HALVINGS = 30


class ConeState(NamedTuple):
    gram: Array
    coef: Array
    gradient: Array
    support: Indices
    phases: Array  # this and `moves` are in the support's order
    moves: Array
    column: Floats  # the rest is real, with two entries for each nonzero tap
    product: Floats
    scales: Floats  # with `rows`, the inverse of the Hessian
    rows: Floats


def new_state(taps: int) -> ConeState:
    coef, gradient, phases, moves = aligned_zeros(4, padded(taps), dtype=complex)
    column, product, scales = aligned_zeros(3, padded(2 * taps))
    gram, support = square_zeros(taps, complex), np.zeros(taps, np.intp)
    return ConeState(gram, coef, gradient, support, phases, moves, column, product, scales, square_zeros(2 * taps))


@inlined
def advance(state: ConeState, moments: Moments, x: Array, penalty: float) -> bool:
    """Follow what `add_moments` just took in, and solve. Return whether the optimality conditions hold."""
    taps = len(state.support)
    for i in range(taps):
        for j in range(taps):
            state.gram[i, j] = moments.forgetting * state.gram[i, j] + x[i].conjugate() * x[j]
        state.gram[i, i] = moments.diagonal[i]
    if penalty == AUTOMATIC:
        count = _refit(state, moments)
        for i in range(2 * count):
            state.column[i] = 1 - i % 2
        multiply(state.rows, state.scales, 2 * count, state.column, state.product)
        rate = dot(state.column, state.product, 2 * count)
        penalty = automatic_penalty(moments, state.support[:count], state.moves, rate)
    for _ in range(100 + 20 * taps):
        while _take_newton_step(state, moments, penalty):
            pass
        misfit = _misfit(state, moments, penalty)
        if not misfit > _TOLERANCE**2:
            return not math.isnan(misfit)
        _sweep(state, penalty)
    return False


@inlined
def write_weights(state: ConeState, moments: Moments, weights: Array, relaxed: bool) -> None:
    copy(weights, state.coef, len(weights))
    for i in range(_refit(state, moments) if relaxed else 0):
        weights[state.support[i]] = state.moves[i]


@lean
def _misfit(state: ConeState, moments: Moments, penalty: float) -> float:
    """Fill `gradient`. Return the square of its worst relative miss of the optimality conditions."""
    energy = worst = 0.0
    for j in range(len(state.support)):
        w, slope = state.coef[j], moments.rhs[j] - dot(state.gram[j], state.coef, len(state.coef))
        state.gradient[j] = slope
        energy += moments.diagonal[j] * square(w) + 0 * square(slope)  # NaN must show
        excess = abs(slope - penalty / abs(w) * w) if w != 0 else abs(slope) - penalty
        if excess > 0:
            worst = max(worst, excess**2 / moments.diagonal[j])
    return worst / energy if worst > 0 else 0 * energy


@inlined
def _sweep(state: ConeState, penalty: float) -> None:
    for j in range(len(state.support)):
        own = state.gram[j, j].real
        target = state.gradient[j] + own * state.coef[j]
        new = (1 - penalty / abs(target)) / own * target if abs(target) > penalty else 0j
        change, state.coef[j] = new - state.coef[j], new
        for i in range(len(state.support) if change != 0 else 0):
            state.gradient[i] -= change * state.gram[j, i].conjugate()


@lean
def _find_moves(state: ConeState, moments: Moments, penalty: float) -> int:
    """Fill `support`, `phases` and `moves` with Newton's step on the nonzero taps. Return how many those are."""
    support, phases, column, product, count = state.support, state.phases, state.column, state.product, 0
    clear(state.scales, len(state.scales))
    for j in range(len(support)):
        if state.coef[j] != 0:
            support[count], phases[count] = j, 1 / abs(state.coef[j]) * state.coef[j]
            for across in range(2):
                size, turn = 2 * count + across, phases[count] * (1j if across else 1)
                for i in range(count + 1):
                    entry = (state.gram[j, support[i]] * phases[i]).conjugate() * turn
                    column[2 * i], column[2 * i + 1] = entry.real, entry.imag
                clear(product, size + 1)
                multiply(state.rows, state.scales, size, column, product)
                curvature = column[size] + across * penalty / abs(state.coef[j]) - dot(column, product, size)
                append(state.rows, state.scales, size, product, max(curvature, _FLAT * column[size]))
            count += 1
    for i, j in enumerate(support[:count]):
        state.gradient[j] = moments.rhs[j] - dot(state.gram[j], state.coef, len(state.coef))
        slope = state.gradient[j] * phases[i].conjugate() - penalty
        column[2 * i], column[2 * i + 1] = slope.real, slope.imag
    multiply(state.rows, state.scales, 2 * count, column, product)
    for i in range(count):
        state.moves[i] = complex(product[2 * i], product[2 * i + 1]) * phases[i]
    return count


@lean
def _refit(state: ConeState, moments: Moments) -> int:
    """Put the minimiser of J on the nonzero taps in `moves`. Return how many those are."""
    count = _find_moves(state, moments, 0.0)
    for i in range(count):
        state.moves[i] += state.coef[state.support[i]]
    return count


@inlined
def _take_newton_step(state: ConeState, moments: Moments, penalty: float) -> bool:
    """Go as far as lowers the cost. If a weight would pass zero, drop it there and return True."""
    count, blocker, length = _find_moves(state, moments, penalty), -1, 1.0
    support, changes = state.support[:count], state.phases
    for i, j in enumerate(support):
        if penalty > 0 and abs(state.coef[j]) + length * state.product[2 * i] < 0:
            blocker, length = i, -abs(state.coef[j]) / state.product[2 * i]
    for _ in range(_HALVINGS):
        rise = 0.0
        for i, j in enumerate(support):
            w = state.coef[j]
            change = changes[i] = -w if i == blocker else length * state.moves[i]
            # |w + change| − |w| is written so that nothing cancels.
            slope = penalty / (abs(w + change) + abs(w)) * (2 * w + change) - state.gradient[j]
            slope += state.gram[j, j] * change * 0.5
            for earlier in range(i):
                slope += state.gram[j, support[earlier]] * changes[earlier]
            rise += (change.conjugate() * slope).real
        if rise <= 0:
            for i, j in enumerate(support):
                state.coef[j] += changes[i]
            return blocker >= 0
        blocker, length = -1, length / 2
    return False
