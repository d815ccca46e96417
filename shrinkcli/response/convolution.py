"""Products with the delay-line matrix X, whose entry (t, i) is x[t − first − i], by overlap-save FFTs.

They are computed in the precision of x.
"""

from collections.abc import Callable, Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, next_fast_len, rfft

from shrinkcli.response.signals import CHUNK, Floats, stretches

Reader = Callable[[int, int], Floats]

_MOST_CACHED_ROWS = 2**19


class Lags(NamedTuple):
    """The lags from `first` up to, but not including, `stop`."""

    first: int
    stop: int

    @property
    def taps(self) -> int:
        return self.stop - self.first

    def joined(self, other: "Lags") -> "Lags":
        return Lags(min(self.first, other.first), max(self.stop, other.stop))

    def holds(self, other: "Lags") -> bool:
        return self.joined(other) == self


class Chunk(NamedTuple):
    """The rows of X from `start` to `stop`, as the spectra of overlapping frames of the input."""

    start: int
    stop: int
    spectra: np.ndarray


class Convolution:
    def __init__(self, read: Reader, lags: Lags, start: int, stop: int, cached: bool = False) -> None:
        self._read, self._lags, self._rows = read, lags, (start, stop)
        taps, rows = lags.taps, max(stop - start, 1)
        longest_hop = min(max(4 * taps, 1024), max(CHUNK, taps))
        even_hop = ceil(rows / ceil(rows / longest_hop))
        self._size = 2 * next_fast_len(ceil((even_hop + taps) / 2), real=True)
        self._hop = self._size - taps + 1
        self._cache: list[Chunk] = []
        self._cached_rows = _MOST_CACHED_ROWS if cached else 0

    def chunks(self) -> Iterator[Chunk]:
        first, last = self._rows
        rows = self._hop * max(1, CHUNK // self._hop)
        for index, (start, stop) in enumerate(stretches(first, last, rows)):
            if index < len(self._cache):
                yield self._cache[index]
                continue
            oldest = start - self._lags.stop + 1
            x = self._read(oldest, oldest + (stop - start - 1) // self._hop * self._hop + self._size)
            chunk = Chunk(start, stop, rfft(sliding_window_view(x, self._size)[:: self._hop]))
            if stop - first <= self._cached_rows:
                self._cache.append(chunk)
            yield chunk

    def times(self, weights: Floats) -> Iterator[tuple[Chunk, Floats]]:
        """X·weights, a chunk at a time."""
        spectrum = rfft(weights, self._size)
        for chunk in self.chunks():
            frames = irfft(np.multiply(chunk.spectra, spectrum, dtype=chunk.spectra.dtype), overwrite_x=True)
            yield chunk, frames[:, self._lags.taps - 1 :].ravel()[: chunk.stop - chunk.start]

    def transposed_times(self, chunk: Chunk, values: Floats) -> Floats:
        """Xᵀ·values over the chunk's rows."""
        taps, whole = self._lags.taps, len(values) // self._hop
        frames = np.zeros((len(chunk.spectra), self._size), chunk.spectra.real.dtype)
        frames[:whole, taps - 1 :] = values[: whole * self._hop].reshape(whole, self._hop)
        frames[whole:, taps - 1 : taps - 1 + len(values) % self._hop] = values[whole * self._hop :]
        spectra = rfft(frames, overwrite_x=True)
        np.conjugate(spectra, out=spectra)
        spectra *= chunk.spectra
        return irfft(spectra.sum(axis=0).conj())[:taps]


def cross_correlation(x: Reader, y: Reader, lags: Lags, start: int, stop: int) -> Floats:
    """Σ y[t]·x[t − lag] over t from `start` to `stop`, for each lag."""
    convolution, total = Convolution(x, lags, start, stop), np.zeros(lags.taps)
    for chunk in convolution.chunks():
        total += convolution.transposed_times(chunk, y(chunk.start, chunk.stop))
    return total
