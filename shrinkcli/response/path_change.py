"""Tests whether one response holds throughout the recording.

The recording is cut into cells, and each cell's residual gives a correction to the response. Noise and double talk give
unrelated corrections, however loud they are. Where the path differs, the corrections of different cells agree.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shrinkcli.response.convolution import Lags, cross_correlation
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.length import echo_energy
from shrinkcli.response.model import Model
from shrinkcli.response.signals import CHUNK, Floats, block_means, stretches
from shrinkcli.response.weighting import TURNED_DOWN, Weighting

_MOST_CELLS, _FEWEST_CELLS, _LEAST_CELL = 128, 16, 64
_ECHO, _INPUT = 0, 2  # places among the energies
_MOST_NUMBERS = 2**21
_AT_AN_END, _LEAST_INPUT = 0.04, 0.02  # of the input's energy
_FEWEST_PAIRS = 40
_SIGNIFICANT = 5.5  # standard deviations
LEAST_CHANGE = 10**-2.7  # of the echo's energy


class PathChange(NamedTuple):
    size: float
    """The energy of the difference in echo, as a share of the echo's."""
    rows: list[int]
    """Where the stretch begins and ends in which the path differs, unless the recording does so there too."""


class _Cells(NamedTuple):
    """The sums over one cell, or a row of them for each cell."""

    tap_gradient: Floats
    """The weighted residual's product with each tap's input."""
    shape_gradient: Floats
    """Its product with the echo and with the echo's slope, which show a change of gain and of delay."""
    weighted_energies: Floats
    energies: Floats
    """Of the echo, its slope and the input."""


class _Interval(NamedTuple):
    first: int
    stop: int
    size: float
    agreeing: np.ndarray
    """For each cell, whether its correction points the same way as the interval's."""


def find_path_change(weighting: Weighting, model: Model, lags: Lags) -> PathChange | None:
    """A change that is no chance, though it may be too small to matter. `weighting` holds this model's residual.

    A correction to every tap finds any change, given enough samples. One to the gain and the delay alone needs few.
    """
    pair, problem = weighting.pair, Problem(weighting, lags, model)
    start, stop = max(problem.rows[0], pair.overlap[0]), min(problem.rows[1], pair.overlap[1])
    edges = _cell_edges(weighting, model, start, stop, min(_MOST_CELLS, max(_MOST_NUMBERS // lags.taps, 48)))
    if len(edges) <= _FEWEST_CELLS:
        return None
    cells = _Cells(
        *map(np.array, zip(*(_cell(weighting, model, lags, *rows) for rows in pairwise(edges)), strict=True))
    )
    by_tap, by_shape = cells.tap_gradient, cells.shape_gradient
    totals = cells.energies.sum(axis=0) + 1e-300
    shares = (cells.weighted_energies / totals).max(axis=1)
    activity, found = np.r_[0.0, np.cumsum(cells.energies[:, _INPUT])] / totals[_INPUT], []
    if interval := _best_interval((by_shape / totals[:_INPUT]) @ by_shape.T / totals[_ECHO], shares, activity):
        found.append(interval)
    corrections = weighting.coverage * np.array([problem.inverse.times(gradient) for gradient in by_tap])
    if interval := _best_interval(by_tap @ corrections.T / totals[_ECHO], shares, activity):
        inside = slice(interval.first, interval.stop)
        correction = Model(lags.first, corrections[inside].sum(axis=0))
        focus = _weighted_energy(weighting, correction, edges[interval.first], edges[interval.stop])
        focus /= shares[inside].sum() * echo_energy(pair, correction.weights)
        # Where an interval has a band to itself, as in a sweep, its correction is not diluted as the size assumes.
        found.append(interval._replace(size=interval.size / max(focus, 1.0)))
    if not found:
        return None
    best = next((one for one in found if one.size > LEAST_CHANGE), found[0])
    ends = _widened(best, cells.weighted_energies[:, _INPUT] < TURNED_DOWN * cells.energies[:, _INPUT])
    return PathChange(float(best.size), [edges[at] for at in ends if _AT_AN_END < activity[at] < 1 - _AT_AN_END])


def _widened(interval: _Interval, turned_down: np.ndarray) -> tuple[int, int]:
    """The interval's ends, moved out over cells that agree with it but were weighted down.

    The fit takes a second path for double talk. Its cells then weigh so unevenly that only some are significant.
    """
    votes = np.where(interval.agreeing & turned_down, 1, -2)
    before, after = (np.cumsum([0, *side]).argmax() for side in (votes[: interval.first][::-1], votes[interval.stop :]))
    return interval.first - int(before), interval.stop + int(after)


def _cell_edges(weighting: Weighting, model: Model, start: int, stop: int, count: int) -> list[int]:
    """Cells of about equal energy in the input and the echo. A cell of silence would show nothing of the chance."""
    pair, step = weighting.pair, max((stop - start) // (16 * count), 16)
    pieces = []
    for first, last in stretches(start, stop, step * max(CHUNK // step, 1)):
        echo = pair.d.read(first, last) - model.intercept - weighting.read_residual(first, last)
        pieces.append([block_means(signal**2, step) for signal in (echo, pair.aligned_input(first, last))])
    if not pieces:
        return []
    energies = np.concatenate(pieces, axis=1)
    # A root evens out loud and soft passages, which both inform once the rows are weighted.
    worth = np.sqrt((energies / (energies.mean(axis=1, keepdims=True) + 1e-300)).sum(axis=0))
    worth = np.maximum(worth - 0.15, 0)
    edges, gathered, enough = [start], 0.0, worth.sum() / count
    for end, amount in zip(range(start + step, stop - _LEAST_CELL, step), worth.tolist(), strict=False):
        gathered += amount
        if gathered >= 0.97 * enough and end - edges[-1] >= _LEAST_CELL:
            edges.append(end)
            gathered = 0.0
    return [*edges[: len(edges) - (gathered < enough / 2 and len(edges) > 1)], stop]


def _cell(weighting: Weighting, model: Model, lags: Lags, start: int, stop: int) -> _Cells:
    """A cell has its own offset, since the output's may wander."""
    pair, pieces, sums = weighting.pair, list(stretches(start, stop)), np.zeros((3, 3))
    total = sum(weighting.read(*piece) @ weighting.read_residual(*piece) for piece in pieces)
    offset = total / sum(weighting.read(*piece).sum() for piece in pieces)

    def weighted_residual(first: int, last: int) -> Floats:
        return weighting.read(first, last) * (weighting.read_residual(first, last) - offset)

    for piece in pieces:
        echo = pair.d.read(*piece) - model.intercept - weighting.read_residual(*piece)
        signals = np.array([echo, np.gradient(echo) if len(echo) > 1 else [0.0], pair.aligned_input(*piece)])
        squares = signals**2
        sums += signals @ weighted_residual(*piece), squares @ weighting.read(*piece), squares.sum(axis=1)
    return _Cells(cross_correlation(pair.x.read, weighted_residual, lags, start, stop), sums[0, :_INPUT], *sums[1:])


def _weighted_energy(weighting: Weighting, model: Model, start: int, stop: int) -> float:
    chunks = model.predictions(weighting.pair, start, stop)
    return float(sum(weighting.read(first, last) @ echo**2 for first, last, echo, _ in chunks))


def _best_interval(agreement: Floats, shares: Floats, activity: Floats) -> _Interval | None:
    """Among the intervals of cells that agree beyond chance, the one whose own response would lower the error most.

    `agreement` holds the inner products of the cells' corrections, `shares` each cell's weighted share of the energy,
    and `activity` the share of the input's energy before each edge.
    """
    # Neighbours share coloured noise, so only cells further apart are compared.
    apart = np.abs(np.subtract.outer(np.arange(len(shares)), np.arange(len(shares)))) > 1
    total, pairs = _interval_sums(agreement * apart), _interval_sums(np.outer(shares, shares) * apart)
    with np.errstate(divide="ignore", invalid="ignore"):
        changed, size = (_normal_score(total, agreement, shares, apart) > _SIGNIFICANT) & (pairs > 0), total / pairs
        changed &= activity[None, :] - activity[:, None] > _LEAST_INPUT
        if not changed.any():
            return None
        if (large := changed & (size > LEAST_CHANGE)).any():
            changed = large
        weight = np.cumsum(np.triu(np.tile(np.r_[0.0, shares], (len(shares) + 1, 1)), 1), axis=1)
        first, stop = np.unravel_index(np.where(changed, size * weight, -np.inf).argmax(), size.shape)
    return _Interval(int(first), int(stop), float(size[first, stop]), agreement[:, first:stop].sum(axis=1) > 0)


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


def _interval_sums(matrix: Floats) -> Floats:
    """Entry (a, b) is the sum of matrix[a:b, a:b]. Each is added up anew, as the cells' sizes differ vastly."""
    count = len(matrix)
    sums = np.zeros((count + 1, count + 1))
    added = np.cumsum(np.triu(matrix + matrix.T, 1)[::-1], axis=0)[::-1]
    sums[:count, 1:] = np.cumsum(added, axis=1)
    return sums
