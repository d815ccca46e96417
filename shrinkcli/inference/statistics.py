"""Robust summaries of residuals and columns, which the other parts of a selection share."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from shrinkcli.regression.spreads import MAD_TO_SIGMA


def robust_scale(values: np.ndarray) -> float:
    """The median absolute deviation, as an estimate of a normal standard deviation."""
    return MAD_TO_SIGMA * float(np.median(np.abs(values - np.median(values))))


def resolution(y: np.ndarray) -> float:
    """A residual below this is rounding error."""
    return max(1e-9 * float(np.median(np.abs(y)) or np.abs(y).max()), 1e-150)


def standardised(X: np.ndarray) -> np.ndarray:
    """Each column centred, and scaled to length 1 unless it is constant."""
    centred = X - X[0]  # first, so that a constant column becomes exactly 0
    centred -= centred.mean(axis=0)
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(norms > 0, norms, 1)
    return centred


def ranks(values: np.ndarray) -> np.ndarray:
    """The ranks in each column, centred on 0. Ties share their mean rank."""
    return np.asarray(pd.DataFrame(values).rank().to_numpy().reshape(values.shape) - (len(values) + 1) / 2)


def level_means(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each row, the mean of the rows with its level."""
    return np.asarray(pd.DataFrame(values).groupby(levels).transform("mean").to_numpy().reshape(values.shape))


def level_medians(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each row, the median of its level, or 0 where the level has too few rows to outvote an outlier."""
    medians = pd.Series(values).groupby(levels).transform("median").to_numpy()
    return np.where(np.bincount(levels)[levels] >= 3, medians, 0.0)


def levels_differ(ranked: np.ndarray, levels: np.ndarray) -> float:
    """The p-value of a one-way analysis of variance on centred ranks, which is Kruskal and Wallis's test as an F."""
    counts = np.bincount(levels)
    between = float(np.sum(np.bincount(levels, ranked) ** 2 / np.maximum(counts, 1)))
    within, used = float(ranked @ ranked) - between, np.count_nonzero(counts)
    if not (1 < used < len(ranked) and between > 0):
        return 1.0
    return float(fdtrc(used - 1, len(ranked) - used, between / (used - 1) * (len(ranked) - used) / max(within, 1e-12)))
