"""An input and an output, aligned by the peak of their whitened cross-correlation (Knapp and Carter, 1976)."""

from functools import cached_property, partial
from math import ceil

import numpy as np
from scipy.fft import irfft, rfft

from shrinkcli.response.convolution import Convolution, Lags, cross_correlation, filtered
from shrinkcli.response.signals import CHUNK, Floats, Reader, Signal, block_means, padded_slice, spooled, stretches
from shrinkcli.response.toeplitz import ToeplitzInverse, toeplitz_spectrum, toeplitz_times

FIRST_TAPS, MAX_TAPS = 512, 65_536
_MOST_TRIAL_TAPS = MAX_TAPS + 8192  # a trial needs room on both sides of the longest response
_FRAME, _TINY = FIRST_TAPS // 2, 1e-30
_CONVINCING = 10.0  # standard deviations of the correlation
_TIED = 0.75  # of the highest peak
_FAINT, _LEAST_BAND = 1e-3, 0.05  # a band with less of the mean power is lacking; this share of the bands must not be
_FEWEST_LINES = 16  # in the spectrum of an input that repeats; with fewer it is only tones


class Pair:
    """A row is a sample of the output, and all times are the output's."""

    def __init__(self, x: Signal, d: Signal) -> None:
        self.x, self.d = x, d
        self.white_x, self.white_d = _whitened(x), _whitened(d, levelled=True)
        self.period = self._period()
        self.delay, self.matched_row = self._bulk_delay()
        self.overlap = max(0, self.delay), min(len(d), len(x) + self.delay)
        self.rows = self.overlap[1] - self.overlap[0]
        self.span = max(0, self.delay - _MOST_TRIAL_TAPS), min(len(d), len(x) + self.delay + _MOST_TRIAL_TAPS)
        """The rows that any response can reach."""
        self.most_taps = max(1, min(self.rows // 3, self.period or _MOST_TRIAL_TAPS))
        self._autocorrelation = np.empty(0)

    @cached_property
    def is_narrow(self) -> bool:
        """Whether the input has too little bandwidth to fix any taps, as tones have. The spectrum is Capon's."""
        column = self.autocorrelation(min(FIRST_TAPS, self.most_taps)) / self.autocorrelation(1)
        column[0] += _FAINT
        spectrum = len(column) / toeplitz_spectrum(ToeplitzInverse(column).diagonal_sums(), FIRST_TAPS)
        return bool(np.mean(spectrum > 10 * _FAINT) < _LEAST_BAND)

    def aligned_input(self, start: int, stop: int) -> Floats:
        return self.x.read(start - self.delay, stop - self.delay)

    def excerpt(self, rows: int = CHUNK) -> tuple[int, int]:
        """At most so many rows, around the place where the signals were found to match."""
        start = max(self.overlap[0], min(self.matched_row - rows // 2, self.overlap[1] - rows))
        return start, min(start + rows, self.overlap[1])

    def usable_rows(self, lags: Lags, order: int = 0) -> tuple[int, int]:
        """Those that need no input from outside the recording, unless it is at rest there, after a filter's start."""
        start = lags.first if self.x.starts_at_rest else lags.stop - 1 + order
        stop = len(self.x) + (lags.stop if self.x.ends_at_rest else lags.first)
        start, stop = max(start, self.span[0] + order), min(stop, self.span[1])
        return (start, stop) if stop - start > lags.taps else self.overlap

    def autocorrelation(self, count: int) -> Floats:
        """Σ x[t]·x[t − k] for k below `count`."""
        if count > len(self._autocorrelation):
            self._autocorrelation = self.faded_autocorrelation(self.x.read, 2 * count)
        return self._autocorrelation[:count]

    def energy(self, weights: Floats) -> float:
        """Of the input through these taps."""
        return max(float(weights @ toeplitz_times(self.autocorrelation(len(weights)), weights)), _TINY)

    def expected_energy(self, covariance: Floats) -> float:
        """Of the input through random taps, given the sums of their covariance matrix's diagonals."""
        column = self.autocorrelation(len(covariance))
        return float(2 * column @ covariance - column[0] * covariance[0])

    def faded_autocorrelation(self, x: Reader, count: int, window: Reader | None = None) -> Floats:
        """Of a signal on the input's clock. Unless its ends were faded, their jumps would fill its weak bands."""
        (first, last), width, total = self.overlap, min(self.rows, CHUNK) / 32, np.zeros(count)
        fade_from = first - 1 - (width if self.x.starts_at_rest and self.delay >= 0 else 0)
        for start, stop in stretches(first, last):
            oldest = max(start - count, first)
            samples = x(oldest - self.delay, stop - self.delay) * (window(oldest, stop) if window else 1)
            inside = np.minimum(np.arange(oldest, stop) - fade_from, last - np.arange(oldest, stop)) / width
            ends = inside < 1
            samples[ends] *= inside[ends] - np.sin(2 * np.pi * inside[ends]) / (2 * np.pi)
            read = partial(padded_slice, samples)
            total += cross_correlation(read, read, Lags(0, count), start - oldest, stop - oldest)
        total[0] += _TINY
        return total

    def _period(self) -> int | None:
        """That of an input that repeats, such as a maximum-length sequence. It cannot tell lags that far apart."""
        length = len(self.x)
        longest, start = min(_MOST_TRIAL_TAPS, length // 2), max(min(_FRAME, length // 4), length // 2 - CHUNK)
        stop = min(start + CHUNK, length - longest)
        ahead = cross_correlation(self.white_x, self.white_x, Lags(-longest, 1), start, stop)[::-1]
        ahead /= ahead[0] or 1.0
        # Between its repeats, the autocorrelation of n lines has a mean square of about 1/n.
        repeats = np.flatnonzero((ahead > _TIED) & (_FEWEST_LINES * np.cumsum(ahead**2) < np.arange(len(ahead))))
        return int(repeats[0] + ahead[repeats[0] :][:_FEWEST_LINES].argmax()) if len(repeats) else None

    def _bulk_delay(self) -> tuple[int, int]:
        """The peak's lag, however far in either direction, and the row around which it was found.

        The loudest excerpt of the input is sought in the whole output. If it is not found, the next ones are.
        """
        length, peaks = len(self.x), []
        excerpts = stretches(0, length, ceil(length / ceil(length / CHUNK)))
        for start, stop in sorted(excerpts, key=lambda rows: -np.sum(self.white_x(*rows) ** 2))[:4]:
            peaks.append((*self._peak(start, stop), (start + stop) // 2))
            if peaks[-1][0] > _CONVINCING:
                break
        height, lag, middle = max(peaks)
        if height <= _CONVINCING and 2 * abs(lag) > min(length, len(self.d)):
            lag = 0  # a chance peak must not throw most of the recording away
        return lag, lag + middle

    def _peak(self, start: int, stop: int) -> tuple[float, int]:
        """Its height in standard deviations, and its lag."""
        convolution = Convolution(self.white_d, Lags(1 - stop, 1 - start), 1 - stop, len(self.d) - start)
        tops, power = [], _TINY
        for ((first, _), _), correlation in convolution.times(self.white_x(start, stop)[::-1]):
            sizes = np.abs(correlation, dtype=float)
            tied = np.flatnonzero(sizes >= _TIED * sizes.max())
            nearest = tied[np.argsort(np.abs(first + tied))[:_FRAME]]
            tops += [(sizes[at], first + int(at)) for at in [*nearest, sizes.argmax()]]
            power = max(power, np.quantile(block_means(sizes**2, _FRAME), _TIED))
        # An input that repeats has a peak for each repeat. The one nearest to 0 is meant, and a lag sooner than a lead.
        height = max(tops)[0]
        lags = (lag for size, lag in tops if size >= _TIED * height)
        return height / np.sqrt(power), min(lags, key=lambda lag: max(lag, -4 * lag))


def _whitened(signal: Signal, levelled: bool = False) -> Reader:
    """Through a zero-phase whitening filter. It serves only to search, so it is in single precision, which is faster.

    With `levelled`, loud stretches and clicks are turned down, so that they cannot drown the rest.
    """
    window, spectrum = np.hanning(2 * _FRAME + 1)[:-1], np.full(_FRAME + 1, _TINY)
    for start, stop in stretches(0, len(signal)):
        frames = signal.read(start, stop + (start - stop) % _FRAME).reshape(-1, _FRAME) * window[::2]
        spectrum += np.mean(np.abs(rfft(frames.astype(np.float32), 2 * _FRAME)) ** 2, axis=0)
    gain = 1 / np.sqrt(spectrum / spectrum.mean() + _FAINT)
    white = filtered(signal.read, np.roll(irfft(gain), _FRAME) * window, -_FRAME)

    def level(block: Floats) -> Floats:
        sizes = block_means(np.abs(block), _FRAME)
        return np.tanh(block / np.repeat(2 * (sizes + np.median(sizes)) + _FAINT, _FRAME)[: len(block)])

    read = spooled(level(white(*rows)) if levelled else white(*rows) for rows in stretches(0, len(signal)))
    return lambda start, stop: read(start, stop).astype(np.float32)
