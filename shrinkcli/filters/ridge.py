"""Ridge regression at every sample: eq. 9 of de Campos and Apolinário."""

from shrinkcli.core.lanes import padded
from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.normal_equations import accumulate
from shrinkcli.core.ridge import RidgeState, add_sample, new_state, solve
from shrinkcli.core.vectors import Array, copy, squared_norm
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.recursion import LeastSquaresFilter, Recursion, advance
from shrinkcli.filters.settings import Positive, Share, check_one_of


class Ridge(LeastSquaresFilter):
    """The exact least-squares weights with ‖w‖₂² ≤ t."""

    fraction: Share | None = None
    """t as a share of ‖w_RLS‖₂² at each sample."""
    bound: Positive | None = None
    """A fixed t."""

    _square_arrays = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_of(self, "fraction", "bound")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        self._gram, self._rhs = self._new_normal_equations(taps)
        self._solver = new_state(padded(taps))

    def _process(self, block: Block) -> None:
        state = self._rls, self._gram, self._rhs, self._solver
        self._check_solved(block, _run(block, *state, self.fraction or 0.0, self.bound or 0.0))


@lean_kernel
def _run(
    block: Block, rls: Recursion, gram: Array, rhs: Array, solver: RidgeState, fraction: float, bound: float
) -> int:
    """Return how many samples were solved."""
    x, taps = block.x, block.taps
    for k in range(len(block.desired)):
        begin_sample(block, k)
        forgetting, _, _ = advance(rls, x, block.desired[k])
        accumulate(gram, rhs, x, block.desired[k], forgetting)
        add_sample(solver, x, forgetting)
        unbounded = squared_norm(rls.weights, taps)
        limit = fraction * unbounded + bound
        if unbounded <= limit:
            copy(block.weights, rls.weights, taps)
        elif solve(solver, gram, rhs, taps, limit):
            copy(block.weights, solver.coef, taps)
        else:
            return k
        end_sample(block, k)
    return len(block.desired)
