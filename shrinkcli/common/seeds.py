"""Random streams that do not depend on how the work is divided."""

import hashlib


def stream(seed: int, number: int, name: str = "") -> list[int]:
    """The seed of a random stream that depends only on these three."""
    return [seed, number, int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])]
