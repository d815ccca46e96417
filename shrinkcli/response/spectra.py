"""Power spectra, and signals whose spectrum has been made flat."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft

from shrinkcli.response.convolution import Convolution, Lags, Reader
from shrinkcli.response.signals import CHUNK, Floats, Signal, Spool, block_means, padded_slice, stretches

_WHITENING_TAPS = 512
_WHITENING_FLOOR = 1e-4  # of the mean power; fainter bands are mostly noise, and are not raised further
_GAIN_BLOCK = 512
_ROWS_TO_SHOW_WANDER = 96
_LEAST_WANDER = 1e-5  # where the signals have power 1


def power_spectrum(read: Reader, start: int, stop: int, frame: int, overlap: int = 1, sharpness: float = 8) -> Floats:
    """Welch's estimate with a Kaiser window, on `frame` + 1 frequencies. Its mean is the signal's power."""
    window, hop = np.kaiser(frame, sharpness), max(frame // overlap, 1)
    total, count = np.zeros(frame + 1), 0
    for first, last in stretches(start, max(stop - frame, start) + 1, hop * max(CHUNK // frame // 2, 1)):
        frames = sliding_window_view(read(first, last - 1 + frame), frame)[::hop]
        spectra = rfft(frames * window.astype(frames.dtype), 2 * frame)
        total += np.sum(spectra.real**2 + spectra.imag**2, axis=0)
        count += len(frames)
    return total / (count * (window @ window))


def wandering_share(read: Reader, start: int, stop: int) -> float:
    """The share of a signal's variance that lies between the means of its eighths. It is 0 if too small to matter."""
    if stop - start < _ROWS_TO_SHOW_WANDER:
        return 0.0
    count, sums = (stop - start) // 8, np.zeros((8, 2))
    for eighth, total in enumerate(sums):
        for rows in stretches(start + eighth * count, start + (eighth + 1) * count):
            samples = read(*rows)
            total += samples.sum(), samples @ samples
    means, squares = sums.T / count
    return float(means.var() / (squares.mean() - means.mean() ** 2)) if means.var() > _LEAST_WANDER else 0.0


def on_grid(spectrum: Floats, count: int) -> Floats:
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(spectrum)), spectrum)


def whitening_gain(spectrum: Floats) -> Floats:
    return 1 / np.sqrt(spectrum + _WHITENING_FLOOR * spectrum.mean() + 1e-300)


class Whitened:
    """A signal through a zero-phase whitening filter, whose correlations therefore have sharp peaks at the same lags.

    With `levelled`, loud stretches and clicks are turned down too, so that they cannot drown the rest. It serves only
    to search, so it is in single precision, whose FFTs take half the time.
    """

    def __init__(self, signal: Signal, levelled: bool = False) -> None:
        def source(start: int, stop: int) -> Floats:
            samples: Floats = signal.read(start, stop).astype(np.float32)
            return np.clip(samples, -8, 8) if levelled else samples

        half = _WHITENING_TAPS // 2
        gain = whitening_gain(power_spectrum(source, 0, len(signal), half))
        weights = np.roll(irfft(gain), half) * np.hanning(2 * half + 1)[:-1]
        blocks = (block for _, block in Convolution(source, Lags(-half, half), 0, len(signal)).times(weights))
        self._samples = Spool(_levelled(blocks) if levelled else blocks, np.float32)

    def __len__(self) -> int:
        return len(self._samples)

    def read(self, start: int, stop: int) -> Floats:
        return padded_slice(self._samples, start, stop, dtype=np.float32)


def _levelled(blocks: Iterator[Floats]) -> Iterator[Floats]:
    for block in blocks:
        sizes = block_means(np.abs(block), _GAIN_BLOCK)
        centres = (np.arange(len(sizes)) + 0.5) * _GAIN_BLOCK
        size = np.interp(np.arange(len(block)), centres, np.maximum(sizes, 0.3 * np.median(sizes) + 0.01))
        yield np.clip(block / size, -6, 6)
