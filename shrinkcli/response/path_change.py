"""Measures how far the parts of a recording disagree on the response.

The recording is cut into cells, and each cell's residual gives a correction to the response. Noise gives unrelated
corrections, however loud it is. Where the path differs, the corrections of nearby cells agree. So the products of
different cells' corrections estimate the change's energy, and their squares its variance (Chen and Qin, 2010).
"""

from copy import copy
from dataclasses import replace
from itertools import pairwise

import numpy as np

from shrinkcli.response.convolution import Lags, cross_correlation
from shrinkcli.response.fit import Fit
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.model import ROUND_OFF, Model, Noise
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import CHUNK, Floats, block_means, stretches
from shrinkcli.response.toeplitz import toeplitz_times

_PARTS, _CELLS = 8, 128
_SIGNIFICANT = 3.5  # standard deviations


def with_path_change(fit: Fit) -> Fit:
    """With the error from a path that changes, the row that best splits it in two, and the noise of its residual."""
    noise, lags = Noise(fit.pair, fit.model, fit.noise), fit.extent.lags
    edges, shares = _cells(fit.pair, *np.clip(fit.pair.usable_rows(lags, noise.order), *fit.pair.overlap))
    # Neighbours share what colour is left in the noise, so only cells further apart are compared.
    products, pairs = np.triu(_agreement(noise, fit.model, lags, edges), 2), np.triu(np.outer(shares, shares), 2)
    scores, energies = np.zeros((2, _PARTS))
    for index, cells in enumerate(np.array_split(range(len(shares)), _PARTS)):
        if (part := products[np.ix_(cells, cells)]).any():
            scores[index] = part.sum() / np.linalg.norm(part)
            energies[index] = part.sum() / pairs[np.ix_(cells, cells)].sum() * shares[cells].sum()
    throughout = scores.sum() > _SIGNIFICANT * np.sqrt(_PARTS)
    gains = [
        sum(products[side, side].sum() / shares[side].sum() for side in (slice(cut), slice(cut, None)))
        for cut in range(1, len(shares))
    ]
    fit = replace(fit, noise=noise, change_row=edges[1 + int(np.argmax(gains or [0]))])
    return fit.with_errors(path_change=float(energies[scores > (0 if throughout else _SIGNIFICANT)].sum()))


def _cells(pair: Pair, start: int, stop: int) -> tuple[list[int], Floats]:
    """Their edges, and their shares of the input's energy. A root evens out loud and soft passages, as both inform."""
    step = (stop - start) // _CELLS**2 + 1
    pieces = stretches(start, stop, CHUNK // step * step)
    powers = np.concatenate([block_means(pair.aligned_input(*rows) ** 2, step) for rows in pieces]) + ROUND_OFF
    worth = np.cumsum(np.sqrt(powers))
    firsts = np.unique(np.searchsorted(worth, np.arange(_CELLS) * worth[-1] / _CELLS))
    return [*(start + step * firsts).tolist(), int(stop)], np.add.reduceat(powers, firsts) / powers.sum()


def _agreement(noise: Noise, model: Model, lags: Lags, edges: list[int]) -> Floats:
    """The corrections' inner products, above the diagonal. Rows are not weighted, or a second path would not count."""
    pair, taps, unweighted = noise.pair, lags.taps, copy(noise)
    unweighted.levels = np.ones_like(noise.levels)
    inverse, cells = Problem(unweighted, lags, model).inverse, list(pairwise(edges))
    corrections, agreement = np.zeros((len(cells), taps), np.float32), np.empty((len(cells), len(cells)))
    for start, stop in stretches(0, len(cells), _PARTS):
        gradients = [cross_correlation(noise.x, noise.innovations, lags, *rows) for rows in cells[start:stop]]
        corrections[start:stop] = batch = inverse.times(np.array(gradients))
        agreement[:, start:stop] = corrections @ toeplitz_times(pair.autocorrelation(taps), batch).T.astype(np.float32)
    return agreement
