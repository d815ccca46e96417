"""Pick the smallest or largest entries of an array without sorting it."""

import numpy as np

from shrinkcli.core.arrays import Array, Floats, Indices
from shrinkcli.core.compiler.jit import inlined, lean

_MAGNITUDE = (1 << 63) - 1  # all bits of a real but its sign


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


@inlined
def follow_smallest(bits: Array, count: int, marked: Array) -> None:
    """Keep all bits of `marked` set at the `count` smallest magnitudes. It is quick if few change from call to call.

    `bits` are the reals viewed as int64. Magnitudes are ordered like those, and the largest integer is quicker to find.
    """
    while True:
        largest_marked, smallest_other, so_far = 0, _MAGNITUDE, 0
        for i in range(len(marked)):
            largest_marked = max(largest_marked, bits[i] & _MAGNITUDE & marked[i])
            smallest_other = min(smallest_other, (bits[i] | marked[i]) & _MAGNITUDE)
            so_far -= marked[i]
        if so_far == count and largest_marked <= smallest_other:
            return
        # A swap is an entry that loses its mark, followed by one that gains it.
        state, size = (0, smallest_other) if so_far < count else (-1, largest_marked)
        for i in range(len(marked)):
            if bits[i] & _MAGNITUDE == size and marked[i] == state:
                marked[i] = ~state
                break


@lean
def move_largest_to_end(keys: Floats, items: Indices, size: int) -> None:
    """Swap the largest of `size` keys with the last, and their items too."""
    largest, last = 0, size - 1
    for i in range(1, size):
        if keys[i] > keys[largest]:
            largest = i
    keys[largest], keys[last] = keys[last], keys[largest]
    items[largest], items[last] = items[last], items[largest]
