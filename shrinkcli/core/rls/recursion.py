"""One step of the RLS recursion.

R(k) = λR(k−1) + x*xᵀ,  R(0) = δI        p(k) = λp(k−1) + d·x*        w_RLS = R⁻¹p
"""

from typing import Any, NamedTuple

from shrinkcli.core.arrays import Array, Floats
from shrinkcli.core.compiler.jit import inlined
from shrinkcli.core.compiler.lanes import WIDTH, flushed, load, squared, store
from shrinkcli.core.inverse import rank_one_update
from shrinkcli.core.rls.forgetting import choose_forgetting
from shrinkcli.core.rls.regularisation import UNCHANGED, follow_power
from shrinkcli.core.rls.state import ENERGIES, SILENT, SQUARE, Recursion
from shrinkcli.core.symmetric import add_outer
from shrinkcli.core.vectors import add_conjugate, add_scaled, dot, set_scaled

LEAST_INPUT = 2 * SILENT**0.5  # what counts as silence must be exactly 0


class Step(NamedTuple):
    forgetting: float  # the λ that the sample used
    error: Any  # a priori
    variance: float  # λ + xᵀR⁻¹x*
    delta_change: int  # what happened to R's diagonal first; see regularisation.py


@inlined
def _safeguard(rls: Recursion, columns: Floats | None, x: Array) -> tuple[float, int]:
    """Return the λ to use, and what happened to δ. Without `columns`, numba compiles neither safeguard."""
    forgetting, change = 1.0, UNCHANGED
    if columns is not None:
        for i in range(0, rls.taps, WIDTH):
            lanes = flushed(load(x, i), LEAST_INPUT)
            store(x, i, lanes)
            store(columns, (SQUARE, i), squared(lanes))
        if rls.follows_power:
            change = follow_power(rls)
        if rls.forgetting < 1:
            forgetting = choose_forgetting(rls)
    return forgetting, change


@inlined
def _add_energies(columns: Floats | None, forgetting: float, error: Any, desired: Any) -> None:
    if columns is not None:
        columns[ENERGIES, 0] = forgetting * columns[ENERGIES, 0] + (error * error.conjugate()).real
        columns[ENERGIES, 1] = forgetting * columns[ENERGIES, 1] + (desired * desired.conjugate()).real


@inlined
def advance(rls: Recursion, x: Array, desired: Any) -> Step:
    """Take in one sample."""
    forgetting, change = _safeguard(rls, rls.columns, x)
    error = desired - dot(x, rls.weights, rls.taps)
    _add_energies(rls.columns, forgetting, error, desired)
    variance = rank_one_update(rls.rows, rls.scales, rls.taps, x, forgetting, rls.gain)
    add_scaled(rls.weights, error * (1 / variance), rls.gain, rls.taps)
    return Step(forgetting, error, variance, change)


@inlined
def accumulate(rls: Recursion, rhs: Array, x: Array, desired: Any, forgetting: float) -> None:
    """Take the same sample into R itself and into p."""
    add_outer(rls.gram, forgetting, x, x, rls.taps, lower=True)
    set_scaled(rhs, forgetting, rhs, rls.taps)
    add_conjugate(rhs, desired, x, rls.taps)
