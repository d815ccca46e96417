"""Measures a difference between the clocks of the two recordings, which makes the delay grow steadily."""

from typing import NamedTuple

import numpy as np
from scipy.fft import fft, ifft, irfft, next_fast_len, rfft

from shrinkcli.response.convolution import Lags, cross_correlation
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats

_CELLS, _LEAST_CELL = 48, 64
_FIRST_ROWS, _WIDENING = 2**16, 8
_MOST_DRIFT, _MOST_SHIFT = 0.004, 400  # samples per sample, and samples over the rows that are examined
_RESPONSE_TAPS = 1024
_UPSAMPLING = 8
_LEAST_SHIFT = 0.1  # samples
_SIGNIFICANT = 10.0  # standard errors


class Drift(NamedTuple):
    ratio: float
    """The samples by which the delay grows with each sample."""
    significance: float


def find_drift(pair: Pair) -> Drift | None:
    """A fast drift blurs the cells of a long recording, so shorter parts are examined too. The surest one counts."""
    lengths = [pair.rows]
    while lengths[-1] > 2 * _FIRST_ROWS:
        lengths.append(max(lengths[-1] // _WIDENING, _FIRST_ROWS))
    found = (_drift_over(pair, pair.excerpt(rows)[0], rows) for rows in lengths)
    return max(filter(None, found), key=lambda drift: drift.significance, default=None)


def _drift_over(pair: Pair, start: int, rows: int) -> Drift | None:
    cell = max(rows // _CELLS, _LEAST_CELL)
    if (count := rows // cell) < 12:
        return None
    reach = int(min(_MOST_DRIFT * rows + 4, _MOST_SHIFT))
    half = reach + min(_RESPONSE_TAPS, pair.most_taps) // 2
    lags, size = Lags(pair.delay - half, pair.delay + half), 2 * next_fast_len(half + reach, real=True)
    correlations = [
        cross_correlation(pair.white_x.read, pair.white_d.read, lags, first, first + cell)
        for first in range(start, start + count * cell, cell)
    ]
    spectra = rfft(correlations * np.hanning(lags.taps + 2)[1:-1] ** 0.5, size)
    # Comparing cells with each other cancels the path's own phase, and leaves the shift between them.
    by_gap = ifft(np.abs(fft(spectra, 2 * count, axis=0)) ** 2, axis=0)[1:count]
    slopes = np.arange(-4 * reach, 4 * reach + 1) / (4 * count)  # samples per cell
    agreement = np.zeros(len(slopes))
    for gap, spectrum in enumerate(by_gap, 1):
        agreement += irfft(spectrum, _UPSAMPLING * size)[np.rint(_UPSAMPLING * gap * slopes).astype(int)]
    slope, times = slopes[agreement.argmax()], np.arange(count, dtype=np.float64) - (count - 1) / 2
    for _ in range(2):
        offsets, strengths = _offsets(spectra, slope * times, reach)
        if np.count_nonzero(strengths) < 10:
            return None
        shifts = slope * times + offsets
        slope, error = _robust_line(times, shifts, strengths)
    if abs(slope) * count < _LEAST_SHIFT or abs(slope) < _SIGNIFICANT * error:
        return None
    # A delay that jumps once also has a slope, but a step fits it better.
    cap = abs(slope) * count / 4
    steps = (_misfit(shifts[:k], strengths[:k], cap) + _misfit(shifts[k:], strengths[k:], cap) for k in range(count))
    if _misfit(shifts - slope * times, strengths, cap) > 0.8 * min(steps):
        return None
    return Drift(float(slope / cell), float(abs(slope) / error))


def _offsets(spectra: np.ndarray, shifts: Floats, reach: int) -> tuple[Floats, Floats]:
    """How far each cell, once moved back by its shift, still lies from the others, and how well it matches them."""
    frequencies = np.linspace(0, np.pi, spectra.shape[1])
    aligned = spectra * np.exp(1j * np.outer(shifts, frequencies))
    steps = np.arange(-_UPSAMPLING * reach - 1, _UPSAMPLING * reach + 2)
    offsets, strengths = np.zeros((2, len(spectra)))
    for cell, product in enumerate(aligned * (aligned.sum(axis=0) - aligned).conj()):
        match = irfft(product, 2 * _UPSAMPLING * (len(product) - 1))[steps]
        top = 1 + int(match[1:-1].argmax())
        before, peak, after = match[top - 1 : top + 2]
        if peak > max(before, after, 0):
            offsets[cell] = (steps[top] + (after - before) / (2 * (2 * peak - before - after))) / _UPSAMPLING
            strengths[cell] = peak
    typical = np.quantile(strengths, 0.75)
    return offsets, np.where(strengths > 0.2 * typical, np.minimum(strengths, typical), 0.0)


def _robust_line(times: Floats, shifts: Floats, strengths: Floats) -> tuple[float, float]:
    """The Theil-Sen slope and its standard error."""
    first, second = (np.flatnonzero(strengths)[side] for side in np.triu_indices(int(np.count_nonzero(strengths)), 1))
    gaps = times[second] - times[first]
    slope = _weighted_median((shifts[second] - shifts[first]) / gaps, gaps * strengths[first] * strengths[second])
    rest, used = shifts - slope * times, times[strengths > 0]
    scale = 1.5 * _weighted_median(np.abs(rest - _weighted_median(rest, strengths)), strengths)
    return slope, max(scale, 1e-3) / np.sqrt(np.sum((used - used.mean()) ** 2))


def _misfit(values: Floats, weights: Floats, cap: float) -> float:
    if not weights.any():
        return 0.0
    return float(weights @ np.minimum(np.abs(values - _weighted_median(values, weights)), cap))


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])
