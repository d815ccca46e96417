"""Block coordinate descent for min ½‖y − Xβ‖² + λ Σ ‖β_g‖₂, where each group's columns are orthogonal.

Each step minimises over one whole group exactly, so a zero is a true zero. Anderson (1965) acceleration mixes the
last few sweeps. A solve ends only when correlations computed afresh meet the optimality conditions.

The solver keeps `state` = origin − rowsᵀβ up to date. From the data, `rows` is Xᵀ and the state is the residual.
In Gram form, `rows` is XᵀX and the state is the correlations Xᵀr themselves.
"""

import math
from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.compiler.jit import inlined, lean, lean_kernel
from shrinkcli.core.vectors import add_four_rows, add_scaled, clear, copy, count_nonzero, dot, dot_four_rows

MEMORY = 8  # the sweeps that Anderson acceleration mixes
ROUNDING = 1e-13
_NEARLY = 0.95  # a zero group whose correlation is this close to the penalty takes part in the sweeps


class Blocks(NamedTuple):
    """The problem. Every row and vector of coefficients or of state is padded with zeros to whole lanes."""

    rows: Floats
    origin: Floats
    is_gram: bool
    starts: Indices  # group g has the coefficients starts[g]:starts[g + 1]
    curvatures: Floats  # the diagonal of XᵀX
    sizes: Floats  # the Frobenius norm of each group's columns, to which rounding errors are proportional
    y_norm: float


class Iterate(NamedTuple):
    coef: Floats
    state: Floats
    earlier_coef: Floats  # the solution before the last
    penalties: Floats  # of the last solution and of the one before; 0 if there is none
    scores: Floats  # each group's ‖X_gᵀr‖/λ at the last solution
    swept: Indices  # this and the rest are scratch
    correlation: Floats
    past_coefs: Floats  # after each of the last MEMORY sweeps
    past_states: Floats
    past_steps: Floats
    overlaps: Floats  # of the past steps
    factor: Floats
    mixture: Floats


@lean_kernel
def descend_path(
    blocks: Blocks,
    iterate: Iterate,
    penalties: Floats,
    tolerances: tuple[float, float],
    most: int,
    coefs: Floats,
    states: Floats,
) -> tuple[int, bool]:
    """Fill a row of `coefs` and `states` for each penalty, up to the first with more than `most` nonzeros.

    No group's optimality condition is then out by more than λ times a tolerance, apart from rounding. The second
    tolerance is for a model with more coefficients than half the state's length, and the first for a smaller one.
    Return the rows filled, and whether the next solve stalled: it took more sweeps than Newton's method would cost.
    """
    coef, state = iterate.coef, iterate.state
    for k in range(len(penalties)):
        _extrapolate(blocks.starts, iterate, penalties[k])
        tolerance = tolerances[1] if 2 * count_nonzero(coef, len(coef)) > len(state) else tolerances[0]
        if not _solve(blocks, iterate, penalties[k], tolerance):
            return k, True
        copy(coefs[k], coef, len(coef))
        copy(states[k], state, len(state))
        if count_nonzero(coef, len(coef)) > most:
            return k + 1, False
    return len(penalties), False


@inlined
def _extrapolate(starts: Indices, iterate: Iterate, penalty: float) -> None:
    """Continue the line through the last two solutions. A group that it would carry through zero stops there."""
    coef, earlier, last, before = iterate.coef, iterate.earlier_coef, iterate.penalties[0], iterate.penalties[1]
    ratio = (penalty - last) / (last - before) if before > last > penalty else 0.0
    ratio = ratio if ratio < 2 else 0.0
    for g in range(len(starts) - 1):
        agreement = 0.0
        for j in range(starts[g], starts[g + 1]):
            coef[j], earlier[j] = coef[j] + ratio * (coef[j] - earlier[j]), coef[j]
            agreement += coef[j] * earlier[j]
        for j in range(starts[g], starts[g + 1] if agreement <= 0 else 0):
            coef[j] = 0.0
    iterate.penalties[0], iterate.penalties[1] = penalty, last


@inlined
def _solve(blocks: Blocks, iterate: Iterate, penalty: float, tolerance: float) -> bool:
    sweeps, nonzero = 0, count_nonzero(iterate.coef, len(iterate.coef))
    patience = 200 + nonzero * nonzero // (10 * len(iterate.state))
    while True:
        magnitude = _refresh(blocks, iterate)
        if sweeps and _is_optimal(blocks, iterate, penalty, tolerance, magnitude):
            return True
        count = 0
        for g in range(len(iterate.scores)):
            iterate.swept[count] = g
            count += iterate.scores[g] > _NEARLY
        remembered, lowest = 0, math.inf
        while True:
            if sweeps == patience:
                return False
            sweeps += 1
            slot = remembered % MEMORY
            error, objective = _sweep(blocks, iterate, count, penalty, tolerance, magnitude, iterate.past_steps[slot])
            if error <= 1:
                break
            if remembered > 1 and not objective <= lowest + ROUNDING * magnitude**2:  # the mixture did harm
                last = (remembered - 1) % MEMORY
                copy(iterate.coef, iterate.past_coefs[last], len(iterate.coef))
                copy(iterate.state, iterate.past_states[last], len(iterate.state))
                remembered = 0
            else:
                remembered, lowest = remembered + 1, objective
                _mix(iterate, slot, min(remembered, MEMORY))


@lean
def _refresh(blocks: Blocks, iterate: Iterate) -> float:
    """Compute the state from the coefficients. Return the size of the terms of the residual."""
    coef, energy = iterate.coef, 0.0
    copy(iterate.state, blocks.origin, len(iterate.state))
    for g in range(len(iterate.scores)):
        first, stop, group_energy = blocks.starts[g], blocks.starts[g + 1], 0.0
        for j in range(first, stop):
            iterate.correlation[j] = -coef[j]
            group_energy += blocks.curvatures[j] * coef[j] * coef[j]
        if group_energy != 0:
            _add_rows(blocks.rows, first, stop, iterate.correlation, iterate.state)
        energy += group_energy
    return blocks.y_norm + math.sqrt(energy)


@lean
def _is_optimal(blocks: Blocks, iterate: Iterate, penalty: float, tolerance: float, magnitude: float) -> bool:
    optimal, correlation = True, iterate.correlation
    for g in range(len(iterate.scores)):
        first, stop, squares = blocks.starts[g], blocks.starts[g + 1], 0.0
        _correlate(blocks, first, stop, iterate.state, correlation)
        for j in range(first, stop):
            squares += correlation[j] * correlation[j]
        violation, norm = _violation(correlation, iterate.coef, first, stop, penalty)
        iterate.scores[g] = 1.0 if norm > 0 else math.sqrt(squares) / penalty
        optimal &= violation <= tolerance * penalty + ROUNDING * blocks.sizes[g] * magnitude
    return optimal


@lean
def _sweep(
    blocks: Blocks, iterate: Iterate, count: int, penalty: float, tolerance: float, magnitude: float, step: Floats
) -> tuple[float, float]:
    """Minimise over each swept group in turn, and put the change in `step`, in units of the fitted values.

    Return the worst violation met, relative to the one allowed, and the objective up to a constant.
    """
    coef, state, correlation, curvatures = iterate.coef, iterate.state, iterate.correlation, blocks.curvatures
    error = norms = 0.0
    clear(step, len(step))
    for position in range(count):
        g = iterate.swept[position]
        first, stop = np.uint64(blocks.starts[g]), np.uint64(blocks.starts[g + 1])
        _correlate(blocks, blocks.starts[g], blocks.starts[g + 1], state, correlation)
        violation, norm = _violation(correlation, coef, blocks.starts[g], blocks.starts[g + 1], penalty)
        allowed = tolerance * penalty + ROUNDING * blocks.sizes[g] * magnitude
        if norm == 0 and violation <= allowed:
            continue
        error = max(error, violation / allowed)
        squares = 0.0
        for j in range(first, stop):
            correlation[j] += curvatures[j] * coef[j]
            squares += correlation[j] * correlation[j]
        norm = _new_norm(correlation, curvatures, first, stop, penalty, norm) if squares > penalty * penalty else 0.0
        squares = 0.0
        for j in range(first, stop):
            value = correlation[j] * norm / (curvatures[j] * norm + penalty)
            correlation[j], coef[j] = coef[j] - value, value
            step[j] = correlation[j]
            squares += value * value
        norms += math.sqrt(squares)
        _add_rows(blocks.rows, blocks.starts[g], blocks.starts[g + 1], correlation, state)
    for j in range(len(step)):
        step[j] *= math.sqrt(curvatures[j])
    if blocks.is_gram:
        return error, penalty * norms - (dot(coef, blocks.origin, len(coef)) + dot(coef, state, len(coef))) / 2
    return error, penalty * norms + dot(state, state, len(state)) / 2


@inlined
def _violation(correlation: Floats, coef: Floats, first: int, stop: int, penalty: float) -> tuple[float, float]:
    """Return the distance of a group's correlations from the penalty's subdifferential, and its ‖β‖."""
    squares = distance = 0.0
    for j in range(np.uint64(first), np.uint64(stop)):
        squares += coef[j] * coef[j]
    norm = math.sqrt(squares)
    slope = penalty / norm if norm > 0 else 0.0
    for j in range(np.uint64(first), np.uint64(stop)):
        distance += (correlation[j] - slope * coef[j]) ** 2
    return math.sqrt(distance) - (0.0 if norm > 0 else penalty), norm


@inlined
def _new_norm(c: Floats, d: Floats, first: np.uint64, stop: np.uint64, penalty: float, norm: float) -> float:
    """The group's ‖β‖ is the t at which Σ cⱼ²/(dⱼ·t + λ)² = 1.

    That sum to the power −½ is concave and nearly linear in t, so Newton's method needs a step or two.
    """
    for _ in range(100):
        total = slope = 0.0
        for j in range(first, stop):
            inverse = 1 / (d[j] * norm + penalty)
            term = (c[j] * inverse) ** 2
            total += term
            slope += term * d[j] * inverse
        step = total * (math.sqrt(total) - 1) / slope
        norm = max(norm + step, 0.0)
        if abs(step) <= 0.01 * norm:  # the error is about the step's square, and the next sweep removes it
            break
    return norm


@inlined
def _correlate(blocks: Blocks, first: int, stop: int, state: Floats, out: Floats) -> None:
    """out[first:stop] = those columns' products with the residual."""
    if blocks.is_gram:
        for j in range(first, stop):
            out[j] = state[j]
        return
    for j in range(first, stop - 3, 4):
        out[j], out[j + 1], out[j + 2], out[j + 3] = dot_four_rows(blocks.rows, j, state, len(state))
    for j in range(stop - (stop - first) % 4, stop):
        out[j] = dot(blocks.rows[j], state, len(state))


@inlined
def _add_rows(rows: Floats, first: int, stop: int, amounts: Floats, state: Floats) -> None:
    for j in range(first, stop - 3, 4):
        four = amounts[j], amounts[j + 1], amounts[j + 2], amounts[j + 3]
        add_four_rows(state, four, rows, (j, j + 1, j + 2, j + 3), len(state))
    for j in range(stop - (stop - first) % 4, stop):
        add_scaled(state, amounts[j], rows[j], len(state))


@lean
def _mix(iterate: Iterate, slot: int, count: int) -> None:
    """Remember the last sweep, and move to the affine mixture of `count` sweeps whose steps mix to the shortest."""
    coef, state, steps = iterate.coef, iterate.state, iterate.past_steps
    overlaps, factor, mixture = iterate.overlaps, iterate.factor, iterate.mixture
    copy(iterate.past_coefs[slot], coef, len(coef))
    copy(iterate.past_states[slot], state, len(state))
    for a in range(count):
        overlaps[a, slot] = overlaps[slot, a] = dot(steps[a], steps[slot], len(coef))
    for a in range(count):  # Cholesky's factorisation and the forward solve of overlaps·mixture = 1
        mixture[a] = 1.0
        for b in range(a + 1):
            entry = overlaps[a, b] * (1 + 1e-10 if a == b else 1.0)
            for c in range(b):
                entry -= factor[a, c] * factor[b, c]
            if b < a:
                factor[a, b] = entry * factor[b, b]
                mixture[a] -= factor[a, b] * mixture[b]
            else:
                factor[a, a] = 1 / math.sqrt(entry)  # the diagonal is stored inverted
        mixture[a] *= factor[a, a]
    total = 0.0
    for a in range(count - 1, -1, -1):
        for b in range(a + 1, count):
            mixture[a] -= factor[b, a] * mixture[b]
        mixture[a] *= factor[a, a]
        total += mixture[a]
    if count > 1 and 0 < total < math.inf:
        for a in range(count):
            mixture[a] /= total
        clear(coef, len(coef))
        clear(state, len(state))
        _add_rows(iterate.past_coefs, 0, count, mixture, coef)
        _add_rows(iterate.past_states, 0, count, mixture, state)
