"""Signals of any length that are read a stretch at a time."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]

CHUNK = 2**17
_MOST_BYTES_IN_MEMORY = 2**22


class Spool:
    """Samples that are appended and then sliced. Past a few megabytes they move to a nameless temporary file."""

    def __init__(self, blocks: Iterable[np.ndarray] = (), dtype: DTypeLike = np.float64) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        self._dtype, self._length = np.dtype(dtype), 0
        weakref.finalize(self, self._file.close)
        for block in blocks:
            self.append(block)

    def append(self, block: np.ndarray) -> None:
        self._file.seek(self._length * self._dtype.itemsize)
        self._file.write(np.ascontiguousarray(block, self._dtype).data)
        self._length += len(block)

    def __reduce__(self) -> tuple[type, tuple[list[np.ndarray], np.dtype]]:
        return Spool, ([self[:]], self._dtype)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, stretch: slice) -> np.ndarray:
        start, stop, _ = stretch.indices(self._length)
        samples = np.empty(max(stop - start, 0), self._dtype)
        self._file.seek(start * self._dtype.itemsize)
        self._file.readinto(samples.data)
        return samples


Samples = Spool | np.ndarray


def stretches(start: int, stop: int, length: int = CHUNK) -> Iterator[tuple[int, int]]:
    return ((first, min(first + length, stop)) for first in range(start, stop, length))


def padded_slice(
    samples: Samples, start: int, stop: int, before: float = 0.0, after: float = 0.0, dtype: DTypeLike = np.float64
) -> Floats:
    first, last = min(max(start, 0), stop), max(min(stop, len(samples)), start)
    stretch = np.empty(stop - start, dtype)
    stretch[: first - start] = before
    stretch[max(first, last) - start :] = after
    if last > first:
        stretch[first - start : last - start] = samples[first:last]
    return stretch


def block_means(values: Floats, length: int) -> Floats:
    starts = np.arange(0, len(values), length)
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


class Signal:
    """Samples less their mean, over their RMS level. Digital silence does not count towards the level."""

    def __init__(self, samples: Samples) -> None:
        self.samples, count = samples, len(samples)
        self.mean, low, high = 0.0, np.inf, -np.inf
        for start, stop in stretches(0, count):
            block = padded_slice(samples, start, stop)
            self.mean += float(np.sum(block / count))
            low, high = min(low, block.min()), max(high, block.max())
        self.is_constant = bool(low == high)
        self.half_range = float(high / 2 - low / 2)
        """Half the distance from the least sample to the greatest."""
        self.level = self.half_range or 1.0  # for now, so that no square overflows
        self._before = self._after = self.mean
        energy, changes = 0.0, 0
        for start, stop in stretches(0, count):
            block = self.read(start, stop)
            energy += float(block @ block)
            changes += int(np.count_nonzero(block[1:] != block[:-1]))
        # A square wave or a step also repeats its samples, and its level must not pass its peak.
        self.level *= min(1.0, np.sqrt(energy / max(changes, 1))) or 1.0
        self.starts_at_rest, self._before = self._resting_value(padded_slice(samples, 0, min(count, 16)))
        self.ends_at_rest, self._after = self._resting_value(padded_slice(samples, max(count - 16, 0), count))

    def __len__(self) -> int:
        return len(self.samples)

    def read(self, start: int, stop: int) -> Floats:
        """Outside the recording, a signal that was at rest stays there, and any other is 0."""
        stretch = padded_slice(self.samples, start, stop, self._before, self._after)
        stretch -= self.mean
        stretch /= self.level
        return stretch

    def _resting_value(self, end: Floats) -> tuple[bool, float]:
        value = float(np.median(end))
        at_rest = bool(np.median(np.abs(end - value)) < 0.01 * self.level)
        return at_rest, value if at_rest else self.mean
