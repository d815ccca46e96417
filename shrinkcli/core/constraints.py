"""Linear constraints on a least-squares solution, imposed one at a time.

w + P C (CᵀPC)⁻¹(f − Cᵀw) is what w becomes when each constraint is observed without noise. So a constraint
costs one update of a copy of P's factor, however many came before it.
"""

from typing import Any, NamedTuple

from shrinkcli.core.inverse import confine
from shrinkcli.core.lanes import aligned_zeros
from shrinkcli.core.lean import inlined
from shrinkcli.core.vectors import Array, add_scaled, copy, dot


class Confined(NamedTuple):
    """P within the constraints so far."""

    rows: Array
    scales: Array
    gain: Array


def new_confined(width: int, dtype: Any) -> Confined:
    return Confined(aligned_zeros(width, width, dtype=dtype), aligned_zeros(width), aligned_zeros(width, dtype=dtype))


@inlined
def release(confined: Confined, rows: Array, scales: Array) -> None:
    """Start from P with no constraint."""
    for row in range(len(scales)):
        copy(confined.rows[row], rows[row], row + 1)
    copy(confined.scales, scales, len(scales))


@inlined
def measure(confined: Confined, normal: Array) -> float:
    """Confine P to a plane with the normal c. Return the old cᵀPc, about 0 if c depends on earlier ones."""
    return confine(confined.rows, confined.scales, len(normal), normal, 0, confined.gain)


@inlined
def impose(confined: Confined, normal: Array, response: Any, freedom: float, weights: Array) -> None:
    """Move the weights to cᵀw = response, along the direction whose `freedom` was just measured."""
    size = len(normal)
    add_scaled(weights, (response - dot(normal, weights, size)) / freedom, confined.gain, size)
