"""The vector library of all kernels.

Most functions work on `size` elements rounded up to whole lanes, and so need padded arrays (see arrays.py). Those
from `inner` on take real arrays of any length.
"""

import math
from typing import Any

import numpy as np

from shrinkcli.core.arrays import PADDING, Array, Floats, Indices
from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.compiler.lanes import (
    WIDTH,
    above,
    conjugate,
    count_bits,
    fma,
    lane,
    load,
    load_first,
    magnitude,
    nonzero,
    plus,
    prefetch,
    real_part,
    squared,
    store,
    store_first,
    times,
    total,
    where,
    zero_lanes,
)

FITS_L1 = 96  # the size of the largest triangle that stays in the first cache
_LEAST_MODULUS = 1e-150  # the square of a smaller number may underflow

Four = tuple[Any, Any, Any, Any]


@inlined
def dot(first: Array, second: Array, size: int) -> Any:
    """Σ firstᵢ·secondᵢ, with no conjugate."""
    partial = zero_lanes(first)
    for i in range(0, size, WIDTH):
        partial = fma(load(first, i), load(second, i), partial)
    return total(partial)


@inlined
def dot_conjugate(first: Array, second: Array, size: int) -> Any:
    """Σ firstᵢ·secondᵢ*."""
    a = b = c = d = zero_lanes(first)  # four sums take turns, so that none waits for its last product
    for i in range(0, size, WIDTH):
        a, b, c, d = b, c, d, fma(load(first, i), conjugate(load(second, i)), a)
    return total(plus(plus(a, b), plus(c, d)))


@inlined
def squared_norm(vector: Array, size: int) -> float:
    """Σ |vectorᵢ|²."""
    return dot_conjugate(vector, vector, size).real


@inlined
def weighted_squares(weights: Floats, vector: Floats, size: int) -> float:
    """Σ weightsᵢ·vectorᵢ²."""
    partial = zero_lanes(vector)
    for i in range(0, size, WIDTH):
        partial = fma(times(load(weights, i), load(vector, i)), load(vector, i), partial)
    return total(partial)


@inlined
def l1_norm(vector: Array, size: int) -> float:
    """Σ |vectorᵢ|."""
    partial = real_part(zero_lanes(vector))
    for i in range(0, size, WIDTH):
        partial = plus(magnitude(load(vector, i)), partial)
    return total(partial)


@inlined
def largest_magnitude(vector: Array, size: int) -> float:
    """max |vectorᵢ|."""
    partial, largest = real_part(zero_lanes(vector)), 0.0
    for i in range(0, size, WIDTH):
        lanes = magnitude(load(vector, i))
        partial = where(above(lanes, partial), lanes, partial)
    for i in range(WIDTH):
        largest = max(largest, lane(partial, i))
    return largest


@inlined
def count_nonzero(vector: Array, size: int) -> int:
    count = 0
    for i in range(0, size, WIDTH):
        count += count_bits(nonzero(load(vector, i)))
    return count


@inlined
def add_scaled(target: Array, amount: Any, source: Array, size: int) -> None:
    """target += amount·source."""
    for i in range(0, size, WIDTH):
        store(target, i, fma(amount, load(source, i), load(target, i)))


@inlined
def add_conjugate(target: Array, amount: Any, source: Array, size: int) -> None:
    """target += amount·source*."""
    for i in range(0, size, WIDTH):
        store(target, i, fma(amount, conjugate(load(source, i)), load(target, i)))


@inlined
def set_scaled(target: Array, amount: Any, source: Array, size: int) -> None:
    """target = amount·source."""
    for i in range(0, size, WIDTH):
        store(target, i, fma(amount, load(source, i), zero_lanes(target)))  # the sum turns −0 into 0


@inlined
def set_product(target: Floats, first: Floats, second: Floats, size: int) -> None:
    """targetᵢ = firstᵢ·secondᵢ."""
    for i in range(0, size, WIDTH):
        store(target, i, times(load(first, i), load(second, i)))


@inlined
def move_and_sign(
    vector: Floats, amount: float, direction: Floats, signs: Floats, changes: Floats, zero: float, doubtful: float
) -> tuple[float, bool]:
    """In one pass, vector += amount·direction and signs = sign(vector), with how far each moved in `changes`.

    An element within `zero` of 0 has sign 0. Return Σ signsᵢ·vectorᵢ, and whether some zero < |vectorᵢ| < doubtful.
    """
    partial, between = zero_lanes(vector), 0
    for i in range(0, len(vector), WIDTH):
        lanes = fma(amount, load(direction, i), load(vector, i))
        new = where(above(lanes, zero), 1.0, where(above(-zero, lanes), -1.0, 0.0))
        store(vector, i, lanes)
        store(changes, i, fma(-1.0, load(signs, i), new))
        store(signs, i, new)
        partial = fma(new, lanes, partial)
        between |= above(magnitude(lanes), zero) & above(doubtful, magnitude(lanes))
    return total(partial), between != 0


@inlined
def copy(target: Array, source: Array, size: int) -> None:
    """target = source."""
    for i in range(0, size, WIDTH):
        store(target, i, load(source, i))


@inlined
def copy_from(target: Array, source: Array, start: int, size: int) -> None:
    """target = source[start : start + size], padded with zeros. The source need not be padded."""
    whole = size - size % WIDTH
    for i in range(0, whole, WIDTH):
        store(target, i, load(source, start + i))
    if whole < size:
        store(target, whole, load_first(source, start + whole, size - whole))


@inlined
def copy_and_dots(target: Array, source: Array, start: int, other: Array, size: int) -> tuple[Any, float]:
    """In one pass, `copy_from`, the target's `dot` with another vector, and its `squared_norm`, if that is used."""
    whole = size - size % WIDTH
    a = b = c = d = zero_lanes(target)
    e = f = real_part(a)
    for i in range(0, whole, WIDTH):
        lanes = load(source, start + i)
        store(target, i, lanes)
        a, b, c, d, e, f = b, c, d, fma(lanes, load(other, i), a), f, plus(squared(lanes), e)
    if whole < size:
        lanes = load_first(source, start + whole, size - whole)
        store(target, whole, lanes)
        a, e = fma(lanes, load(other, whole), a), plus(squared(lanes), e)
    return total(plus(plus(a, b), plus(c, d))), total(plus(e, f))


@inlined
def clear(target: Array, size: int) -> None:
    """target = 0."""
    for i in range(0, size, WIDTH):
        store(target, i, zero_lanes(target))


@lean
def close_gap(vector: Floats, index: int, size: int) -> None:
    """Remove one of `size` elements. Those after it move down, and a zero follows them."""
    for i in range(index, size - 1, WIDTH):
        count = min(size - 1 - i, WIDTH)
        store_first(vector, i, count, load_first(vector, i + 1, count))
    vector[size - 1] = 0.0


@inlined
def fetch_next_band(matrix: Array, size: int, top: int, column: int) -> None:
    """Ask for the entries PADDING rows below those in use. Rows are too short for the CPU to fetch ahead by itself."""
    if size > FITS_L1:
        for row in range(WIDTH):
            prefetch(matrix, top + row + PADDING, column)


@inlined
def dot_four_rows(matrix: Array, top: int, vector: Array, size: int) -> Four:
    """The products of a vector with four consecutive rows, which share its loads."""
    first = second = third = fourth = zero_lanes(vector)
    for i in range(0, size, WIDTH):
        lanes = load(vector, i)
        first = fma(load(matrix, (top, i)), lanes, first)
        second = fma(load(matrix, (top + 1, i)), lanes, second)
        third = fma(load(matrix, (top + 2, i)), lanes, third)
        fourth = fma(load(matrix, (top + 3, i)), lanes, fourth)
    return total(first), total(second), total(third), total(fourth)


@inlined
def add_four_rows(target: Array, amounts: Four, matrix: Array, rows: Four, size: int) -> None:
    """target += Σ amountsₖ·matrix[rowsₖ]."""
    for i in range(0, size, WIDTH):
        lanes = fma(amounts[0], load(matrix, (rows[0], i)), load(target, i))
        lanes = fma(amounts[1], load(matrix, (rows[1], i)), lanes)
        lanes = fma(amounts[2], load(matrix, (rows[2], i)), lanes)
        store(target, i, fma(amounts[3], load(matrix, (rows[3], i)), lanes))


@lean
def inner(first: Floats, second: Floats, size: int) -> float:
    """`dot` of exactly `size` elements."""
    whole = size - size % WIDTH
    rest = size - whole
    tail = total(times(load_first(first, whole, rest), load_first(second, whole, rest))) if rest else 0.0
    return dot(first, second, whole) + tail


@lean
def add_products(matrix: Floats, chosen: Indices, count: int, first: Any, vector: Floats, out: Floats) -> None:
    """out[a] += matrix[chosen[a], first:]·vector, four rows at a time so that they share the vector's loads."""
    rest, last = len(vector) % WIDTH, count - 1
    whole = len(vector) - rest
    for a in range(0, count, 4):
        rows = chosen[a], chosen[min(a + 1, last)], chosen[min(a + 2, last)], chosen[min(a + 3, last)]
        s0 = s1 = s2 = s3 = zero_lanes(vector)
        if rest:
            lanes, column = load_first(vector, whole, rest), first + whole
            s0 = times(load_first(matrix, (rows[0], column), rest), lanes)
            s1 = times(load_first(matrix, (rows[1], column), rest), lanes)
            s2 = times(load_first(matrix, (rows[2], column), rest), lanes)
            s3 = times(load_first(matrix, (rows[3], column), rest), lanes)
        for i in range(0, whole, WIDTH):
            lanes, column = load(vector, i), first + i
            s0 = fma(load(matrix, (rows[0], column)), lanes, s0)
            s1 = fma(load(matrix, (rows[1], column)), lanes, s1)
            s2 = fma(load(matrix, (rows[2], column)), lanes, s2)
            s3 = fma(load(matrix, (rows[3], column)), lanes, s3)
        sums = total(s0), total(s1), total(s2), total(s3)
        for b in range(min(4, count - a)):
            out[a + b] += sums[b]


@lean
def set_products(matrix: Floats, chosen: Indices, count: int, vector: Floats, out: Floats) -> None:
    for a in range(count):
        out[a] = 0.0
    add_products(matrix, chosen, count, 0, vector, out)


@lean
def subtract_rows(matrix: Floats, chosen: Indices, factors: Floats, count: int, out: Floats) -> None:
    """out −= Σ factors[a]·matrix[chosen[a]], four rows at a time so that they share the loads and stores of `out`."""
    rest, grouped = len(out) % WIDTH, count - count % 4
    whole = len(out) - rest
    for a in range(0, grouped, 4):
        amounts = -factors[a], -factors[a + 1], -factors[a + 2], -factors[a + 3]
        add_four_rows(out, amounts, matrix, (chosen[a], chosen[a + 1], chosen[a + 2], chosen[a + 3]), whole)
    for a in range(grouped, count):
        add_scaled(out, -factors[a], matrix[chosen[a]], whole)
    if rest:
        lanes = load_first(out, whole, rest)
        for a in range(count):
            lanes = fma(-factors[a], load_first(matrix, (chosen[a], whole), rest), lanes)
        store_first(out, whole, rest, lanes)


@inlined
def gather(target: Floats, source: Floats, positions: Indices, count: int) -> None:
    """targetᵢ = source[positionsᵢ]."""
    for i in range(count):
        target[i] = source[np.uint64(positions[i])]  # unsigned, so that numba tests for no negative index


@inlined
def square(value: Any) -> float:
    """|value|²."""
    return (value * value.conjugate()).real


@inlined
def modulus(value: Any) -> float:
    """|value|, in a form that vectorises for complex numbers too."""
    return math.sqrt(square(value)) if isinstance(value, complex) else abs(value)


@inlined
def signed(size: float, value: Any) -> Any:
    """size·value/|value|, or 0 for 0, in a form that vectorises. The size is not negative."""
    if isinstance(value, complex):
        scale = size / max(modulus(value), _LEAST_MODULUS)
        return complex(scale * value.real, scale * value.imag)
    return math.copysign(size, value) if value != 0 else 0.0
