"""Pick the smallest entries of an array without sorting it."""

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.jit import lean


@lean
def mark_smallest(keys: Floats, size: int, count: int, mask: Floats) -> None:
    """Of the first `size` keys, mark the `count` smallest with 1 and the rest with 0. Ties go to the first.

    Keys are ≥ 0, so they are ordered like their bit patterns. Bisecting those takes about log₂(size) counting
    passes, which vectorise, and so beat a quickselect's unpredictable branches.
    """
    bits = keys.view(np.int64)
    low, high, below = -1, 0, 0  # `below` keys are ≤ low, and at least `count` are ≤ high
    for i in range(size):
        high = max(high, bits[i])
    gap = 1 << 53  # two binades; the cut is seldom many below the largest key
    while high - low > 1 and below < count:
        middle, found = high - min(gap, (high - low) // 2), 0
        for i in range(size):
            found += bits[i] <= middle
        if found <= count:
            low, below = middle, found
        else:
            high, gap = middle, min(2 * gap, 1 << 61)
    for i in range(size):
        mask[i] = 1.0 if bits[i] <= low else 0.0
    for i in range(size if below < count else 0):
        if bits[i] == high and below < count:
            mask[i] = 1.0
            below += 1
