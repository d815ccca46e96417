"""A fitted response, and the one model of all that it does not explain.

That noise is an autoregression whose innovations vary in power. Filtering both signals with it, and weighting the rows
by the inverse of the innovations' local power, makes least squares generalised least squares (Cochrane and Orcutt,
1949). The filter takes out hum, trends, wander and rumble. The weights turn down spells of another source.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, rfft

from shrinkcli.response.convolution import Lags, filtered
from shrinkcli.response.pair import FIRST_TAPS, Pair
from shrinkcli.response.signals import CHUNK, Floats, Reader, block_means, padded_slice, spooled, stretches
from shrinkcli.response.toeplitz import levinson

ROUND_OFF, LEAST_POWER = 1e-10, 1e-12  # of a signal's power; a residual below the first is not weighted down
ROWS_PER_ORDER = 16
_CLICK = 6.0  # times the median step from one sample to the next
_QUIET_SHARE = 0.25  # the usual noise is this quantile of the local power, so another source may fill the rest
_HEADROOM = 2.0  # up to this multiple of the usual noise, a row keeps its whole weight


class Model(NamedTuple):
    """d[t] ≈ Σ weights[i]·x[t − first − i], plus an offset and noise, for signals of mean 0 and power 1."""

    first: int
    weights: Floats
    converged: bool = True
    transient: Floats = np.empty(0)
    """The ringing that input from before the recording left behind, if it was fitted. It starts with the overlap."""

    @property
    def lags(self) -> Lags:
        return Lags(self.first, self.first + len(self.weights))

    def on(self, lags: Lags) -> "Model":
        """The same weights, cut or padded with zeros."""
        weights = padded_slice(self.weights, lags.first - self.first, lags.stop - self.first)
        return self._replace(first=lags.first, weights=weights)

    def minus(self, other: "Model") -> Floats:
        lags = self.lags.joined(other.lags)
        return self.on(lags).weights - other.on(lags).weights

    def residual(self, pair: Pair, start: int, stop: int) -> Floats:
        """The output less the prediction. The offset is still in it."""
        transient = padded_slice(self.transient, start - pair.overlap[0], stop - pair.overlap[0])
        return pair.d.read(start, stop) - filtered(pair.x.read, self.weights, self.first)(start, stop) - transient

    def known_rows(self, pair: Pair) -> tuple[int, int]:
        """Those that the recording has the input to predict."""
        return pair.overlap if len(self.transient) else pair.usable_rows(self.lags)


class Noise:
    """Fitted to a model's residual, with the weights of the last fit. Without a model it is white, of unknown power."""

    def __init__(self, pair: Pair, model: Model | None = None, last: "Noise | None" = None) -> None:
        self.pair, self.whitener, self.power, self.offset = pair, np.ones(1), np.inf, 0.0
        self.block = max(int(np.clip(pair.rows // 64, ROWS_PER_ORDER, 128)), pair.rows // CHUNK)
        self.levels, self.clicks = np.ones(ceil((pair.span[1] - pair.span[0]) / self.block)), spooled([])
        if model and last:
            self._fit(model, last.weights)
        self.order, clicks = len(self.whitener) - 1, self.clicks
        self.x = filtered(pair.x.read, self.whitener)
        self.d = filtered(lambda start, stop: pair.d.read(start, stop) - clicks(start, stop), self.whitener)

    def weights(self, start: int, stop: int) -> Floats:
        """Each row has the level of its block."""
        first, offset = divmod(start - self.pair.span[0], self.block)
        levels = padded_slice(self.levels, first, first + (stop - start) // self.block + 2)
        return np.repeat(levels, self.block)[offset : offset + stop - start]

    def autocorrelation(self, taps: int) -> Floats:
        """The first column of a Toeplitz matrix that is close to XᵀVX, for the filtered input X and the weights V."""
        window = np.hanning(2 * min(taps // self.block + 4, FIRST_TAPS) + 1)  # the rows that a sample reaches
        roots = np.sqrt(np.convolve(np.pad(self.levels, len(window) // 2, "edge"), window / window.sum(), "valid"))
        centres = self.pair.span[0] + self.block * (np.arange(len(roots)) + 1 / 2)
        return self.pair.faded_autocorrelation(self.x, taps, lambda *rows: np.interp(np.arange(*rows), centres, roots))

    def levelled(self, read: Reader) -> Reader:
        """A residual as the fit sees it, with about the same power throughout."""
        return lambda start, stop: read(start, stop) * np.sqrt(self.weights(start, stop))

    def _fit(self, model: Model, weights: Reader) -> None:
        pair, known, origin = self.pair, model.known_rows(self.pair), self.pair.span[0]
        parts = list(stretches(*pair.span, CHUNK // self.block * self.block))
        raw = spooled((model.residual(pair, *rows) for rows in parts), origin)
        self.clicks = clicks = spooled((_clicks(raw(*rows), self.block) for rows in parts), origin)
        total = sum(weights(*rows) @ (raw(*rows) - clicks(*rows)) for rows in stretches(*known))
        self.offset = offset = float(total / sum(weights(*rows).sum() for rows in stretches(*known)))
        self.residual: Reader = lambda start, stop: raw(start, stop) - clicks(start, stop) - offset
        self.whitener = _whitener(self.residual, weights, *known)
        self.innovations = spooled((filtered(self.residual, self.whitener)(*rows) for rows in parts), origin)
        powers = np.concatenate([block_means(self.innovations(*rows) ** 2, self.block) for rows in parts])
        powers = np.convolve(np.pad(powers, 1, "edge"), np.array([1, 2, 1]) / 4, "valid")
        activity = np.concatenate([block_means(pair.aligned_input(*rows) ** 2, self.block) for rows in parts])
        activity = np.minimum(activity / activity.mean(), 1)
        # Pauses cannot lower it, since digital silence says nothing of the noise elsewhere. But they can raise it,
        # where the taps have fitted all the noise of a brief input.
        usual = max(np.quantile(powers, _QUIET_SHARE, method="inverted_cdf", weights=one) for one in (activity, None))
        floor = max(_HEADROOM * usual, ROUND_OFF)
        self.power = max(usual, np.average(np.minimum(powers, floor), weights=activity), LEAST_POWER)
        self.levels = floor / np.maximum(powers, floor)


def _whitener(residual: Reader, weights: Reader, start: int, stop: int) -> Floats:
    """By Yule and Walker's equations and BIC, from a few stretches. Each is tapered, or strong hum would leak."""
    count = min(stop - start, CHUNK // 4)
    firsts = np.linspace(start, stop - count, min(ceil((stop - start) / count), 4)).astype(int).tolist()
    tapered = np.array([weights(first, first + count) * residual(first, first + count) for first in firsts])
    tapered *= np.sqrt(np.hanning(count + 2)[1:-1])
    size, squares = 2 ** (count + FIRST_TAPS).bit_length(), tapered.ravel() ** 2 + LEAST_POWER
    column = irfft(np.sum(np.abs(rfft(tapered, size)) ** 2, axis=0))[: min(FIRST_TAPS, count // ROWS_PER_ORDER) + 2]
    column[0] += ROUND_OFF * (column[0] + count)
    errors = column[0] - np.cumsum(np.r_[0, levinson(column[:-1], column[1:])[1]])
    samples = 3 * squares.sum() ** 2 / (squares @ squares)  # fewer, if a few hold most of the energy
    order = np.argmin(samples * np.log(errors) + np.log(count) * np.arange(len(errors)))
    return levinson(column[: order + 1])[0]


def _clicks(residual: Floats, block: int) -> Floats:
    """How far samples lie from their neighbours' median, where that is far (Hampel). A filter would smear them."""
    steps, clicks = np.abs(np.diff(residual, prepend=residual[0])), np.zeros(len(residual))
    typical = np.sort(np.pad(steps, (0, -len(steps) % block), "symmetric").reshape(-1, block))[:, block // 2]
    limits = np.repeat(_CLICK * typical, block)[: len(steps)]
    rows = np.flatnonzero((steps > limits) | (np.roll(steps, -1) > limits))
    distances = residual[rows] - np.median(residual.take(np.add.outer(rows, [-2, -1, 0, 1, 2]), mode="clip"), axis=1)
    clicks[rows] = distances * (np.abs(distances) > limits[rows])
    return clicks
