"""Products with a design that is stored one column to a row: `columns` is Xᵀ, C-contiguous."""

import numpy as np
from numpy.typing import NDArray

from shrinkcli.core.jit import kernel
from shrinkcli.core.lean import lean

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@lean
def inner(left: Floats, right: Floats, count: int) -> float:
    """The inner product of the first `count` entries."""
    total = 0.0
    for i in range(count):
        total += left[i] * right[i]
    return total


@lean
def subtract_columns(columns: Floats, chosen: Indices, factors: Floats, count: int, out: Floats) -> None:
    """out −= Σ factors[a]·columns[chosen[a]], four at a time so that `out` is stored less often."""
    for a in range(0, count - 3, 4):
        x0, x1 = columns[chosen[a]], columns[chosen[a + 1]]
        x2, x3 = columns[chosen[a + 2]], columns[chosen[a + 3]]
        f0, f1, f2, f3 = factors[a], factors[a + 1], factors[a + 2], factors[a + 3]
        for i in range(len(out)):
            out[i] -= f0 * x0[i] + f1 * x1[i] + f2 * x2[i] + f3 * x3[i]
    for a in range(count - count % 4, count):
        x0, f0 = columns[chosen[a]], factors[a]
        for i in range(len(out)):
            out[i] -= f0 * x0[i]


@kernel
def residuals(columns: Floats, y: Floats, coef: Floats) -> Floats:
    """y − Xβ, reading only the columns whose coefficient is not zero."""
    chosen, factors, out = np.empty(len(coef), np.intp), np.empty(len(coef)), np.empty(len(y))
    count = 0
    for j in range(len(coef)):
        if coef[j] != 0:
            chosen[count], factors[count] = j, coef[j]
            count += 1
    for i in range(len(y)):
        out[i] = y[i]
    subtract_columns(columns, chosen, factors, count, out)
    return out
