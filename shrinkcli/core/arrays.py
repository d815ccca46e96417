"""Arrays laid out for kernels: padded to whole vectors, and aligned to cache lines."""

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# The most lanes that any CPU is given. Padding is the same on all, so that a pickled state can move between them.
PADDING = 8
_CACHE_LINE = 64
_PAGE = 512  # reals


def padded(size: int) -> int:
    """Round a length up to whole vectors."""
    return -(-size // PADDING) * PADDING


def row_stride(size: int) -> int:
    """A padded row length of an odd number of cache lines. With a power of two, rows would evict each other.

    Rows of just over whole pages are made longer, or a load would wait for a store at the same place in another page.
    """
    stride = padded(size) | PADDING
    return stride if stride < _PAGE else max(stride, stride - stride % _PAGE + 7 * PADDING)


def aligned_zeros(*shape: int, dtype: Any = np.float64) -> Array:
    return _aligned(np.zeros, shape, dtype)


def aligned_empty(*shape: int) -> Array:
    return _aligned(np.empty, shape, np.float64)


def square_zeros(size: int, dtype: Any = np.float64) -> Array:
    """Room for a size × size matrix. Its rows may be longer than it is high."""
    return aligned_zeros(padded(size), row_stride(size), dtype=dtype)


def _aligned(allocate: Callable[..., Array], shape: tuple[int, ...], dtype: Any) -> Array:
    """An array that starts on a cache line, so that no load straddles two. Only speed depends on it."""
    memory = allocate(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -ctypes.addressof(ctypes.c_char.from_buffer(memory.data)) % _CACHE_LINE)
