"""Removes samples of the output that no echo could reach, such as an instrument's overload code of 9.9e37.

Row weights would turn them down too, but only after they had swamped the output's mean, its level and the first fit.
"""

import numpy as np

from shrinkcli.response.signals import Signal, Spool, stretches

_BLOCK, _EVERY = 256, 3
_MARGIN = 10.0  # times the input's own crest factor


def without_spikes(d: Signal, x: Signal) -> tuple[Signal, int]:
    """The output with its usual value in place of each spike, and their number."""
    centre, spread = _centre_and_spread(d)
    if not spread or d.half_range < _MARGIN * spread or not (input_spread := _centre_and_spread(x)[1]):
        return d, 0
    limit = _MARGIN * spread * max(x.half_range / input_spread, 4)
    if d.half_range < limit:
        return d, 0
    kept, count = Spool(), 0
    for start, stop in stretches(0, len(d)):
        block = d.samples[start:stop]
        spikes = np.abs(block - centre) > limit
        kept.append(np.where(spikes, centre, block))
        count += int(spikes.sum())
    return Signal(kept), count


def _centre_and_spread(signal: Signal) -> tuple[float, float]:
    """The median, and the typical distance from it in the loudest block. Scattered spikes move neither."""
    size = min(_BLOCK, len(signal))
    parts = list(stretches(0, len(signal) // size * size))

    def blocks(start: int, stop: int) -> np.ndarray:
        return signal.samples[start:stop].reshape(-1, size)[:, ::_EVERY]

    centre = float(np.median([np.median(blocks(*part)[:, ::8]) for part in parts]))
    return centre, float(max(np.median(np.abs(blocks(*part) - centre), axis=1).max() for part in parts))
