"""Products with a design that is stored one column to a row: `columns` is Xᵀ, C-contiguous."""

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.vectors import subtract_rows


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
    subtract_rows(columns, chosen, factors, count, out)
    return out
