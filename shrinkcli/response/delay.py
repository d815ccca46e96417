"""The bulk delay between two signals, from their whitened cross-correlation."""

from math import ceil
from typing import NamedTuple

import numpy as np

from shrinkcli.response.convolution import Convolution, Lags, cross_correlation
from shrinkcli.response.signals import CHUNK, block_means, stretches
from shrinkcli.response.spectra import Whitened

CONVINCING = 10.0  # standard deviations of the correlation
_TIED = 0.75
_SHORTEST_PERIOD = 16


class Peak(NamedTuple):
    height: float
    """In standard deviations of the correlation."""
    lag: int
    row: int
    """The output's sample around which it was found."""


def bulk_delay(x: Whitened, d: Whitened) -> Peak:
    """The correlation's peak, however far in either direction.

    An excerpt of the input is sought in the whole output. If it is not found, another is tried.
    """
    excerpts = list(stretches(0, len(x), ceil(len(x) / ceil(len(x) / CHUNK))))
    energies = np.array([np.sum(x.read(*excerpt) ** 2) for excerpt in excerpts])
    loud = np.flatnonzero(energies >= 0.25 * energies.mean())
    best = Peak(0.0, 0, 0)
    for index in dict.fromkeys(loud[int(len(loud) * place)] for place in (0.4, 0.1, 0.9, 0.65)):
        best = max(best, _peak(x, d, *excerpts[index]))
        if best.height > CONVINCING:
            break
    return best


def period_of(x: Whitened, longest: int) -> int | None:
    """The period of an input that repeats, such as a maximum-length sequence. It cannot tell lags that far apart."""
    longest, start = min(longest, 2 * len(x) // 3), max(0, len(x) // 2 - CHUNK)
    stop = min(start + 2 * CHUNK, len(x) - longest)
    if longest <= _SHORTEST_PERIOD:
        return None
    ahead = cross_correlation(x.read, x.read, Lags(-longest, 1), start, stop)[::-1]
    repeats = np.flatnonzero(ahead[_SHORTEST_PERIOD:] > 0.9 * ahead[0]) + _SHORTEST_PERIOD
    if not len(repeats) or ahead[: repeats[0]].min() > 0.5 * ahead[0]:
        return None
    period = int(repeats[0] + ahead[repeats[0] : repeats[0] + _SHORTEST_PERIOD].argmax())
    now, later = x.read(start, stop), x.read(start + period, stop + period)
    return period if np.sum((now - later) ** 2) < 0.2 * (now @ now) else None


def _peak(x: Whitened, d: Whitened, start: int, stop: int) -> Peak:
    matched_filter = x.read(start, stop)[::-1]
    convolution = Convolution(d.read, Lags(1 - stop, 1 - start), 1 - stop, len(d) - start)
    lags, heights, power = [], [], 1e-300
    for chunk, correlation in convolution.times(matched_filter):
        sizes = np.abs(correlation, dtype=float)
        tops = np.flatnonzero(sizes >= _TIED * sizes.max())
        tops = np.append(tops[np.argsort(np.abs(chunk.start + tops))[:1000]], sizes.argmax())
        lags.append(chunk.start + tops)
        heights.append(sizes[tops])
        power = max(power, np.quantile(block_means(sizes**2, 256), 0.8))
    lag, height = np.concatenate(lags), np.concatenate(heights)
    # An input that repeats has a peak for each repeat. The one nearest to 0 is meant, and a lag sooner than a lead.
    tied = height >= _TIED * height.max()
    lag, height = lag[tied], height[tied]
    nearest = lag[np.argmin(np.where(lag < 0, -4 * lag, lag))]
    near = np.abs(lag - nearest) <= _SHORTEST_PERIOD // 2
    found = int(lag[near][height[near].argmax()])
    return Peak(float(height.max() / np.sqrt(power)), found, found + (start + stop) // 2)
