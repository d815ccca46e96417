"""Summaries of residuals and columns, which the other parts share."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import fdtrc

from shrinkcli.regression.spreads import MAD_TO_SIGMA

FAR = 3.5  # in scales; 1 normal error in 2,000 lies beyond it


def robust_scale(values: np.ndarray) -> float:
    """The median absolute deviation, as an estimate of a normal standard deviation."""
    return MAD_TO_SIGMA * float(np.median(np.abs(values - np.median(values))))


def resolution(y: np.ndarray) -> float:
    """A residual below this is the solvers' tolerance, or the rounding error of a large offset."""
    gaps = np.abs(y - (middle := np.median(y)))
    return float(max(1e-9 * np.median(gaps[gaps > 0] if gaps.any() else 0), 1e-13 * abs(middle), 1e-100))


def standardised(X: np.ndarray) -> np.ndarray:
    """Each column centred, and scaled to length 1 unless it is constant."""
    centred = X - X[0]  # first, so that a constant column becomes exactly 0
    centred -= centred.mean(axis=0)
    norms = np.sqrt(np.einsum("i...,i...->...", centred, centred))
    centred /= np.where(norms > 0, norms, 1)
    return centred


def ranks(values: np.ndarray) -> np.ndarray:
    """The ranks in each column, centred on 0. Ties share their mean rank."""
    return np.asarray(pd.DataFrame(values).rank().to_numpy().reshape(values.shape) - (len(values) + 1) / 2)


def within_levels(values: np.ndarray, levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each column less its weighted mean in the row's level. One that is constant in each level becomes exactly 0."""
    order, heaviest = np.argsort(weights), np.zeros(levels.max() + 1, dtype=np.intp)
    heaviest[levels[order]] = order
    values = values - values[heaviest][levels]
    shares = weights / np.bincount(levels, weights)[levels]
    members = csr_array((np.ones(len(levels)), (levels, np.arange(len(levels)))))
    return np.asarray(values - (members @ (values * shares[:, None]))[levels])


def levels_differ(ranked: np.ndarray, levels: np.ndarray) -> float:
    """The p-value of a one-way analysis of variance. On ranks, it is Kruskal and Wallis's test as an F."""
    counts, ranked = np.bincount(levels), ranked - ranked.mean()
    between = float(np.sum(np.bincount(levels, ranked) ** 2 / np.maximum(counts, 1)))
    within, used = float(ranked @ ranked) - between, np.count_nonzero(counts)
    if not (1 < used < len(ranked) and between > 0):
        return 1.0
    return float(fdtrc(used - 1, len(ranked) - used, between / (used - 1) * (len(ranked) - used) / max(within, 1e-12)))


class Span:
    """The space that some columns span. They may be collinear."""

    def __init__(self, X: np.ndarray) -> None:
        gram = X.T @ X
        self.norms = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1.0))
        self.cosines = gram / np.outer(self.norms, self.norms)
        sizes, directions = np.linalg.eigh(self.cosines)
        used = sizes > 1e-11
        self.null = directions[:, ~used]  # the combinations of the columns, each scaled to length 1, that are 0
        self.root = directions[:, used] / np.sqrt(sizes[used]) / self.norms[:, None]  # X @ root is orthonormal


def residuals_of(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The residuals and coefficients of weighted least squares, of the last column on the others."""
    X, y = values[:, :-1], values[:, -1]
    root = Span(X * np.sqrt(weights)[:, None]).root
    coef = root @ (weights * y @ X @ root)
    return y - X @ coef, coef
