"""Vector and matrix products for kernels. Each works on `size` elements, rounded up to whole lanes."""

from typing import Any

from numpy.typing import NDArray

from shrinkcli.core.lanes import fma, inlined, lane_count, load, store, total, zero_lanes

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
