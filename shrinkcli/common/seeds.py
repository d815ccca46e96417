"""Random streams that do not depend on how the work is divided."""

import hashlib
from functools import lru_cache

import numpy as np


def stream(seed: int, number: int, name: str = "") -> list[int]:
    """The seed of a random stream that depends only on these three."""
    return [seed, number, _digest(name)]


def run_generator(seed: int, number: int) -> np.random.Generator:
    """That of `stream(seed, number)`. Given as 32-bit words, the seed need not be converted anew for each child."""
    words = (one >> shift & 0xFFFFFFFF for one in stream(seed, number) for shift in range(0, one.bit_length() or 1, 32))
    return np.random.default_rng(np.fromiter(words, np.uint32))


@lru_cache
def _digest(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])
