"""Normalised LMS: w ← w + μ·e·x*/(δ + ‖x‖²)."""

from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import squared_norm
from shrinkcli.filters.base import Filter
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.settings import Positive


class NLMS(Filter):
    """Normalised least mean squares."""

    step: Positive = 0.5
    """Step size μ. The filter is stable below 2."""
    delta: Positive = 1e-3
    """Regularisation δ, added to the input's energy."""

    supports_complex = True

    def _process(self, block: Block) -> None:
        _run(block, self.step, self.delta)


@lean_kernel
def _run(block: Block, step: float, delta: float) -> None:
    x, weights = block.x, block.weights
    for k in range(len(block.desired)):
        error = begin_sample(block, k)
        amount = error * (step / (delta + squared_norm(x, block.taps)))
        for i in range(len(x)):
            weights[i] += amount * x[i].conjugate()
        end_sample(block, k)
