"""Padded symmetric or Hermitian matrices, of which it is enough to keep the lower part.

That part is the blocks of PADDING × PADDING entries on and below the diagonal.
"""

import numpy as np

from shrinkcli.core.arrays import PADDING, Array, Floats, Indices
from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.compiler.lanes import WIDTH, conjugate, dot_rows, fma, lane, load, store, times
from shrinkcli.core.vectors import fetch_next_band, gather


@lean
def add_outer(matrix: Array, kept: float, left: Array, right: Array, size: int, lower: bool) -> None:
    """matrix = kept·matrix + left*·rightᵀ. With left = ±right, a symmetric matrix stays so to the last digit."""
    for top in range(0, size, WIDTH):
        entries = conjugate(load(left, top))
        for i in range(0, top - top % PADDING + PADDING if lower else size, WIDTH):
            lanes = load(right, i)
            for row in range(WIDTH):
                store(matrix, (top + row, i), fma(lane(entries, row), lanes, times(kept, load(matrix, (top + row, i)))))


@inlined
def subtract_symmetric(out: Array, lower: Array, vector: Array, size: int) -> None:
    """out −= matrix·vector, from the lower part of a symmetric matrix."""
    for top in range(0, size, WIDTH):
        store(out, top, fma(-1.0, dot_rows(lower, top, vector, top + WIDTH), load(out, top)))
        entries = times(-1.0, load(vector, top))
        for i in range(0, top, WIDTH):
            fetch_next_band(lower, size, top, i)
            lanes = load(out, i)
            for row in range(WIDTH):
                lanes = fma(lane(entries, row), conjugate(load(lower, (top + row, i))), lanes)
            store(out, i, lanes)


@inlined
def gather_column(target: Floats, matrix: Floats, j: int, rows: Indices, count: int, lower_only: bool | None) -> None:
    """targetᵢ = matrix[rowsᵢ, j]."""
    if lower_only is None:
        gather(target, matrix[j], rows, count)
    else:
        for i in range(count):
            target[i] = matrix[np.uint64(max(j, rows[i])), np.uint64(min(j, rows[i]))]
