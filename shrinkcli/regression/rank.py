"""Unpenalised fits, and the columns that they cannot tell from a combination of others."""

import contextlib

import numpy as np

from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import MakeProblem, Solution

_DEPENDENT = 1e-11  # the share of a column's sum of squares that the others leave unexplained


def solve_unpenalised(
    make: MakeProblem, design: Design, support: np.ndarray, start: Solution | None = None
) -> Solution:
    """Minimise a loss over the columns that `support` marks. Those that depend on the others stay at zero."""
    part = independent(design.on_features(np.flatnonzero(support[1:])))
    used = np.append(0, 1 + design.scaling.features.searchsorted(part.scaling.features))
    solution = make(part, start and start._replace(coef=start.coef[used])).solve(0.0)
    coef = np.zeros(design.p + 1)
    coef[used] = solution.coef
    return solution._replace(coef=coef)


def independent(design: Design) -> Design:
    """Keep columns that span the same space. Those that explain y best come first, so a sparse model stays sparse."""
    if not design.penalty.is_separable:
        return design
    with contextlib.suppress(np.linalg.LinAlgError):
        used = design.columns[0 if design.scaling.intercept else 1 :]
        gram = used @ used.T
        if np.all(np.linalg.cholesky(gram).diagonal() ** 2 > 100 * _DEPENDENT * gram.diagonal()):
            return design

    # Shrinking large rows changes no rank, and keeps a few wild ones from making all columns look alike.
    shrink = 1 / np.sqrt(1 + np.einsum("ji,ji->i", design.columns, design.columns) / (design.p + 1))
    rows = np.vstack([design.columns, design.y.clip(-5 * design.y_scale, 5 * design.y_scale)])
    rows *= shrink
    gram = rows @ rows.T
    floor, kept = _DEPENDENT * gram.diagonal()[:-1], []
    while (free := gram.diagonal()[:-1] > floor).any():
        gains = np.where(free, gram[-1, :-1] ** 2 / np.where(free, gram.diagonal()[:-1], 1), -1.0)
        forced = free & (design.weights == 0)
        best = int(np.argmax(forced if forced.any() else gains >= gains.max() * (1 - 1e-6) - 1e-20 * design.y_scale**2))
        gram -= np.outer(gram[best], gram[best] / gram[best, best])
        kept += [best - 1] if best else []
    return design.on_features(np.sort(np.array(kept, np.intp)))
