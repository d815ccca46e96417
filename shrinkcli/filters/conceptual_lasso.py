"""Table I of de Campos and Apolinário, with the sign of its correction put right.

From w = w_RLS, and while ‖w‖₁ > t: add sign(w) to the columns of C, and minimise J with Cᵀw = t·1.
No constraint is ever dropped, so the result is not always the lasso.
"""

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.constraints import (
    ExplicitInverse,
    Projected,
    follow_recursion,
    new_explicit_inverse,
    new_projected,
    project_factor,
    project_sparse,
    reset,
)
from shrinkcli.core.jit import inlined, lean_kernel
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import (
    add_scaled,
    any_between,
    clear,
    copy,
    dot,
    l1_norm,
    largest_magnitude,
    set_product,
    set_scaled,
    set_signs,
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


class ConceptualLasso(L1BoundedFilter):
    """The paper's Table I: sign constraints pile up until the L1 bound holds."""

    _square_arrays = 5

    def _check(self) -> None:
        super()._check()
        check_one_of(self, "fraction", "bound", "oracle_fraction")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        signs, change = aligned_zeros(2, padded(taps))
        self._workspace = new_explicit_inverse(taps), new_projected(taps, float), signs, change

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
) -> bool:
    """Run the table's loop. If C would lose rank first, scale the weights onto the bound instead.

    Each sign vector differs from the last in a few places, and on the last one's plane only that change matters.
    With `sparse` the loop makes use of this, and returns False if that was not accurate enough.
    """
    size, direction = len(weights), projected.direction
    copy(weights, rls.weights, size)
    clear(signs, size)
    zero, ceiling = _TOLERANCE * largest_magnitude(weights, size), bound * (1 + _TOLERANCE)
    first_variance = norm = 0.0
    for constraint in range(rls.taps + 1):
        if sparse and constraint > 0 and any_between(weights, zero, _DOUBTFUL * zero, size):
            return False
        set_scaled(change, -1.0, signs, size)
        set_signs(signs, weights, zero, size)
        norm = dot(signs, weights, size)
        if norm <= ceiling or constraint == rls.taps:
            if constraint == 0:
                return True
            break
        if sparse:
            add_scaled(change, 1.0, signs, size)
            variance = project_sparse(inverse, constraint, change, direction)
            if variance == 0:
                return False
        else:
            variance = project_factor(projected, signs)
            if constraint == 0:
                first_variance = variance
            if not variance > _DEPENDENT * first_variance:
                break
        add_scaled(weights, (bound - norm) / variance, direction, size)
    set_product(change, signs, signs, size)
    set_product(weights, change, weights, size)
    if norm > ceiling:
        set_scaled(weights, bound / norm, weights, size)
    return True


@lean_kernel
def _run(
    batch: Batch,
    rls: Recursion,
    inverse: ExplicitInverse,
    projected: Projected,
    signs: Array,
    change: Array,
    fraction: float,
    bound: float,
) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        follow_recursion(inverse, rls, advance(rls, batch.x, batch.desired[k]))
        limit, sparse = fraction * l1_norm(rls.weights, batch.taps) + bound, True
        while not _shrink(batch.weights, rls, inverse, projected, signs, change, limit, sparse):
            reset(projected, rls)
            sparse = False
        end_sample(batch, k)
