"""Table I of de Campos and Apolinário, with the sign of its correction put right.

From w = w_RLS, and while ‖w‖₁ > t: add sign(w) to the columns of C, and minimise J with Cᵀw = t·1.
No constraint is ever dropped, so the result is not always the lasso.
"""

import math

from shrinkcli.core.constraints import Confined, impose, measure, new_confined, release
from shrinkcli.core.lanes import aligned_zeros, padded
from shrinkcli.core.lean import inlined, lean_kernel
from shrinkcli.core.vectors import Array, copy, dot, l1_norm, set_scaled
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.bounded import L1BoundedFilter
from shrinkcli.filters.recursion import Recursion, advance
from shrinkcli.filters.settings import check_one_of

# Relative, both for a weight to count as zero and for ‖w‖₁ ≤ t.
_TOLERANCE = 1e-12
# A constraint with less than this share of the first one's freedom depends on those before it.
_DEPENDENT = 1e-22


class ConceptualLasso(L1BoundedFilter):
    """The paper's Table I: sign constraints pile up until the L1 bound holds."""

    _square_arrays = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_of(self, "fraction", "bound", "oracle_fraction")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        self._confined, self._signs = new_confined(padded(taps), float), aligned_zeros(padded(taps))

    def _process(self, block: Block) -> None:
        _run(block, self._rls, self._confined, self._signs, *self._bound_terms())


@inlined
def _take_signs(weights: Array, zero: float, signs: Array) -> float:
    """Fill in the signs, with 0 for a weight within `zero`. Return sign(w)ᵀw."""
    for i in range(len(weights)):
        signs[i] = math.copysign(1.0, weights[i]) if abs(weights[i]) > zero else 0.0
    return dot(signs, weights, len(weights))


@inlined
def _shrink(weights: Array, rls: Recursion, confined: Confined, signs: Array, taps: int, bound: float) -> None:
    """Run the table's loop. If C would lose rank first, scale the weights onto the bound instead."""
    largest = 0.0
    for i in range(taps):
        largest = max(largest, abs(weights[i]))
    zero, ceiling = _TOLERANCE * largest, bound * (1 + _TOLERANCE)
    norm = _take_signs(weights, zero, signs)
    if norm <= ceiling:
        return
    release(confined, rls.rows, rls.scales)
    first_freedom = 0.0
    for constraint in range(taps):
        freedom = measure(confined, signs)
        if constraint == 0:
            first_freedom = freedom
        if not freedom > _DEPENDENT * first_freedom:
            break
        impose(confined, signs, bound, freedom, weights)
        norm = _take_signs(weights, zero, signs)
        if norm <= ceiling:
            break
    for i in range(taps):
        weights[i] *= abs(signs[i])
    if norm > ceiling:
        set_scaled(weights, bound / norm, weights, taps)


@lean_kernel
def _run(block: Block, rls: Recursion, confined: Confined, signs: Array, fraction: float, bound: float) -> None:
    taps = block.taps
    for k in range(len(block.desired)):
        begin_sample(block, k)
        advance(rls, block.x, block.desired[k])
        copy(block.weights, rls.weights, taps)
        _shrink(block.weights, rls, confined, signs, taps, fraction * l1_norm(rls.weights, taps) + bound)
        end_sample(block, k)
