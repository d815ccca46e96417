"""The RLS recursion, on which every least-squares filter here is built.

    R(k) = λR(k−1) + x*xᵀ,  R(0) = δI        p(k) = λp(k−1) + d·x*        w_RLS = R⁻¹p

Each of them minimises, or starts from the minimiser of, J(w) = wᴴRw − 2·Re pᴴw.
"""

from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.inverse import observe, trace
from shrinkcli.core.lanes import aligned_zeros, padded
from shrinkcli.core.lean import inlined
from shrinkcli.core.vectors import Array, add_scaled, dot
from shrinkcli.filters.base import Filter
from shrinkcli.filters.block import Block
from shrinkcli.filters.settings import Positive, Share

# Forgetting pauses while trace R⁻¹ is above this many times its initial value.
_WIND_UP = 10.0


class Recursion(NamedTuple):
    rows: Array  # with `scales`, R⁻¹
    scales: Array
    gain: Array
    weights: Array
    trace_ceiling: Array  # [a number that trace R⁻¹ does not exceed]
    trace_limit: float
    forgetting: float


class LeastSquaresFilter(Filter):
    """A filter that runs the RLS recursion."""

    delta: Positive = 1e-2
    """Regularisation δ: the input's correlation matrix starts as δI."""
    forgetting: Share = 1.0
    """Forgetting factor λ. With 1, all samples count alike."""

    _square_arrays = 1

    def _allocate(self, taps: int) -> None:
        width, dtype = padded(taps), self.weights.dtype
        vectors, scales = aligned_zeros(width + 2, width, dtype=dtype), aligned_zeros(width)
        rows, gain, weights = vectors[:width], vectors[width], vectors[width + 1]
        rows.ravel()[:: width + 1] = 1
        scales[:taps] = 1 / self.delta
        initial = taps / self.delta
        self._rls = Recursion(rows, scales, gain, weights, np.array([initial]), _WIND_UP * initial, self.forgetting)

    def _new_normal_equations(self, taps: int) -> tuple[Array, Array]:
        """R(0) and p(0), for a filter that needs more than R's inverse."""
        gram = aligned_zeros(padded(taps), padded(taps))
        np.fill_diagonal(gram, self.delta)
        return gram, aligned_zeros(padded(taps))

    def _check_solved(self, block: Block, solved: int) -> None:
        """Raise if an exact solver gave up within the block."""
        if solved < len(block.desired):
            sample = solved + 1 + (self._stream.samples if self._stream else 0)
            self.reset()
            raise ConvergenceError(
                f"{type(self).__name__} found no exact solution at sample {sample}; "
                "scale the signals to about unit power, or raise delta"
            )


@inlined
def _forgetting_now(rls: Recursion) -> float:
    """λ, or 1 while the input leaves some direction unexcited: forgetting would then blow R⁻¹ up."""
    if rls.forgetting == 1:
        return 1.0
    if rls.trace_ceiling[0] > rls.trace_limit:
        rls.trace_ceiling[0] = trace(rls.rows, rls.scales, len(rls.scales))
        if rls.trace_ceiling[0] > rls.trace_limit:
            return 1.0
    rls.trace_ceiling[0] /= rls.forgetting
    return rls.forgetting


@inlined
def advance(rls: Recursion, x: Array, desired: Any) -> tuple[float, Any, float]:
    """Take in one sample. Return the λ that it used, the a priori error, and λ + xᵀR⁻¹x*."""
    size, forgetting = len(x), _forgetting_now(rls)
    error = desired - dot(x, rls.weights, size)
    variance = observe(rls.rows, rls.scales, size, x, forgetting, rls.gain)
    add_scaled(rls.weights, error / variance, rls.gain, size)
    return forgetting, error, variance
