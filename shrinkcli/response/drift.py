"""Measures a difference between the clocks of the two recordings, and resamples the input to the output's clock.

A drift is the number of samples by which the delay grows with each sample. A search of the cells' correlations finds it
roughly, and Gauss-Newton steps on the fit's residual make it exact.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import fft, ifft, irfft, next_fast_len, rfft

from shrinkcli.common.spool import Spool
from shrinkcli.response.convolution import Lags, cross_correlation, filtered
from shrinkcli.response.fit import MOST_ERROR, Fit, fit_pair
from shrinkcli.response.length import first_trial
from shrinkcli.response.model import Model, Noise
from shrinkcli.response.pair import Pair
from shrinkcli.response.path_change import with_path_change
from shrinkcli.response.signals import CHUNK, Signal, stretches

_CELLS, _UPSAMPLING = 32, 8
_RELATED = 0.3  # the sum of the products of different cells, over that of their squares
_CLEAR = 1.5  # times the agreement without a drift
_JUMP = 0.25  # the least share of its error that a jump in the delay keeps, if it is taken for a drift
_MOST_STEPS, _SIGNIFICANT = 3, 10  # a step must explain this many times the noise's power
_MOST_DRIFT, _MOST_SHIFT = 0.004, 400  # the second is in samples, over the rows that are examined
_HALF_WIDTH, _PHASES = 32, 4096  # of the windowed sinc


def fit_on_one_clock(pair: Pair) -> tuple[Fit, float]:
    """The fit, and the drift that was corrected. A doubtful one has to beat the fit without it."""
    # A fast drift blurs the cells of a long recording, so shorter parts are examined too.
    lengths = [pair.rows]
    while lengths[-1] > CHUNK:
        lengths.append(max(lengths[-1] // _UPSAMPLING, CHUNK // 2))
    best, without, drift = max(_drift_over(pair, pair.excerpt(rows)[0], rows) for rows in lengths)
    plain = None if best > max(_RELATED, _CLEAR * without) else with_path_change(fit_pair(pair))
    if plain and not (drift and best > _RELATED and 0 < plain.shares["path_change"] < 1 / 2):
        return plain, 0.0
    corrected = Pair(resampled(pair.x, pair, drift), pair.d)
    for _ in range(_MOST_STEPS):
        step, share = _step(*first_trial(corrected))
        if not (share * pair.rows > _SIGNIFICANT and abs(step) < abs(drift)):
            break
        drift += step
        corrected = Pair(resampled(pair.x, pair, drift), pair.d)
    fit = with_path_change(fit_pair(corrected))
    if fit.error < MOST_ERROR and not plain:
        return fit, drift
    plain = plain or with_path_change(fit_pair(pair))
    return (fit, drift) if fit.error < _JUMP * plain.error else (plain, 0.0)


def resampled(x: Signal, pair: Pair, drift: float) -> Signal:
    """A signal that is on the input's clock, on the output's. The bulk delay becomes that at the recording's start."""
    if not drift:
        return x
    samples, delay = Spool(), pair.delay - drift * pair.matched_row
    offsets = np.arange(-_HALF_WIDTH, _HALF_WIDTH + 1) - np.linspace(0, 1, _PHASES + 1)[:, None]
    sincs = np.sinc(offsets) * np.cos(np.pi / 2 * offsets / (_HALF_WIDTH + 1)) ** 4
    for start, stop in stretches(0, min(len(x), int((len(x) + delay) * (1 + drift) - delay)), _PHASES):
        wholes, fractions = np.divmod((np.arange(start, stop) + delay) / (1 + drift) - delay, 1)
        near = x.read(int(wholes[0]) - _HALF_WIDTH, int(wholes[-1]) + _HALF_WIDTH + 1)
        windows = sliding_window_view(near, sincs.shape[1])[(wholes - wholes[0]).astype(int)]
        samples.append(x.mean + x.level * np.vecdot(windows, sincs[np.rint(fractions * _PHASES).astype(int)]))
    return Signal(samples)


def _step(model: Model, noise: Noise) -> tuple[float, float]:
    """Regress the residual on the prediction's slope times the time. Return that drift, and the share it explains."""
    lags, products = np.arange(-_HALF_WIDTH, _HALF_WIDTH + 1), np.zeros((3, 3))
    derivative = (-1.0) ** lags * np.sign(lags) / np.maximum(np.abs(lags), 1) * np.hanning(len(lags))
    slope = filtered(noise.x, np.convolve(model.weights, derivative), model.first - _HALF_WIDTH)
    for rows in stretches(*model.known_rows(noise.pair)):
        change = -slope(*rows)
        columns = np.array([change * np.arange(*rows) / noise.pair.rows, change, noise.innovations(*rows)])
        products += (columns * noise.weights(*rows)) @ columns.T
    by_time = np.linalg.pinv(products[:2, :2])[0]
    shift = by_time @ products[:2, 2]
    return float(shift / noise.pair.rows), float(shift**2 / (by_time[0] * products[2, 2] or 1))


def _drift_over(pair: Pair, start: int, rows: int) -> tuple[float, float, float]:
    """How well the cells agree at best and without a drift, and the best drift."""
    cell, reach = rows // _CELLS + 1, int(min(_MOST_DRIFT * rows + 1, _MOST_SHIFT))
    half = reach + min(_MOST_SHIFT, pair.most_taps)
    lags, size = Lags(pair.delay - half, pair.delay + half), 2 * next_fast_len(half + reach, real=True)
    cells = stretches(start, start + _CELLS * cell, cell)
    spectra = rfft([cross_correlation(pair.white_x, pair.white_d, lags, *one) for one in cells], size)
    # Comparing cells with each other cancels the path's own phase, and leaves the shift between them.
    by_gap = ifft(np.abs(fft(spectra, 2 * _CELLS, axis=0)) ** 2, axis=0)[:_CELLS]
    shifts = np.arange(-_UPSAMPLING * reach, _UPSAMPLING * reach + 1)
    matches = irfft(by_gap, _UPSAMPLING * size)
    gaps = np.arange(1, _CELLS)[:, None]
    agreement = matches[gaps, np.rint(gaps * shifts / _CELLS).astype(int)].sum(axis=0)
    agreement /= matches[0, 0] or 1
    return agreement.max(), agreement[len(shifts) // 2], shifts[agreement.argmax()] / (_UPSAMPLING * _CELLS * cell)
