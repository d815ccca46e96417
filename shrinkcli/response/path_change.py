"""Tests whether one response holds throughout the recording.

The recording is cut into cells, and each cell's residual gives a correction to the response. Noise and double talk give
unrelated corrections, however loud they are. Where the path differs, the corrections of different cells agree.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shrinkcli.response.convolution import Lags, Reader, cross_correlation
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.length import echo_energy
from shrinkcli.response.model import Model
from shrinkcli.response.signals import Floats, stretches
from shrinkcli.response.weighting import Weighting

_MOST_CELLS, _FEWEST_CELLS, _LEAST_CELL = 128, 16, 64
_MOST_NUMBERS = 2**21
_FEWEST_PAIRS = 40
_SIGNIFICANT = 5.5  # standard deviations
LEAST_CHANGE = 10**-2.7  # of the echo's energy


class PathChange(NamedTuple):
    rows: list[int]
    """Where the stretch begins and ends in which the path differs, unless the recording does so there too."""
    size: float
    """The energy of the difference in echo, as a share of the echo's."""
    significance: float


def find_path_change(weighting: Weighting, model: Model, lags: Lags) -> PathChange | None:
    """A change that is no chance, though it may be too small to matter. `weighting` holds this model's residual."""
    pair, problem = weighting.pair, Problem(weighting, lags, model)
    start, stop = max(problem.rows[0], pair.overlap[0]), min(problem.rows[1], pair.overlap[1])
    count = min(_MOST_CELLS, (stop - start) // _LEAST_CELL, max(_MOST_NUMBERS // lags.taps, 48))
    if count < _FEWEST_CELLS:
        return None
    edges = np.linspace(start, stop, count + 1).astype(int)

    def weighted_residual(first: int, last: int) -> Floats:
        return weighting.read(first, last) * weighting.read_residual(first, last)

    gradients, shares, echo = np.empty((count, lags.taps)), np.zeros(count), 1e-300
    for cell, rows in enumerate(pairwise(edges)):
        gradients[cell] = cross_correlation(pair.x.read, weighted_residual, lags, *rows)
        for piece in stretches(*rows):
            predicted = pair.d.read(*piece) - model.intercept - weighting.read_residual(*piece)
            shares[cell] += weighting.read(*piece) @ predicted**2
            echo += predicted @ predicted
    shares /= echo
    agreement = weighting.coverage * np.array([gradients @ problem.inverse.times(one) for one in gradients])
    # Neighbours share coloured noise, so only cells further apart are compared.
    apart = np.abs(np.subtract.outer(np.arange(count), np.arange(count))) > 1
    total, pairs = _interval_sums(agreement * apart), _interval_sums(np.outer(shares, shares) * apart)
    with np.errstate(divide="ignore", invalid="ignore"):
        significance = _normal_score(total, agreement, shares, apart)
        size = total / pairs / echo_energy(pair, model.weights)
    changed = (significance > _SIGNIFICANT) & (pairs > 0)
    if not changed.any():
        return None
    if (large := changed & (size > LEAST_CHANGE)).any():
        changed = large
    # The interval whose own response would lower the weighted error most.
    sums = np.r_[0.0, np.cumsum(shares)]
    gain = np.where(changed, size * (sums[None, :] - sums[:, None]), -np.inf)
    first, last = np.unravel_index(gain.argmax(), gain.shape)
    activity = np.r_[0.0, np.cumsum([_energy(pair.aligned_input, *rows) for rows in pairwise(edges)])]
    rows = [int(edges[at]) for at in (first, last) if 0.04 < activity[at] / activity[-1] < 0.96]
    return PathChange(rows, float(size[first, last]), float(significance[first, last]))


def _normal_score(total: Floats, agreement: Floats, shares: Floats, apart: np.ndarray) -> Floats:
    """How unlikely each interval's total agreement is by chance, in standard deviations of a normal distribution.

    By chance it is a centred χ², whose scale and degrees of freedom come from the differences between neighbouring
    cells, in which a change cancels. Wilson and Hilferty's cube root makes that normal.
    """
    count = len(shares)
    cells, others = np.arange(count), np.r_[1:count, count - 2]
    differences = np.zeros((count, count))
    differences[cells, cells], differences[cells, others] = shares[others], -shares
    differences /= np.sqrt(shares[others] * (shares + shares[others]) + 1e-300)[:, None]
    chance = differences @ agreement @ differences.T
    squares = _interval_sums(chance**2 * apart)
    freedom = np.maximum(_interval_sums(np.outer(chance.diagonal(), chance.diagonal()) * apart) / squares, 1)
    spread = np.sqrt(2 / (9 * freedom))
    score = (np.cbrt(1 + total / np.sqrt(squares * freedom)) - 1 + spread**2) / spread
    return np.where(_interval_sums(1.0 * apart) >= _FEWEST_PAIRS, score, 0.0)


def _energy(read: Reader, start: int, stop: int) -> float:
    return float(sum(np.sum(read(*piece) ** 2) for piece in stretches(start, stop)))


def _interval_sums(matrix: Floats) -> Floats:
    """Entry (a, b) is the sum of matrix[a:b, a:b]. Each is added up anew, as the cells' sizes differ vastly."""
    count = len(matrix)
    sums = np.zeros((count + 1, count + 1))
    added = np.cumsum(np.triu(matrix + matrix.T, 1)[::-1], axis=0)[::-1]
    sums[:count, 1:] = np.cumsum(added, axis=1)
    return sums
