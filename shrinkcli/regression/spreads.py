"""Spreads of columns that leverage points do not inflate. `body` holds one column of the table in each row."""

import numpy as np

from shrinkcli.core.arrays import Floats

MAD_TO_SIGMA = 1.4826
# Three standard deviations of a normal column, over the 75th and 90th percentiles of the distance from its median.
_REACH_75, _REACH_90 = 2.61, 1.82


def mads(body: Floats, centres: Floats, weights: Floats) -> Floats:
    return MAD_TO_SIGMA * row_quantiles(_distances(body, centres), weights, 0.5)


def trimmed_deviations(body: Floats, centres: Floats, weights: Floats) -> Floats:
    """The standard deviation of each column's values that are not far out, which a quarter of them may be.

    Unlike the MAD, it is the plain standard deviation for a column with two clusters of values. Leverage points are a
    few rows, so even a small cluster counts as ordinary if it shows among the rows that are least far out overall.
    """
    reaches = _REACH_75 * row_quantiles(_distances(body, centres), weights, 0.75)
    work = _distances(body, centres)
    work /= np.where(reaches > 0, reaches, np.inf)[:, None]
    sizes = np.log(work.clip(1, out=work), out=work).sum(axis=0)  # so that no one column decides how far out a row is
    ordinary = sizes <= row_quantiles(sizes[None].copy(), weights, 0.75) + 1e-9
    work, shares = _distances(body, centres).compress(ordinary, axis=1), weights[ordinary] / weights[ordinary].mean()
    reaches = np.maximum(reaches, _REACH_90 * row_quantiles(work, shares, 0.9))
    is_near = _distances(body, centres) <= reaches[:, None]
    counts, work = is_near @ weights, body - centres[:, None]
    work *= is_near
    means = work @ weights / counts
    return np.sqrt(np.maximum(np.square(work, out=work) @ weights / counts - means**2, 0.0))


def _distances(body: Floats, centres: Floats) -> Floats:
    distances = body - centres[:, None]
    return np.abs(distances, out=distances)


def row_quantiles(rows: Floats, weights: Floats, share: float) -> Floats:
    """A quantile of each row, which it reorders. A weight of 2 is a repeated value."""
    targets = share * len(weights) * np.array([1 - 1e-12, 1 + 1e-12])
    if np.all(weights == 1):
        rows.sort(axis=1)  # vectorised, and so faster than a partition at two places
        return rows[:, targets.astype(np.intp)].mean(axis=1)
    orders = (row.argsort() for row in rows)
    return np.array(
        [row[at[weights[at].cumsum().searchsorted(targets)]].mean() for row, at in zip(rows, orders, strict=True)]
    )
