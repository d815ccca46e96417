"""The exact lasso on a delay line of M taps with K nonzero, in about O(M + K²) for each sample.

- R has shift structure. With cₗ(k) = λcₗ(k−1) + x(k)x(k−l), Rᵢⱼ(k) is c at lag |i − j| and time k − min(i, j).
  So a ring that gains one row for each sample holds every entry.
- core/lasso.py solves on the members, a few more taps than are nonzero, whose block of R is kept as a matrix.
- Safe screening proves that every other tap is zero. With weights w₀ frozen, h = p − Rw₀ follows the samples in O(M).
  The true gradient is h − RΔ with Δ = w − w₀, and by Cauchy–Schwarz |(RΔ)ⱼ| ≤ √(Rⱼⱼ·ΔᵀRΔ). A tap whose |hⱼ| comes that
  near the penalty becomes a member.
- Once the zero members have cost as much as it does, the weights are frozen anew from R and p, and those members leave.

Inputs that are no delay line have no ring, and every tap is a member.
"""

import math
from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import PADDING, Array, Floats, Indices, aligned_zeros, padded, square_zeros
from shrinkcli.core.compiler.jit import inlined, lean, lean_kernel
from shrinkcli.core.compiler.lanes import WIDTH, above, fma, load, lowest_bit, magnitude, store, times
from shrinkcli.core.lasso import LassoState, add_sample, new_state, refit, restart, solve
from shrinkcli.core.streaming.moments import Moments, automatic_penalty
from shrinkcli.core.symmetric import add_outer
from shrinkcli.core.vectors import clear, dot, gather, largest_magnitude

SOLVED, FAILED, FULL = range(3)

_COUNTS = np.dtype([("newest", np.intp), ("size", np.intp), ("waste", float), ("penalty", float)])
# Times, relative to that of reading one entry of the ring in a freeze. Only speed depends on them.
_FETCH, _UPKEEP = 4.0, 0.3  # for each entry of the members' block: once, and for each sample
_ROUND_OFF = 1e-14
_LEAST_DELTA = 1e-9  # of R's largest entry, and so about how far it moves the optimality conditions


class Screen(NamedTuple):
    ring: Floats
    gradient: Floats  # h
    places: Indices  # of each tap among the members, or −1
    listed: Indices  # scratch
    counts: Array  # the ring's newest row; how many members; the time that zero ones took since the freeze; penalty
    members: Indices  # the fields from here on are in the members' order
    frozen: Floats
    x: Floats
    rhs: Floats
    gram: Floats


def new_screen(taps: int, capacity: int) -> tuple[Screen, LassoState]:
    whole = square_zeros(taps), aligned_zeros(padded(taps)), np.full(taps, -1), np.zeros(taps, np.intp)
    return _with_room(capacity, *whole, np.zeros(1, _COUNTS))


def enlarged(screen: Screen, solver: LassoState, capacity: int) -> tuple[Screen, LassoState]:
    larger = _with_room(capacity, *screen[:5])
    for new, old in zip((*larger[0][5:], *larger[1]), (*screen[5:], *solver), strict=True):
        if isinstance(new, np.ndarray) and isinstance(old, np.ndarray):
            new[tuple(map(slice, old.shape))] = old
    return larger


def without_ring(screen: Screen, solver: LassoState, moments: Moments) -> tuple[Screen, LassoState]:
    if len(screen.members) < len(screen.places):
        screen, solver = enlarged(screen, solver, len(screen.places))
    _join_all(screen, moments, np.flatnonzero(screen.places < 0))
    return screen._replace(ring=np.zeros((0, 0))), solver


def _with_room(capacity: int, *whole: Array) -> tuple[Screen, LassoState]:
    fields = *whole, np.zeros(capacity, np.intp), *aligned_zeros(3, padded(capacity)), square_zeros(capacity)
    return Screen._make(fields), new_state(capacity, lower_only=True)


@inlined
def follow_sample(screen: Screen, solver: LassoState, moments: Moments, priors: int, x: Floats, desired: float) -> None:
    """Follow what `add_moments` just took in."""
    counts, ring, gradient, forgetting = screen.counts[0], screen.ring, screen.gradient, moments.forgetting
    gather(screen.x, x, screen.members, counts.size)
    if len(ring):
        last, error = counts.newest, desired - dot(screen.x, screen.frozen, counts.size)
        counts.newest = newest = _row(screen, len(ring) - 1)
        for i in range(0, len(x), WIDTH):
            store(ring, (newest, i), fma(x[0], load(x, i), times(forgetting, load(ring, (last, i)))))
            store(gradient, i, fma(error, load(x, i), times(forgetting, load(gradient, i))))
    add_sample(solver, screen.x, desired, forgetting)
    add_outer(screen.gram, forgetting, screen.x, screen.x, counts.size, lower=True)
    for prior in moments.new_priors[:priors]:
        place = screen.places[prior.tap]
        gradient[prior.tap] += prior.delta * (prior.centre - (screen.frozen[place] if place >= 0 else 0.0))
        if place >= 0:
            screen.gram[place, place] += prior.delta
            if solver.coef[place] != 0:
                clear(screen.x, counts.size)
                screen.x[place] = math.sqrt(prior.delta)
                add_sample(solver, screen.x, screen.x[place] * prior.centre, 1.0)


@inlined
def solve_screened(screen: Screen, solver: LassoState, moments: Moments, weights: Floats, bound: float) -> int:
    """Bring `weights` from the last answer to the new one. After FULL, enlarge the screen and call again."""
    counts, taps, fresh = screen.counts[0], len(screen.places), False
    while True:
        gather(screen.rhs, moments.rhs, screen.members, counts.size)
        if not solve(solver, screen.gram, screen.rhs, counts.size, counts.penalty, bound):
            _regularise(screen, solver, moments)
            if not solve(solver, screen.gram, screen.rhs, counts.size, counts.penalty, bound):
                return FAILED
        for i in range(counts.size):
            weights[np.uint64(screen.members[i])] = solver.coef[i]
        if not len(screen.ring):
            return SOLVED
        size, active, level = counts.size, solver.active_count[0], solver.multiplier[0]
        found = _list_suspects(screen, moments, level, _distance(screen, solver))
        counts.waste += _UPKEEP * (size - active) * (size + active + 32) + _FETCH * found * (size + found / 2)
        # With a dense answer, most members would soon be back.
        stale = not fresh and 3 * active < taps and counts.waste > taps * (active + 2) + _FETCH * active**2 / 2
        if stale:
            _freeze(screen, solver, moments, weights)
            found, fresh = _list_suspects(screen, moments, level, 0.0), True
        if counts.size + found > len(screen.members):
            return FULL
        for j in screen.listed[:found]:
            place = _join(screen, moments, j)
            stale |= abs(moments.rhs[j] - dot(screen.gram[place], solver.coef, place)) > level
        if not stale:
            return SOLVED


@inlined
def write_refit(screen: Screen, solver: LassoState, weights: Floats) -> None:
    """After a solve, replace the nonzero weights by the minimiser of J on their taps."""
    refit(solver, screen.x)
    for place in solver.active[: solver.active_count[0]]:
        weights[screen.members[place]] = screen.x[place]


@inlined
def find_penalty(screen: Screen, solver: LassoState, moments: Moments) -> float:
    """The automatic one, between `follow_sample` and the solve."""
    count = solver.active_count[0]
    for i in range(count):
        screen.listed[i] = screen.members[np.uint64(solver.active[i])]
        screen.rhs[i] = solver.values[i] + solver.step[i] + solver.multiplier[0] * solver.direction[i]
    return automatic_penalty(moments, screen.listed[:count], screen.rhs, dot(solver.signs, solver.direction, count))


@lean
def _regularise(screen: Screen, solver: LassoState, moments: Moments) -> None:
    """Raise δ a little. After a tone or a leap in level, R can be too near singular to solve with a bound."""
    delta = _LEAST_DELTA * largest_magnitude(moments.diagonal, len(moments.diagonal))
    for j in range(len(screen.places)):
        moments.priors[j] += delta
        moments.diagonal[j] += delta
    for i in range(screen.counts[0].size):
        screen.gram[i, i] += delta
        screen.gradient[screen.members[i]] -= delta * screen.frozen[i]
        solver.coef[i] = 0.0
    restart(solver, screen.gram, screen.counts[0].size)


@inlined
def _row(screen: Screen, age: int) -> int:
    row = screen.counts[0].newest + age
    return row if row < len(screen.ring) else row - len(screen.ring)


@inlined
def _distance(screen: Screen, solver: LassoState) -> float:
    """ΔᵀRΔ, or a little more. Δ is zero beyond the members, and on them RΔ is h less the true gradient."""
    distance = 0.0
    for i in range(screen.counts[0].size):
        change = solver.coef[i] - screen.frozen[i]
        distance += change * (screen.gradient[np.uint64(screen.members[i])] - solver.gradient[i])
        distance += _ROUND_OFF * abs(change * screen.rhs[i])
    return abs(distance)


@lean
def _list_suspects(screen: Screen, moments: Moments, level: float, distance: float) -> int:
    """List the taps that are no members, and whose gradient may exceed the level. Return how many."""
    found = 0
    for start in range(0, len(screen.gradient), WIDTH):
        slack = fma(-1.0, magnitude(load(screen.gradient, start)), level)
        near = above(times(distance, load(moments.diagonal, start)), times(slack, magnitude(slack)))
        while near:
            j = start + lowest_bit(near)
            near &= near - 1
            if screen.places[j] < 0:
                screen.listed[found] = j
                found += 1
    return found


@lean
def _join(screen: Screen, moments: Moments, j: int) -> int:
    """Make tap j the last member. Return its place."""
    place, gram = screen.counts[0].size, screen.gram
    for i in range(place):
        other = screen.members[i]
        gram[place, i] = screen.ring[np.uint64(_row(screen, min(j, other))), np.uint64(abs(j - other))]
    for i in range(place - place % PADDING, place):
        gram[i, place] = gram[place, i]
    gram[place, place], screen.members[place], screen.places[j] = moments.diagonal[j], j, place
    screen.counts[0].size = place + 1
    return place


@lean_kernel
def _join_all(screen: Screen, moments: Moments, taps: Indices) -> None:
    for j in taps:
        _join(screen, moments, j)


@lean
def _freeze(screen: Screen, solver: LassoState, moments: Moments, weights: Floats) -> None:
    """Keep only the nonzero members, in the order of their taps, and compute h anew for these weights."""
    counts, members, frozen, gradient = screen.counts[0], screen.members, screen.frozen, screen.gradient
    taps, count = len(screen.places), solver.active_count[0]
    for i in range(count):
        solver.active[i] = members[solver.active[i]]
    for i in range(counts.size):
        screen.places[members[i]] = -1
        clear(screen.gram[i], i - i % PADDING + PADDING)
    for vector in (frozen, screen.x, screen.rhs, solver.coef):
        clear(vector, counts.size)
    counts.size, counts.waste = 0, 0.0
    for j in range(taps):
        gradient[j] = moments.rhs[j] - moments.priors[j] * weights[j]
        if weights[j] != 0:
            place = _join(screen, moments, j)
            frozen[place] = solver.coef[place] = weights[j]
    for i in range(count):
        solver.active[i] = screen.places[solver.active[i]]
    later = 0  # the first member after tap j
    for j in range(members[count - 1] + 1 if count else 0):
        row = screen.ring[_row(screen, j)]  # R[j, j:]
        if members[later] == j:
            later += 1
            rest, weight = gradient[j:taps], weights[j]
            for lag in range(len(rest)):
                rest[lag] -= weight * row[lag]
        product = 0.0
        for i in range(later, count):
            product += row[np.uint64(members[np.uint64(i)] - j)] * frozen[np.uint64(i)]
        gradient[j] -= product
