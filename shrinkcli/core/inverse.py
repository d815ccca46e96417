"""The inverse of a Gram matrix, kept as P = Σⱼ dⱼ uⱼ uⱼᴴ and changed in O(size²).

uⱼ is row j of a unit lower triangle, `rows`, and dⱼ > 0 is `scales[j]` (Bierman's U-D form). It costs as much
as updating P itself, but round-off cannot make it indefinite, and no product needs a triangular solve.
Both arrays are padded to whole lanes. Beyond `size` the scales are zero.
"""

from typing import Any

import numpy as np

from shrinkcli.core.lanes import WIDTH, fma, lane_count, load, store
from shrinkcli.core.lean import inlined, lean
from shrinkcli.core.vectors import Array, add_four_rows, clear, dot_four_rows, set_scaled, squared_norm

# The variance of a measurement that is meant to be exact: it only keeps 0/0 away.
_EXACT = 1e-200
_FIRST_ROW: Any = np.int64(0)  # for a literal 0, numba would compile the update a second time


@lean
def multiply(rows: Array, scales: Array, size: int, vector: Array, product: Array) -> None:
    """product = P·conj(vector)."""
    clear(product, size)
    for top in range(0, size, WIDTH):
        first, second, third, fourth = dot_four_rows(rows, top, vector, top + WIDTH)
        amounts = (
            scales[top] * first.conjugate(),
            scales[top + 1] * second.conjugate(),
            scales[top + 2] * third.conjugate(),
            scales[top + 3] * fourth.conjugate(),
        )
        add_four_rows(product, amounts, rows, (top, top + 1, top + 2, top + 3), top + WIDTH)


@inlined
def _rescale(scales: Array, row: int, projection: Any, before: float, growth: float) -> tuple[Any, Any, float]:
    """Update dⱼ. Return uⱼ's share in the gain, the gain's share in uⱼ, and α so far."""
    share = scales[row] * projection.conjugate()
    after = before + (share * projection).real
    scales[row] *= growth * (before / after)
    return share, -projection / before, after


@inlined
def _exchange(rows: Array, row: int, column: int, share: Any, pull: Any, gain: Any) -> Any:
    old = load(rows, (row, column))
    store(rows, (row, column), fma(pull, gain, old))
    return fma(share, old, gain)


@inlined
def observe(rows: Array, scales: Array, size: int, x: Array, forgetting: float, gain: Array) -> float:
    """Follow G ← λG + x*xᵀ. Return α = λ + xᵀPx*, and put Px* in `gain`, both with the old P."""
    return _update(rows, scales, _FIRST_ROW, size, x, forgetting, 1 / forgetting, gain)


@inlined
def confine(rows: Array, scales: Array, size: int, normal: Array, skip: int, gain: Array) -> float:
    """Confine P to the plane cᵀw = 0, for a normal c that starts with `skip` zeros. Return as `observe`."""
    return _update(rows, scales, skip - skip % WIDTH, size, normal, _EXACT, 1.0, gain)


@lean
def _update(
    rows: Array, scales: Array, start: int, size: int, x: Array, noise: float, growth: float, gain: Array
) -> float:
    """Replace P by growth·(P − g gᴴ/α), with g = Px* and α = noise + xᵀg, from row `start` on."""
    clear(gain, size)
    variance = noise
    if start >= size:
        return noise
    first, second, third, fourth = dot_four_rows(rows, start, x, start + WIDTH)
    for top in range(start, size, WIDTH):
        share0, pull0, variance = _rescale(scales, top, first, variance, growth)
        share1, pull1, variance = _rescale(scales, top + 1, second, variance, growth)
        share2, pull2, variance = _rescale(scales, top + 2, third, variance, growth)
        share3, pull3, variance = _rescale(scales, top + 3, fourth, variance, growth)
        if top + WIDTH < size:  # the next rows' products run while the divisions above finish
            first, second, third, fourth = dot_four_rows(rows, top + WIDTH, x, top + 2 * WIDTH)
        for i in range(0, top + WIDTH, lane_count(x)):
            lanes = _exchange(rows, top, i, share0, pull0, load(gain, i))
            lanes = _exchange(rows, top + 1, i, share1, pull1, lanes)
            lanes = _exchange(rows, top + 2, i, share2, pull2, lanes)
            store(gain, i, _exchange(rows, top + 3, i, share3, pull3, lanes))
    return variance


@inlined
def append(rows: Array, scales: Array, size: int, product: Array, curvature: float) -> None:
    """Add a variable whose Gram column is g above γ, given product = P·g and curvature = γ − gᵀP·g."""
    set_scaled(rows[size], -1.0, product, size)
    rows[size, size], scales[size] = 1.0, 1 / curvature


@lean
def trace(rows: Array, scales: Array, size: int) -> float:
    """The sum of P's diagonal."""
    result = 0.0
    for row in range(size):
        result += scales[row] * squared_norm(rows[row], row + 1)
    return result


@lean
def delete(rows: Array, scales: Array, size: int, index: int) -> None:
    """Close the gap of a variable that `confine` has fixed."""
    for row in range(index, size - 1):
        for i in range(0, index, WIDTH):
            store(rows, (row, i), load(rows, (row + 1, i)))
        for i in range(index, row + 1):
            rows[row, i] = rows[row + 1, i + 1]
        for i in range(row + 1, min(index + WIDTH, size)):
            rows[row, i] = 0.0
        scales[row] = scales[row + 1]
    clear(rows[size - 1], size)
    scales[size - 1] = 0.0
