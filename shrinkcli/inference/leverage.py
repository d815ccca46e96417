"""Leverage points: rows that are far out in the columns. The rules that act on them are our own."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, chdtri

from shrinkcli.inference.confirmation import inlier_rows
from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.statistics import resolution
from shrinkcli.regression.spreads import MAD_TO_SIGMA

_MOST_DIMENSIONS = 20


class Distances(NamedTuple):
    values: np.ndarray
    cutoff: float  # 2.5 % of normal rows lie beyond it
    variables: list[str]


def robust_distances(data: Data, rows: np.ndarray, variables: np.ndarray) -> Distances | None:
    """How far each of these rows lies from the bulk in the continuous columns among these variables, or else among all.

    It is the Mahalanobis distance by the minimum covariance determinant of three quarters of the rows. Concentration
    steps (Rousseeuw and Van Driessen, 1999) look for that from one start, the rows nearest to the medians.
    """
    count = int(rows.sum())
    for wanted in variables & data.is_single, data.is_single:
        columns = data.columns_of(wanted)[: 10 * _MOST_DIMENSIONS]
        Z = data.cells(rows, columns)
        Z = Z - np.median(Z, axis=0)
        spreads = MAD_TO_SIGMA * np.median(np.abs(Z), axis=0)
        varied = np.flatnonzero((spreads > 0) & (np.ptp(Z, axis=0) > 2 * spreads))
        if len(varied := varied[: max(1, min(_MOST_DIMENSIONS, count // 5))]):
            break
    else:
        return None
    Z, size = Z[:, varied] / spreads[varied], len(varied)

    def squares_by(bulk: np.ndarray) -> np.ndarray:
        covariance = np.atleast_2d(np.cov(Z[bulk].T)) + 1e-6 * np.eye(size)
        squares = np.sum(((Z - Z[bulk].mean(axis=0)) @ np.linalg.inv(np.linalg.cholesky(covariance)).T) ** 2, axis=1)
        return np.asarray(squares * chdtri(size, 0.5) / (np.median(squares) or 1.0))

    squares, nearest = np.sum(Z**2, axis=1), np.zeros(count, dtype=bool)
    for _ in range(10):
        nearest, before = squares <= np.quantile(squares, 0.75), nearest
        if np.array_equal(nearest, before):
            break
        squares = squares_by(nearest)
    limit = float(chdtri(size, 0.025))
    names = [data.table.columns[column] for column in columns[varied]]
    return Distances(np.sqrt(squares_by(squares <= limit)), limit**0.5, names)


def bad_leverage(far_outliers: np.ndarray, distances: Distances) -> np.ndarray:
    """The far outliers that are far out in the columns too, unless they are few and near enough to be chance."""
    rows = far_outliers & (distances.values > distances.cutoff)
    are_many = bdtrc(rows.sum() - 1, far_outliers.sum(), 0.025) < 1e-3
    reach = np.sqrt(chdtri(len(distances.variables), 1e-3 / max(far_outliers.sum(), 1)))
    return rows if rows.any() and (are_many or distances.values[rows].max() > reach) else np.zeros_like(rows)


def overruling_rows(data: Data, rows: np.ndarray, model: Model) -> np.ndarray:
    """The extreme leverage points among these rows, if the bulk rejects the fit's slopes or does not bear one out.

    Even a trimmed loss prefers to tilt the fit a little, through a far cluster, rather than to give up its rows.
    """
    extreme = np.zeros_like(rows)
    if not model.selected.any() or not (distances := robust_distances(data, rows, model.selected)):
        return extreme
    extreme[rows] = distances.values > 2 * distances.cutoff
    if not extreme.any():
        return extreme
    bulk = inlier_rows(data, rows & ~extreme, model, model.selected, is_robust=True)
    columns = data.columns_of(model.selected)
    X, residuals = data.cells(bulk, columns), (data.y - model.fitted)[bulk]
    X, residuals = X - X.mean(axis=0), residuals - residuals.mean()
    norms = np.linalg.norm(X, axis=0) + 1e-300
    inverse = np.linalg.pinv((X / norms).T @ (X / norms), rcond=1e-14, hermitian=True)
    change = inverse @ (residuals @ X / norms)
    gain = float(np.sum((X @ (change / norms)) ** 2))
    variance = (residuals @ residuals - gain) / max(len(bulk) - len(columns) - 1, 1) + resolution(data.y[bulk]) ** 2
    is_rejected = gain > variance * chdtri(len(columns), 0.01)
    is_unsupported = (model.coef[columns] * norms + change) ** 2 < 4 * variance * np.diag(inverse)
    is_measured = np.isin([data.table.columns[column] for column in columns], distances.variables)
    return extreme & bool(len(columns) and (is_rejected or np.any(is_unsupported & is_measured)))
