"""The state of the RLS recursion."""

from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded, row_stride

SILENT = 1e-100  # a square that counts as zero at any level; fitting noise to less would overflow
LOUDER = 10**2.001  # 20 dB, but not quite, so that whole-number input never ties with it

# The rows of `Recursion.columns`, each with a number for every column j of the input.
SQUARE = 0  # |xⱼ|²
PREVIOUS_SQUARE = 1
DELTA = 2
NEW_DELTA = 3
CEILING = 4  # a square above this may need a new δ; it is SILENT until the first nonzero input
ENERGY = 5  # Rⱼⱼ, but with no forgetting while the column is silent
VARIANCE_BOUND = 6  # a number that Pⱼⱼ does not exceed
PEAK = 7  # in its first entry, the largest ‖x‖² so far
ENERGIES = 8  # in its first two entries, those of the a priori error and of d so far


class Recursion(NamedTuple):
    rows: Array  # with `scales`, P = R⁻¹
    scales: Array
    gain: Array  # Px* for the last sample, with P as it was before
    scratch: Array
    weights: Array
    gram: Array  # R's lower part, for a filter that keeps it up to date; otherwise it has no rows
    columns: Any  # None for a fixed δ and no forgetting, which need no safeguard
    taps: int
    forgetting: float
    follows_power: bool


def new_recursion(taps: int, delta: float | None, forgetting: float, dtype: Any, with_gram: bool) -> Recursion:
    """Start from R = δI. Without a `delta`, it follows the input's power."""
    width, stride, initial = padded(taps), row_stride(taps), delta or 1.0
    vectors = aligned_zeros(width + 4 + width * with_gram, stride, dtype=dtype)
    rows, (scales, gain, scratch, weights) = vectors[:width], vectors[width : width + 4, :width]
    columns, gram = aligned_zeros(ENERGIES + 1, stride), vectors[width + 4 :]
    rows.ravel()[:: stride + 1] = 1
    gram.ravel()[:: stride + 1] = initial
    scales[:taps] = 1 / initial
    columns[:, :taps] = np.array([0, 0, initial, 0, SILENT, initial, 1 / initial, 0, 0])[:, None]
    guarded = delta is None or forgetting < 1
    return Recursion(
        rows, scales, gain, scratch, weights, gram, columns if guarded else None, taps, forgetting, delta is None
    )
