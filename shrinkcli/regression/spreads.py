"""Spreads of columns that leverage points do not inflate. `body` holds one column of the table in each row."""

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.compiler.jit import kernel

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
    distances = _distances(body, centres)
    sizes = _excesses(distances, reaches)
    ordinary = sizes <= row_quantiles(sizes[None].copy(), weights, 0.75) + 1e-9
    distances, shares = distances.compress(ordinary, axis=1), weights[ordinary] / weights[ordinary].mean()
    reaches = np.maximum(reaches, _REACH_90 * row_quantiles(distances, shares, 0.9))
    return _deviations_within(body, weights, centres, reaches)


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


@kernel
def _excesses(distances: Floats, reaches: Floats) -> Floats:
    """How far out each row is overall. The logarithm keeps any one column from deciding that."""
    sums = np.zeros(distances.shape[1])
    for j in range(len(reaches)):
        for i in range(len(sums)):
            if distances[j, i] > reaches[j] > 0:
                sums[i] += np.log(distances[j, i] / reaches[j])
    return sums


@kernel
def _deviations_within(body: Floats, weights: Floats, centres: Floats, reaches: Floats) -> Floats:
    deviations = np.empty(len(body))
    for j in range(len(body)):
        count = total = squares = 0.0
        for i in range(len(weights)):
            distance = body[j, i] - centres[j]
            weight = weights[i] * (abs(distance) <= reaches[j])
            count, total, squares = count + weight, total + weight * distance, squares + weight * distance**2
        deviations[j] = np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
    return deviations
