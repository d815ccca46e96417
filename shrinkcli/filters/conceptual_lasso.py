"""Table I of de Campos and Apolinário, with the sign of its correction put right.

From w = w_RLS, and while ‖w‖₁ > t: add sign(w) to the columns of C, and minimise J with Cᵀw = t·1.
No constraint is ever dropped, so the result is not always the lasso.
"""

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import inlined, lean_kernel
from shrinkcli.core.constraints import (
    ExplicitInverse,
    Projected,
    follow_recursion,
    forget_constraints,
    new_explicit_inverse,
    new_projected,
    project_factor,
    project_sparse,
    reset,
    skip_step,
)
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import (
    clear,
    copy,
    l1_norm,
    largest_magnitude,
    move_and_sign,
    set_product,
    set_scaled,
)
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.bounded import L1BoundedFilter
from shrinkcli.filters.settings import check_one_of

# Relative, both for a weight to count as zero and for ‖w‖₁ ≤ t.
_TOLERANCE = 1e-12
# The quick form of the loop cannot tell a zero from a weight that is less than this many times above that tolerance.
_DOUBTFUL = 1e4
# A constraint whose cᵀPc is below this share of the first one's depends on those before it.
_DEPENDENT = 1e-22
# After a sample with more constraints than this share of the taps, the quick form would be the slower one.
_CROWDED = 0.55


class ConceptualLasso(L1BoundedFilter):
    """The paper's Table I: sign constraints pile up until the L1 bound holds."""

    _square_arrays = 5

    def _check(self) -> None:
        super()._check()
        check_one_of(self, "fraction", "bound", "oracle_fraction")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        signs, change = aligned_zeros(2, padded(taps))
        self._workspace = new_explicit_inverse(taps), new_projected(taps, float), signs, change, np.zeros(1, np.intp)

    def _process(self, batch: Batch) -> None:
        _run(batch, self._rls, *self._workspace, *self._bound_terms())


@inlined
def _shrink(
    weights: Array,
    rls: Recursion,
    inverse: ExplicitInverse,
    projected: Projected,
    signs: Array,
    change: Array,
    bound: float,
    sparse: bool,
) -> int:
    """Run the table's loop, and return the number of constraints. If C would lose rank, scale onto the bound instead.

    Each sign vector differs from the last in a few places, and on the last one's plane only that change matters.
    With `sparse` the loop makes use of this, and returns −1 if that was not accurate enough.
    """
    size, direction = len(weights), projected.direction
    copy(weights, rls.weights, size)
    clear(signs, size)
    clear(direction, size)
    zero, ceiling = _TOLERANCE * largest_magnitude(weights, size), bound * (1 + _TOLERANCE)
    first_variance = norm = amount = 0.0
    for constraint in range(rls.taps + 1):
        norm, in_doubt = move_and_sign(weights, amount, direction, signs, change, zero, _DOUBTFUL * zero)
        if sparse and constraint > 0 and in_doubt:
            return -1
        if norm <= ceiling or constraint == rls.taps:
            if constraint == 0:
                return 0
            break
        if sparse:
            variance = project_sparse(inverse, change, direction)
            if variance == 0:
                return -1
        else:
            variance = project_factor(projected, signs)
            if constraint == 0:
                first_variance = variance
            if not variance > _DEPENDENT * first_variance:
                break
        amount = (bound - norm) / variance
    set_product(change, signs, signs, size)
    set_product(weights, change, weights, size)
    if norm > ceiling:
        set_scaled(weights, bound / norm, weights, size)
    return constraint


@lean_kernel
def _run(
    batch: Batch,
    rls: Recursion,
    inverse: ExplicitInverse,
    projected: Projected,
    signs: Array,
    change: Array,
    last_count: Array,
    fraction: float,
    bound: float,
) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        step = advance(rls, batch.x, batch.desired[k])
        limit, sparse = fraction * l1_norm(rls.weights, batch.taps) + bound, last_count[0] <= _CROWDED * batch.taps
        if sparse:
            follow_recursion(inverse, rls, step)
        else:
            skip_step(inverse)
        while True:
            if not sparse:
                reset(projected, rls)
            last_count[0] = _shrink(batch.weights, rls, inverse, projected, signs, change, limit, sparse)
            if last_count[0] >= 0:
                break
            forget_constraints(inverse)
            sparse = False
        end_sample(batch, k)
