"""Vector and matrix products for kernels. Each works on `size` elements, rounded up to whole lanes."""

import math
from typing import Any

from numpy.typing import NDArray

from shrinkcli.core.lanes import conjugate, fma, lane_count, load, store, total, zero_lanes
from shrinkcli.core.lean import inlined

Array = NDArray[Any]
Four = tuple[Any, Any, Any, Any]


@inlined
def dot(first: Array, second: Array, size: int) -> Any:
    """Σ firstᵢ·secondᵢ, with no conjugate."""
    partial = zero_lanes(first)
    for i in range(0, size, lane_count(first)):
        partial = fma(load(first, i), load(second, i), partial)
    return total(partial)


@inlined
def squared_norm(vector: Array, size: int) -> float:
    """Σ |vectorᵢ|²."""
    partial = zero_lanes(vector)
    for i in range(0, size, lane_count(vector)):
        partial = fma(load(vector, i), conjugate(load(vector, i)), partial)
    return total(partial).real


@inlined
def l1_norm(vector: Array, size: int) -> float:
    """Σ |vectorᵢ|."""
    norm = 0.0
    for i in range(size):
        norm += abs(vector[i])
    return norm


@inlined
def add_scaled(target: Array, amount: Any, source: Array, size: int) -> None:
    """target += amount·source."""
    for i in range(0, size, lane_count(target)):
        store(target, i, fma(amount, load(source, i), load(target, i)))


@inlined
def set_scaled(target: Array, amount: Any, source: Array, size: int) -> None:
    """target = amount·source."""
    for i in range(0, size, lane_count(target)):
        store(target, i, fma(amount, load(source, i), zero_lanes(target)))


@inlined
def copy(target: Array, source: Array, size: int) -> None:
    """target = source."""
    for i in range(0, size, lane_count(target)):
        store(target, i, load(source, i))


@inlined
def clear(target: Array, size: int) -> None:
    """target = 0."""
    for i in range(0, size, lane_count(target)):
        store(target, i, zero_lanes(target))


@inlined
def dot_four_rows(matrix: Array, top: int, vector: Array, size: int) -> Four:
    """The products of a vector with four consecutive rows, which share its loads."""
    first = second = third = fourth = zero_lanes(vector)
    for i in range(0, size, lane_count(vector)):
        lanes = load(vector, i)
        first = fma(load(matrix, (top, i)), lanes, first)
        second = fma(load(matrix, (top + 1, i)), lanes, second)
        third = fma(load(matrix, (top + 2, i)), lanes, third)
        fourth = fma(load(matrix, (top + 3, i)), lanes, fourth)
    return total(first), total(second), total(third), total(fourth)


@inlined
def add_four_rows(target: Array, amounts: Four, matrix: Array, rows: Four, size: int) -> None:
    """target += Σ amountsₖ·matrix[rowsₖ]."""
    for i in range(0, size, lane_count(target)):
        lanes = fma(amounts[0], load(matrix, (rows[0], i)), load(target, i))
        lanes = fma(amounts[1], load(matrix, (rows[1], i)), lanes)
        lanes = fma(amounts[2], load(matrix, (rows[2], i)), lanes)
        store(target, i, fma(amounts[3], load(matrix, (rows[3], i)), lanes))


@inlined
def sign(value: float) -> float:
    """−1, 0 or 1, in a form that vectorises."""
    return math.copysign(1.0, value) if value != 0 else 0.0
