"""Signals of any length that are read a stretch at a time."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from shrinkcli.common.spool import Spool

Floats = NDArray[np.float64]
Samples = Spool | np.ndarray
Reader = Callable[[int, int], Floats]
"""Gives a signal's samples from a start to a stop, which may lie outside the recording."""

CHUNK = 2**17
_REST_SAMPLES, _AT_REST = 16, 0.01  # an end is at rest if so many samples stay within this share of the level
_LOUD_SAMPLES, _SPIKE = 256, 40.0  # a spike's crest factor is this many times the input's


def stretches(start: int, stop: int, length: int = CHUNK) -> Iterator[tuple[int, int]]:
    return ((first, min(first + length, stop)) for first in range(start, stop, length))


def padded_slice(samples: Samples, start: int, stop: int, before: float = 0.0, after: float = 0.0) -> Floats:
    first, last = min(max(start, 0), stop), max(min(stop, len(samples)), start)
    stretch = np.empty(stop - start)
    stretch[: first - start] = before
    stretch[max(first, last) - start :] = after
    if last > first:
        stretch[first - start : last - start] = samples[first:last]
    return stretch


def spooled(blocks: Iterable[Floats], origin: int = 0) -> Reader:
    """The signal that these blocks make from `origin` on, kept in single precision. It is 0 elsewhere."""
    spool = Spool(blocks, np.float32)
    return lambda start, stop: padded_slice(spool, start - origin, stop - origin)


def block_means(values: Floats, length: int) -> Floats:
    starts = np.arange(0, len(values), length)
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


class Signal:
    """Samples less their mean, over their RMS level. Digital silence does not count towards the level."""

    def __init__(self, samples: Samples) -> None:
        self.samples, count = samples, len(samples)
        self.mean = sum(float(np.sum(block / count)) for block in self.blocks())
        self.is_constant = all(np.all(block == samples[:1]) for block in self.blocks())
        self.peak = max(float(np.abs(block - self.mean).max()) for block in self.blocks()) or 1.0
        energy = sum(np.sum(((block - self.mean) / self.peak) ** 2) for block in self.blocks())
        changes = sum(np.count_nonzero(np.diff(block)) for block in self.blocks())
        # A square wave or a step also repeats its samples, and its level must not pass its peak.
        self.level = self.peak * float(min(1.0, np.sqrt(energy / max(changes, 1))) or 1.0)
        self.starts_at_rest, self._before = self._resting_value(samples[:_REST_SAMPLES])
        self.ends_at_rest, self._after = self._resting_value(samples[-_REST_SAMPLES:])

    def __len__(self) -> int:
        return len(self.samples)

    def blocks(self) -> Iterator[Floats]:
        """The samples as they were given."""
        return (np.asarray(self.samples[start:stop], float) for start, stop in stretches(0, len(self)))

    def read(self, start: int, stop: int) -> Floats:
        """Outside the recording, a signal that was at rest stays there, and any other is 0."""
        return (padded_slice(self.samples, start, stop, self._before, self._after) - self.mean) / self.level

    def _resting_value(self, end: Floats) -> tuple[bool, float]:
        value = float(np.median(end))
        at_rest = bool(np.median(np.abs(end - value)) < _AT_REST * self.level)
        return at_rest, value if at_rest else self.mean


def without_spikes(d: Signal, x: Signal) -> tuple[Signal, int]:
    """The output with its median in place of samples that no response could reach, and their number.

    An overload code such as 9.9e37 would swamp the output's mean, its level and the first fit.
    """
    (centre, spread), (_, input_spread) = _centre_and_spread(d), _centre_and_spread(x)
    limit = _SPIKE * spread * (x.peak / input_spread) if spread and input_spread else np.inf
    if not (count := sum(int(np.count_nonzero(np.abs(block - centre) > limit)) for block in d.blocks())):
        return d, 0
    return Signal(Spool(np.where(np.abs(block - centre) > limit, centre, block) for block in d.blocks())), count


def _centre_and_spread(signal: Signal) -> tuple[float, float]:
    """The median, and the median distance from it in the loudest stretch. Scattered spikes move neither."""
    centre, size = float(np.median(next(signal.blocks()))), min(_LOUD_SAMPLES, len(signal))
    loud = (np.abs(block[: len(block) // size * size] - centre).reshape(-1, size) for block in signal.blocks())
    return centre, max(float(np.sort(rows)[:, size // 2].max(initial=0)) for rows in loud)
