"""The weighted Gram matrix XᵀWX of some columns, kept up to date as columns join and row weights change."""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices, aligned_zeros, padded
from shrinkcli.core.compiler.jit import lean
from shrinkcli.core.compiler.lanes import WIDTH, fma, load, total, zero_lanes
from shrinkcli.core.vectors import add_products

_CHUNK = 256  # rows at a time, so that they stay in the cache
_CANCELLED = 1e-4  # a diagonal entry that falls this far below its peak has lost too many digits


class Gram(NamedTuple):
    columns: Floats
    members: Indices  # matrix[a, b] belongs to columns members[a] and members[b]
    matrix: Floats
    row_weights: Floats
    peaks: Floats
    rows: Indices  # this and the rest are scratch
    changes: Floats
    block: Floats
    weighted: Floats


def new_gram(columns: Floats, capacity: int) -> Gram:
    n, width = columns.shape[1], padded(capacity)
    return Gram(
        columns,
        members=np.zeros(capacity, np.intp),
        matrix=aligned_zeros(width, width),
        row_weights=np.ones(n),
        peaks=np.empty(capacity),
        rows=np.empty(n + 1, np.intp),
        changes=np.empty(_CHUNK),
        block=aligned_zeros(width, min(_CHUNK, padded(n))),
        weighted=aligned_zeros(2, _CHUNK),
    )


def complete_gram(columns: Floats, row_weights: Floats | None = None) -> Gram:
    """That of every column, by one matrix product."""
    gram, size = new_gram(columns, len(columns)), len(columns)
    gram.members[:], gram.row_weights[:] = np.arange(size), 1.0 if row_weights is None else row_weights
    np.matmul(columns if row_weights is None else columns * row_weights, columns.T, out=gram.matrix[:size, :size])
    gram.peaks[:] = gram.matrix.diagonal()[:size]
    return gram


@lean
def extend(gram: Gram, old: int, size: int) -> None:
    """Compute the entries of the new members[old:size]."""
    columns, members, matrix, weighted = gram.columns, gram.members, gram.matrix, gram.changes
    for a in range(old, size):
        for b in range(a + 1):
            matrix[a, b] = 0.0
    for first in range(0, columns.shape[1], _CHUNK):
        weights = gram.row_weights[first : first + _CHUNK]
        for a in range(old, size):
            column = columns[members[a], first:]
            for i in range(len(weights)):
                weighted[i] = weights[i] * column[i]
            add_products(columns, members, a + 1, first, weighted[: len(weights)], matrix[a])
    for a in range(old, size):
        gram.peaks[a] = 0.0
    _mirror(gram, old, size)


@lean
def reweight(gram: Gram, size: int, row_weights: Floats) -> bool:
    """Move to new row weights, by the rows that differ or from nothing. Return whether any weight changed."""
    changed, nonzero = 0, 0
    for i in range(len(row_weights)):
        changed += row_weights[i] != gram.row_weights[i]
        nonzero += row_weights[i] != 0
    if changed == 0:
        return False
    afresh = nonzero <= changed
    for _ in range(2):
        if afresh:
            for i in range(len(row_weights)):
                gram.row_weights[i] = 0.0
            for a in range(size):
                gram.peaks[a] = 0.0
                for b in range(a + 1):
                    gram.matrix[a, b] = 0.0
        _add_differences(gram, size, row_weights)
        for a in range(size):
            afresh = gram.matrix[a, a] < _CANCELLED * gram.peaks[a]
            if afresh:
                break
        if not afresh:
            break
    _mirror(gram, 0 * size, size)
    return True


@lean
def move_member(gram: Gram, size: int, source: int, target: int) -> None:
    """Put member `source` in the place of member `target`."""
    matrix = gram.matrix
    gram.members[target], gram.peaks[target] = gram.members[source], gram.peaks[source]
    for b in range(size):
        matrix[target, b] = matrix[source, b]
    for b in range(size):
        matrix[b, target] = matrix[b, source]


@lean
def _add_differences(gram: Gram, size: int, row_weights: Floats) -> None:
    count = 0
    for i in range(len(row_weights)):
        gram.rows[count] = i
        count += row_weights[i] != gram.row_weights[i]
    for first in range(0, count, _CHUNK):
        rows = gram.rows[first : min(first + _CHUNK, count)]
        length = (len(rows) + WIDTH - 1) // WIDTH * WIDTH
        for c in range(len(rows)):
            gram.changes[c] = row_weights[rows[c]] - gram.row_weights[rows[c]]
            gram.row_weights[rows[c]] = row_weights[rows[c]]
        for c in range(len(rows), length):
            gram.changes[c] = 0.0
        for a in range(size):
            column, packed = gram.columns[gram.members[a]], gram.block[a]
            for c in range(len(rows)):
                packed[c] = column[np.uint64(rows[c])]
        for a in range(0, size, 2):
            for c in range(length):
                gram.weighted[0, c] = gram.changes[c] * gram.block[a, c]
                gram.weighted[1, c] = gram.changes[c] * gram.block[a + 1, c]
            for b in range(0, a + 2, 4):
                _add_tile(gram.weighted, gram.block, length, gram.matrix, a, b)


@lean
def _add_tile(pair: Floats, block: Floats, length: int, matrix: Floats, a: int, b: int) -> None:
    """matrix[a:a+2, b:b+4] += pair·block[b:b+4]ᵀ, summed in registers."""
    u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = zero_lanes(block)
    for c in range(0, length, WIDTH):
        u, v = load(pair, (0, c)), load(pair, (1, c))
        x0, x1 = load(block, (b, c)), load(block, (b + 1, c))
        x2, x3 = load(block, (b + 2, c)), load(block, (b + 3, c))
        u0, u1, u2, u3 = fma(u, x0, u0), fma(u, x1, u1), fma(u, x2, u2), fma(u, x3, u3)
        v0, v1, v2, v3 = fma(v, x0, v0), fma(v, x1, v1), fma(v, x2, v2), fma(v, x3, v3)
    upper, lower = (total(u0), total(u1), total(u2), total(u3)), (total(v0), total(v1), total(v2), total(v3))
    for offset in range(4):
        matrix[a, b + offset] += upper[offset]
        matrix[a + 1, b + offset] += lower[offset]


@lean
def _mirror(gram: Gram, old: int, size: int) -> None:
    """Copy the lower triangle's rows old:size to the upper, and note the diagonal's peaks."""
    for a in range(old, size):
        gram.peaks[a] = max(gram.peaks[a], gram.matrix[a, a])
        for b in range(a):
            gram.matrix[b, a] = gram.matrix[a, b]
