"""A regularisation δ that follows the input's power, so that no result depends on the input's unit.

R starts as a diagonal of δs, before the power is known. So a column's δ is provisional until its first nonzero
input, and is replaced at no cost. After that, an input that is 20 dB above the one that set δ sets a new one. It is
added to R's diagonal, unless the samples so far hold that weight more firmly than δ would (1/Pⱼⱼ ≥ δ). That undoes
what noise did to the weights in a faint opening or pause. Weights that have been predicting d need no undoing, so they
get only the small part of δ that keeps R well conditioned; otherwise one loud click would shrink them for good.

The columns of a delay line share one δ, 1 % of the newest input's square. Other columns may differ in unit, so each
has its own: 1 % of the row's mean square, but at most a quarter of its own square.
"""

import math

from shrinkcli.core.compiler.jit import inlined, lean
from shrinkcli.core.compiler.lanes import WIDTH, above, load, store
from shrinkcli.core.inverse import diagonal, update
from shrinkcli.core.rls.state import (
    CEILING,
    DELTA,
    ENERGIES,
    ENERGY,
    LOUDER,
    NEW_DELTA,
    PREVIOUS_SQUARE,
    SILENT,
    SQUARE,
    VARIANCE_BOUND,
    Recursion,
)
from shrinkcli.core.vectors import add_scaled, clear

_SHARE, _MOST_OF_OWN = 0.01, 0.25
_PREDICTING = 0.1  # the most of d's energy that the error may have
_FOR_CONDITIONING = 1e-4
_ERASED = 1e16  # if δ·Pⱼⱼ is this large for every weight, only round-off is left of them

# What a sample did to R's diagonal. REPLACED concerns only columns that were all zero before.
UNCHANGED, REPLACED, RAISED = range(3)


@inlined
def follow_power(rls: Recursion) -> int:
    """Set or raise δ where the sample, whose squares are in `columns`, needs it. Return what that did to R."""
    columns, louder = rls.columns, 0
    for i in range(0, rls.taps, WIDTH):
        louder |= above(load(columns, (SQUARE, i)), load(columns, (CEILING, i)))
    change = _renew_deltas(rls) if louder else UNCHANGED
    for i in range(0, rls.taps, WIDTH):
        store(columns, (PREVIOUS_SQUARE, i), load(columns, (SQUARE, i)))
    return change


@lean
def _renew_deltas(rls: Recursion) -> int:
    columns, taps = rls.columns, rls.taps
    power, j = columns[SQUARE, 0], 1
    while j < taps and columns[SQUARE, j] == columns[PREVIOUS_SQUARE, j - 1]:
        j += 1
    delay_line, newest_is_louder = j == taps, power > columns[CEILING, 0]
    if not delay_line:
        for j in range(1, taps):
            power += columns[SQUARE, j]
        power /= taps
    part = _FOR_CONDITIONING if columns[ENERGIES, 0] < _PREDICTING * columns[ENERGIES, 1] else 1.0
    change, rising = UNCHANGED, 0  # the columns from `rising` on need no rise
    for j in range(taps):
        square, ceiling = columns[SQUARE, j], columns[CEILING, j]
        columns[NEW_DELTA, j], delta = 0.0, _SHARE * power
        if newest_is_louder if delay_line else square > ceiling or ceiling == SILENT:
            if square > ceiling and not delay_line:
                delta = min(delta, _MOST_OF_OWN * square)
            columns[DELTA, j] = delta
            if ceiling == SILENT:
                rls.scales[j] = columns[VARIANCE_BOUND, j] = 1 / delta
                columns[ENERGY, j], change = delta, REPLACED
                if len(rls.gram):
                    rls.gram[j, j] = delta
            else:
                columns[NEW_DELTA, j], rising = part * delta, j + 1
        if square > ceiling or columns[NEW_DELTA, j] > 0:
            columns[CEILING, j] = LOUDER * max(square, columns[DELTA, j] / _SHARE)
    return RAISED if rising and _add_deltas(rls, rising) else change


@inlined
def _add_deltas(rls: Recursion, rising: int) -> bool:
    """Add each new δ that is needed, as a sample that says √δ·wⱼ = 0. Return whether there was one."""
    columns, size, added, least = rls.columns, rls.taps, False, math.inf
    while columns[CEILING, size - 1] == SILENT:  # a delay line that is still filling makes this quick
        size -= 1
    diagonal(rls.rows, rls.scales, size, rls.scratch)
    for j in range(rising):
        excess = columns[NEW_DELTA, j] * rls.scratch[j].real
        least = min(least, excess)
        if excess <= 1:
            columns[NEW_DELTA, j] = 0.0
    clear(rls.scratch, size)
    for j in range(rising):
        delta = columns[NEW_DELTA, j]
        if delta > 0:
            rls.scratch[j] = root = math.sqrt(delta)
            variance = update(rls.rows, rls.scales, j, size, rls.scratch, 1.0, 1.0, rls.gain)
            add_scaled(rls.weights, rls.weights[j] * (-root / variance), rls.gain, size)
            rls.scratch[j], added = 0, True
            if len(rls.gram):
                rls.gram[j, j] += delta
    if least > _ERASED and rising + 1 >= size:
        clear(rls.weights, size)
    return added
