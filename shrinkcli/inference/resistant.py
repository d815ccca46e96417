"""The fit that finds the outliers: sparse least trimmed squares, unshrunken, which no quarter of the rows can move."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.fitting import fit_model
from shrinkcli.inference.statistics import FAR, resolution
from shrinkcli.regression import SparseLTS
from shrinkcli.regression.spreads import MAD_TO_SIGMA

_MOST_DIMENSIONS = 20


class Distances(NamedTuple):
    values: np.ndarray
    cutoff: float  # 2.5 % of normal rows lie beyond it
    variables: list[str]


def resistant_fit(data: Data, rows: np.ndarray, seed: int) -> Model:
    """The rows of this mask are put in their own order, and thinned if many, so the file's order changes nothing."""
    mixture = data.table.X @ np.random.default_rng(0).standard_normal(data.table.X.shape[1])
    order = np.flatnonzero(rows)[np.lexsort([data.y[rows], mixture[rows]])]
    order = order[:: max(len(order) // data.enough_rows // 2, 1)]
    search = SparseLTS(relax=True, random_state=seed, penalty_factor=data.free_kept(np.ones(len(data.table.columns))))
    model = _with_scale(fit_model(search, data, order), data.y[order])
    # Even a trimmed loss would rather tilt the fit a little, through a far cluster, than give up its rows.
    if model.selected.any() and (distances := robust_distances(data, order, model.selected)):
        is_extreme = distances.values > 2 * distances.cutoff
        if np.any(np.abs(data.y - model.fitted)[order[is_extreme]] < FAR * model.scale):
            other = _with_scale(fit_model(search, data, order[~is_extreme]), data.y[order])
            if np.median(np.abs(data.y - other.fitted)[order[is_extreme]]) > FAR * other.scale:
                return other
    return model


def robust_distances(data: Data, rows: np.ndarray, variables: np.ndarray) -> Distances | None:
    """How far each of these rows lies from the bulk, in the continuous columns among these variables.

    It is the Mahalanobis distance by the minimum covariance determinant of three quarters of the rows. Concentration
    steps (Rousseeuw and Van Driessen, 1999) look for that from one start, the rows nearest to the medians.
    """
    columns = data.columns_of(variables & data.is_single)[: 10 * _MOST_DIMENSIONS]
    Z = data.table.X[np.ix_(rows, columns)]
    Z -= np.median(Z, axis=0)
    spreads = MAD_TO_SIGMA * np.median(np.abs(Z), axis=0)
    varied = np.flatnonzero((spreads > 0) & (np.ptp(Z, axis=0) > 2 * spreads))[: min(_MOST_DIMENSIONS, len(Z) // 5)]
    if not (size := len(varied)):
        return None
    Z, limit = Z[:, varied] / spreads[varied], float(chdtri(size, 0.025))
    squares = np.sum(Z**2, axis=1)
    for step in reversed(range(6)):  # the last one takes back every row that is not far
        bulk = Z[squares <= (np.quantile(squares, 0.75) if step else limit)]
        root = np.linalg.cholesky(np.cov(bulk.T) + 1e-6 * np.eye(size))
        squares = np.sum(((Z - bulk.mean(axis=0)) @ np.linalg.inv(root).T) ** 2, axis=1)
        squares *= chdtri(size, 0.5) / (np.median(squares) or 1.0)
    return Distances(np.sqrt(squares), limit**0.5, [data.table.columns[column] for column in columns[varied]])


def _with_scale(model: Model, y: np.ndarray) -> Model:
    """If the fit is exact, a row that is off by the last digit of y is no outlier."""
    if model.scale > resolution(y):
        return model
    last_digit = next((10.0**-decimals for decimals in range(9) if np.array_equal(y.round(decimals), y)), 0.0)
    return model._replace(scale=max(last_digit / 2, resolution(y)))
