"""When forgetting pauses: while the input leaves some direction unexcited, and so lets P = R⁻¹ wind up.

Two things must hold. P has grown to ten times its initial size, which quiet input can also cause. And the sample is
silent, or the variance inflation factors Pⱼⱼ·Rⱼⱼ are huge, which no column's level can cause.
"""

from shrinkcli.core.compiler.jit import inlined
from shrinkcli.core.compiler.lanes import WIDTH, above, fma, load, plus, store, times, total, where, zero_lanes
from shrinkcli.core.inverse import diagonal
from shrinkcli.core.rls.state import CEILING, DELTA, ENERGY, LOUDER, PEAK, SILENT, SQUARE, VARIANCE_BOUND, Recursion

_MOST_GROWTH = 10.0  # for the mean of Pⱼⱼ·δ
_MOST_INFLATION = 1e5  # for the mean of Pⱼⱼ·Rⱼⱼ
_ROUND_OFF = 1e-24  # a square below this share of the largest ‖x‖² so far is silent


@inlined
def choose_forgetting(rls: Recursion) -> float:
    """Return λ, or 1 for a pause, for the sample whose squares are in `columns`."""
    columns, taps, forgetting = rls.columns, rls.taps, rls.forgetting
    silence, exact = max(_ROUND_OFF * columns[PEAK, 0], SILENT), False
    while True:  # first with bounds on P's diagonal, which nearly always settle it
        squares = growth = inflation = zero_lanes(columns)
        for i in range(0, taps, WIDTH):
            squares = plus(load(columns, (SQUARE, i)), squares)
            growth = fma(load(columns, (VARIANCE_BOUND, i)), load(columns, (DELTA, i)), growth)
            inflation = fma(load(columns, (VARIANCE_BOUND, i)), load(columns, (ENERGY, i)), inflation)
        energy = total(squares)
        if not (
            total(growth) > _MOST_GROWTH * taps and (energy <= silence or total(inflation) > _MOST_INFLATION * taps)
        ):
            break
        if exact:
            forgetting = 1.0
            break
        diagonal(rls.rows, rls.scales, taps, rls.scratch)
        for j in range(taps):
            columns[VARIANCE_BOUND, j] = rls.scratch[j].real
        exact = True
    columns[PEAK, 0] = max(columns[PEAK, 0], energy)
    for i in range(0, taps, WIDTH):
        square, held = load(columns, (SQUARE, i)), load(columns, (ENERGY, i))
        held = where(above(square, silence), fma(forgetting, held, square), held)
        store(columns, (ENERGY, i), held)
        store(columns, (VARIANCE_BOUND, i), times(1 / forgetting, load(columns, (VARIANCE_BOUND, i))))
        # Once loud input is forgotten, its return needs δ again.
        ceiling, lower = load(columns, (CEILING, i)), times(LOUDER, held)
        store(columns, (CEILING, i), where(above(ceiling, lower) & above(lower, SILENT), lower, ceiling))
    return forgetting
