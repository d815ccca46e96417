"""An array of any length in bounded memory."""

import tempfile
import weakref
from collections.abc import Iterable

import numpy as np
from numpy.typing import DTypeLike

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
