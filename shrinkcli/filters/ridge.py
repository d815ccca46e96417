"""Ridge regression at every sample: eq. 9 of de Campos and Apolinário."""

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.ridge import RidgeState, add_sample, new_state, restart, solve
from shrinkcli.core.rls.recursion import accumulate, advance
from shrinkcli.core.rls.regularisation import RAISED
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import copy, squared_norm
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.least_squares import LeastSquaresFilter
from shrinkcli.filters.settings import Positive, Share, check_one_of


class Ridge(LeastSquaresFilter):
    """The exact least-squares weights with ‖w‖₂² ≤ t."""

    fraction: Share | None = None
    """t as a share of ‖w_RLS‖₂² at each sample."""
    bound: Positive | None = None
    """A fixed t."""

    supports_complex = True
    _square_arrays = 3
    _needs_gram = True

    def _check(self) -> None:
        super()._check()
        check_one_of(self, "fraction", "bound")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        dtype = self.weights.dtype
        self._rhs, self._solver = aligned_zeros(padded(taps), dtype=dtype), new_state(taps, dtype)

    def _process(self, batch: Batch) -> None:
        state = self._rls, self._rhs, self._solver
        self._check_solved(batch, _run(batch, *state, self.fraction or 0.0, self.bound or 0.0))


@lean_kernel
def _run(batch: Batch, rls: Recursion, rhs: Array, solver: RidgeState, fraction: float, bound: float) -> int:
    """Return how many samples were solved."""
    x, taps = batch.x, batch.taps
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        step = advance(rls, x, batch.desired[k])
        accumulate(rls, rhs, x, batch.desired[k], step.forgetting)
        add_sample(solver, x, batch.desired[k], step.forgetting)
        if step.delta_change == RAISED:
            restart(solver)
        unbounded = squared_norm(rls.weights, taps)
        limit = fraction * unbounded + bound
        if unbounded <= limit:
            copy(batch.weights, rls.weights, taps)
        elif solve(solver, rls.gram, rhs, taps, limit):
            copy(batch.weights, solver.coef, taps)
        else:
            return k
        end_sample(batch, k)
    return len(batch.desired)
