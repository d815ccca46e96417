"""l1-RLS (Eksioglu, 2011): w ← w + R⁻¹x·e − γ(1 − λ)·R⁻¹·sign(w), with R already updated.

Where the input leaves R⁻¹ large, the published pull overshoots zero by many times the weights' size. So it is
cut short where it would take away more than the whole of ‖w‖₁. An automatic δ can leave R⁻¹ larger still, so with
it the pull may move w by at most a tenth of ‖w‖₁.
"""

from typing import Literal

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.inverse import multiply
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import add_scaled, copy, dot, l1_norm, signed, squared_norm
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.least_squares import LeastSquaresFilter
from shrinkcli.filters.settings import NonNegative, Share

_AUTOMATIC = -1.0


class L1RLS(LeastSquaresFilter):
    """RLS with a subgradient step on an L1 penalty: small weights, but no true zeros."""

    forgetting: Share = 0.999
    """Forgetting factor λ. With 1 the penalty has no effect."""
    penalty: NonNegative | Literal["auto"] = "auto"
    """γ in the cost ½J + γ‖w‖₁. "auto" is the input's mean power over the filter's memory."""

    supports_complex = True

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        self._signs, self._power_sums = aligned_zeros(padded(taps), dtype=self.weights.dtype), np.zeros(2)

    def _process(self, batch: Batch) -> None:
        _run(batch, self._rls, self._signs, self._power_sums, _AUTOMATIC if self.penalty == "auto" else self.penalty)


@lean_kernel
def _run(batch: Batch, rls: Recursion, signs: Array, power_sums: Array, penalty: float) -> None:
    taps, automatic = batch.taps, penalty == _AUTOMATIC
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        for j in range(len(signs)):
            signs[j] = signed(1.0, rls.weights[j]).conjugate()
        norm = dot(signs, rls.weights, taps).real
        forgetting = advance(rls, batch.x, batch.desired[k]).forgetting
        if automatic:
            power_sums[0] = forgetting * power_sums[0] + squared_norm(batch.x, taps)
            power_sums[1] = forgetting * power_sums[1] + taps
            penalty = power_sums[0] / power_sums[1]
        multiply(rls.rows, rls.scales, taps, signs, rls.gain)
        pull = penalty * (1 - forgetting)
        rate = 10 * l1_norm(rls.gain, taps) if rls.follows_power else dot(signs, rls.gain, taps).real
        if pull * rate > norm:
            pull = norm / rate
        add_scaled(rls.weights, -pull, rls.gain, taps)
        copy(batch.weights, rls.weights, taps)
        end_sample(batch, k)
