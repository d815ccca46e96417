"""The normal equations of a stream."""

from shrinkcli.core.lanes import WIDTH, fma, load, store, zero_lanes
from shrinkcli.core.lean import lean
from shrinkcli.core.vectors import Array, add_scaled, set_scaled


@lean
def accumulate(gram: Array, rhs: Array, x: Array, desired: float, forgetting: float) -> None:
    """R ← λR + xxᵀ and p ← λp + dx, for real arrays that are padded to whole lanes."""
    size = len(x)
    for top in range(0, size, WIDTH):
        entries = x[top], x[top + 1], x[top + 2], x[top + 3]
        for i in range(0, size, WIDTH):
            lanes = load(x, i)
            for row in range(WIDTH):
                product = fma(entries[row], lanes, zero_lanes(x))
                store(gram, (top + row, i), fma(forgetting, load(gram, (top + row, i)), product))
    set_scaled(rhs, forgetting, rhs, size)
    add_scaled(rhs, desired, x, size)
