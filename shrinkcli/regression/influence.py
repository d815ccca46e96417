"""Rows with an undue influence on a fit."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth

from shrinkcli.core.arrays import Floats
from shrinkcli.regression.design import Design, make_design
from shrinkcli.regression.inputs import dense_arrays
from shrinkcli.regression.spreads import MAD_TO_SIGMA


def cooks_distance(X: ArrayLike, y: ArrayLike) -> Floats:
    """Cook's distance of each row in the least-squares fit of y on X and an intercept.

    It is r²·h / (k·s²·(1 − h)²), with leverage h, rank k and residual variance s². A row that has a parameter to
    itself (h = 1), such as the only one of a category, moves no other row's fit and gets 0. So does an exact fit.
    """
    table, target = dense_arrays(X, y)
    design = make_design(table, target, standardize=True, intercept=True, median_centres=False)
    basis = orth(design.columns.T, rcond=1e-10)
    n, rank = basis.shape
    if n <= rank + 1:
        raise ValueError(
            f"Cook's distance needs at least two more rows than independent columns (with the intercept), "
            f"but there are {n} rows and {table.shape[1]} columns; use sparse LTS to find outliers"
        )
    residual = design.y - basis @ (basis.T @ design.y)
    leverage, variance = np.vecdot(basis, basis), residual @ residual / (n - rank)
    defined = (leverage < 1 - 1e-10) & (variance > design.resolution**2)
    return np.divide(residual**2 * leverage, rank * variance * (1 - leverage) ** 2, out=np.zeros(n), where=defined)


def leverage_rows(design: Design, most: int) -> np.ndarray:
    """Mark at most `most` rows whose scaled columns z are far larger than other rows'.

    A row's size is Σz⁴, which shows one wild column as well as many shifted ones. Far is over twice the median
    size, and over 4 MADs above it on a logarithmic scale.
    """
    body = design.columns[1:]
    sizes = np.log1p(np.einsum("ji,ji,ji,ji->i", body, body, body, body)).round(9)
    excess = sizes - np.median(sizes)
    far = max(np.log(2), 4 * MAD_TO_SIGMA * np.median(np.abs(excess)), np.sort(excess)[-most - 1])
    return excess > far
