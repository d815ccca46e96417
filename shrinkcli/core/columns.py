"""Products with a design that is stored one column to a row: `columns` is Xᵀ, C-contiguous."""

import numpy as np
from numpy.typing import NDArray

from shrinkcli.core.jit import kernel
from shrinkcli.core.lanes import WIDTH, fma, load, total, zero_lanes
from shrinkcli.core.lean import lean

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
# numba compiles a subroutine anew for each literal argument, so callers pass NumPy's scalars.
Flag = np.bool_


@lean
def inner(left: Floats, right: Floats, count: int) -> float:
    """The inner product of the first `count` entries."""
    product = 0.0
    for i in range(count):
        product += left[i] * right[i]
    return product


@lean
def add_products(
    columns: Floats, chosen: Indices, count: int, first: int | np.intp, vector: Floats, out: Floats
) -> None:
    """out[a] += columns[chosen[a], first:]·vector, four at a time so that they share the vector's loads."""
    whole, last = len(vector) - len(vector) % WIDTH, count - 1
    for a in range(0, count, 4):
        four = chosen[a], chosen[min(a + 1, last)], chosen[min(a + 2, last)], chosen[min(a + 3, last)]
        s0 = s1 = s2 = s3 = zero_lanes(vector)
        for i in range(0, whole, WIDTH):
            lanes, row = load(vector, i), first + i
            s0 = fma(load(columns, (four[0], row)), lanes, s0)
            s1 = fma(load(columns, (four[1], row)), lanes, s1)
            s2 = fma(load(columns, (four[2], row)), lanes, s2)
            s3 = fma(load(columns, (four[3], row)), lanes, s3)
        sums = total(s0), total(s1), total(s2), total(s3)
        for b in range(min(4, count - a)):
            out[a + b] += sums[b]
    for i in range(whole, len(vector)):
        for a in range(count):
            out[a] += columns[chosen[a], first + i] * vector[i]


@kernel
def weighted_l1(weights: Floats, coef: Floats) -> float:
    norm = 0.0
    for j in range(len(coef)):
        norm += weights[j] * abs(coef[j])
    return norm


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
