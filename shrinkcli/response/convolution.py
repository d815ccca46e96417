"""Products with the delay-line matrix X, whose entry (t, i) is x[t − first − i], by overlap-save FFTs."""

from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, next_fast_len, rfft

from shrinkcli.response.signals import CHUNK, Floats, Reader, stretches

Chunk = tuple[tuple[int, int], np.ndarray]
_FEW_TAPS = 11  # NumPy has a fast loop for so few


class Lags(NamedTuple):
    """The lags from `first` up to, but not including, `stop`."""

    first: int
    stop: int

    @property
    def taps(self) -> int:
        return self.stop - self.first

    def joined(self, other: "Lags") -> "Lags":
        return Lags(min(self.first, other.first), max(self.stop, other.stop))


class Convolution:
    """The rows of X from `start` to `stop`, in the precision of x. A chunk is some rows and their frames' spectra."""

    def __init__(self, read: Reader, lags: Lags, start: int, stop: int) -> None:
        self._read, self._lags, self._rows = read, lags, (start, stop)
        taps, rows = lags.taps, max(stop - start, 1)
        longest_hop = min(max(4 * taps, 1024), max(CHUNK, taps))
        even_hop = ceil(rows / ceil(rows / longest_hop))
        self._size = 2 * next_fast_len(ceil((even_hop + taps) / 2), real=True)
        self._hop = self._size - taps + 1

    def chunks(self) -> Iterator[Chunk]:
        for start, stop in stretches(*self._rows, self._hop * max(1, CHUNK // self._hop)):
            oldest = start - self._lags.stop + 1
            x = self._read(oldest, oldest + (stop - start - 1) // self._hop * self._hop + self._size)
            yield (start, stop), rfft(sliding_window_view(x, self._size)[:: self._hop])

    def times(self, weights: Floats, chunks: Iterable[Chunk] = ()) -> Iterator[tuple[Chunk, Floats]]:
        """X·weights, a chunk at a time. The chunks may be given, if they were kept."""
        spectrum = rfft(weights, self._size)
        for (start, stop), spectra in chunks or self.chunks():
            frames = irfft(np.multiply(spectra, spectrum, dtype=spectra.dtype), overwrite_x=True)
            yield ((start, stop), spectra), frames[:, self._lags.taps - 1 :].ravel()[: stop - start]

    def transposed_times(self, spectra: np.ndarray, values: Floats) -> Floats:
        """Xᵀ·values over a chunk's rows."""
        taps, whole = self._lags.taps, len(values) // self._hop
        frames = np.zeros((len(spectra), self._size), spectra.real.dtype)
        frames[:whole, taps - 1 :] = values[: whole * self._hop].reshape(whole, self._hop)
        frames[whole:, taps - 1 : taps - 1 + len(values) % self._hop] = values[whole * self._hop :]
        return irfft(np.sum(spectra.conj() * rfft(frames, overwrite_x=True), axis=0))[:taps]


def cross_correlation(x: Reader, y: Reader, lags: Lags, start: int, stop: int) -> Floats:
    """Σ y[t]·x[t − lag] over t from `start` to `stop`, for each lag."""
    convolution = Convolution(x, lags, start, stop)
    parts = (convolution.transposed_times(spectra, y(*rows)) for rows, spectra in convolution.chunks())
    return sum(parts, np.zeros(lags.taps))


def filtered(read: Reader, weights: Floats, first: int = 0) -> Reader:
    """The signal through a filter whose first weight is at lag `first`. It is computed as it is read."""

    def read_filtered(start: int, stop: int) -> Floats:
        if len(weights) <= _FEW_TAPS:
            return np.convolve(read(start - first - len(weights) + 1, stop - first), weights, "valid")[: stop - start]
        chunks = Convolution(read, Lags(first, first + len(weights)), start, stop).times(weights)
        return np.concatenate([[], *(block for _, block in chunks)])

    return read_filtered
