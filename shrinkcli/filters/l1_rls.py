"""l1-RLS (Eksioglu, 2011): w ← w + R⁻¹x·e − γ(1 − λ)·R⁻¹·sign(w), with R already updated.

Where the input leaves R⁻¹ large, the published pull overshoots zero by many times the weights' size. So it is
cut short where it would take away more than the whole of ‖w‖₁.
"""

from shrinkcli.core.inverse import multiply
from shrinkcli.core.lanes import aligned_zeros, padded
from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import Array, add_scaled, copy, dot, sign
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.recursion import LeastSquaresFilter, Recursion, advance
from shrinkcli.filters.settings import NonNegative, Share


class L1RLS(LeastSquaresFilter):
    """RLS with a subgradient step on an L1 penalty: small weights, but no true zeros."""

    forgetting: Share = 0.999
    """Forgetting factor λ. With 1 the penalty has no effect."""
    penalty: NonNegative = 1.0
    """γ in the cost ½J + γ‖w‖₁."""

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        self._signs = aligned_zeros(padded(taps))

    def _process(self, block: Block) -> None:
        _run(block, self._rls, self._signs, self.penalty)


@lean_kernel
def _run(block: Block, rls: Recursion, signs: Array, penalty: float) -> None:
    taps = block.taps
    for k in range(len(block.desired)):
        begin_sample(block, k)
        for i in range(taps):
            signs[i] = sign(rls.weights[i])
        norm = dot(signs, rls.weights, taps)
        forgetting, _, _ = advance(rls, block.x, block.desired[k])
        multiply(rls.rows, rls.scales, taps, signs, rls.gain)
        pull, rate = penalty * (1 - forgetting), dot(signs, rls.gain, taps)
        if pull * rate > norm:
            pull = norm / rate
        add_scaled(rls.weights, -pull, rls.gain, taps)
        copy(block.weights, rls.weights, taps)
        end_sample(block, k)
