"""The inverse of a Gram matrix, kept as P = Σⱼ dⱼ uⱼ uⱼᴴ and changed in O(size²).

uⱼ is row j of a unit lower triangle, `rows`, and dⱼ > 0 is `scales[j]` (Bierman's U-D form). It costs as much
as updating P itself, but round-off cannot make it indefinite, and no product needs a triangular solve.
Both arrays have one number type, and are padded to whole lanes. Beyond `size` the scales are zero.
"""

from shrinkcli.core.arrays import PADDING, Array, Floats
from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.compiler.lanes import (
    STACK_SIZE,
    WIDTH,
    conjugate,
    dot_rows,
    fma,
    lane,
    load,
    load_first,
    over,
    plus,
    real_part,
    running_total,
    shift_in,
    stack_vector,
    store,
    times,
    where,
)
from shrinkcli.core.vectors import FITS_L1, clear, fetch_next_band, set_scaled

# The variance of a measurement that is meant to be exact: it only keeps 0/0 away.
_EXACT = 1e-200


@inlined
def _band_height(size: int) -> int:
    """How many rows to take at once: many, so that their long chains of arithmetic overlap, but all in the L1 cache."""
    return STACK_SIZE if size <= FITS_L1 else PADDING


@lean
def multiply(rows: Array, scales: Array, size: int, vector: Array, product: Array) -> None:
    """product = P·vector*."""
    clear(product, size)
    amounts, band = stack_vector(vector), _band_height(size)
    for first in range(0, size, band):
        stop = min(first + band, size)
        for top in range(first, stop, WIDTH):
            store(amounts, top - first, times(load(scales, top), conjugate(dot_rows(rows, top, vector, top + WIDTH))))
        for top in range(first, stop, WIDTH):
            for i in range(0, top + WIDTH, WIDTH):
                fetch_next_band(rows, size, top, i)
                lanes = load(product, i)
                for row in range(WIDTH):
                    lanes = fma(amounts[top - first + row], load(rows, (top + row, i)), lanes)
                store(product, i, lanes)


@inlined
def rank_one_update(rows: Array, scales: Array, size: int, x: Array, forgetting: float, gain: Array) -> float:
    """Follow G ← λG + x*xᵀ. Return α = λ + xᵀPx*, and put Px* in `gain`, both with the old P."""
    return update(rows, scales, 0, size, x, forgetting, 1 / forgetting, gain)


@inlined
def project(rows: Array, scales: Array, size: int, normal: Array, skip: int, gain: Array) -> float:
    """Project P onto the plane cᵀw = 0, for a normal c that starts with `skip` zeros. Return the old cᵀPc*."""
    return update(rows, scales, skip, size, normal, _EXACT, 1.0, gain)


@lean
def update(
    rows: Array, scales: Array, skip: int, size: int, x: Array, noise: float, growth: float, gain: Array
) -> float:
    """Replace P by growth·(P − g gᴴ/α), with g = Px* and α = noise + xᵀg. Return α, and put g in `gain`.

    x starts with `skip` zeros. Bierman's recursion runs on as many rows at once as there are lanes.
    """
    clear(gain, size)
    shares, pulls = stack_vector(x), stack_vector(x)  # of each row in the gain, and of the gain so far in each row
    variance, band = noise, _band_height(size)
    for first in range(skip - skip % WIDTH, size, band):
        stop = min(first + band, size)
        for top in range(first, stop, WIDTH):
            store(pulls, top - first, dot_rows(rows, top, x, top + WIDTH))
        for top in range(first, stop, WIDTH):
            projections, old_scales = load(pulls, top - first), load(scales, top)
            store(shares, top - first, times(old_scales, conjugate(projections)))
            increases = running_total(real_part(times(load(shares, top - first), projections)))
            after = plus(variance, increases)
            before = shift_in(variance, after)
            variance += lane(increases, WIDTH - 1)
            store(pulls, top - first, over(times(-1.0, projections), before))
            store(scales, top, times(times(growth, old_scales), over(before, after)))
        for top in range(first, stop, WIDTH):
            for i in range(0, top + WIDTH, WIDTH):
                fetch_next_band(rows, size, top, i)
                lanes = load(gain, i)
                for row in range(WIDTH):
                    old = load(rows, (top + row, i))
                    store(rows, (top + row, i), fma(pulls[top - first + row], lanes, old))
                    lanes = fma(shares[top - first + row], old, lanes)
                store(gain, i, lanes)
    return variance


@inlined
def append(rows: Floats, scales: Floats, size: int, product: Floats, curvature: float) -> None:
    """Add a variable whose Gram column is g above γ, given product = P·g and curvature = γ − gᵀP·g."""
    set_scaled(rows[size], -1.0, product, size)
    rows[size, size], scales[size] = 1.0, 1 / curvature


@lean
def diagonal(rows: Array, scales: Array, size: int, out: Array) -> None:
    """out = P's diagonal."""
    clear(out, size)
    for top in range(0, size, WIDTH):
        for i in range(0, top + WIDTH, WIDTH):
            sums = load(out, i)
            for row in range(WIDTH):
                lanes = load(rows, (top + row, i))
                sums = fma(times(scales[top + row], lanes), conjugate(lanes), sums)
            store(out, i, sums)


@lean
def delete(rows: Floats, scales: Floats, size: int, index: int) -> None:
    """Close the gap of a variable that `project` has fixed."""
    split = index - index % WIDTH  # the start of the lanes that hold the gap
    for row in range(index, size - 1):
        for i in range(0, split, WIDTH):
            store(rows, (row, i), load(rows, (row + 1, i)))
        unmoved = (1 << (index - split)) - 1
        for i in range(split, row + 1, WIDTH):
            moved = load_first(rows, (row + 1, i + 1), min(row + 1 - i, WIDTH))
            store(rows, (row, i), where(unmoved, load(rows, (row + 1, i)), moved))
            unmoved = 0
        scales[row] = scales[row + 1]
    clear(rows[size - 1], size)
    scales[size - 1] = 0.0
