"""Least mean squares (Widrow and Hoff, 1960): w ← w + μ·e·x."""

from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import add_scaled
from shrinkcli.filters.base import MAX_LMS_TAPS, Filter
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.settings import Positive


class LMS(Filter):
    """Least mean squares. Its step has a unit, so it must suit the input's power."""

    step: Positive = 5e-3
    """Step size μ. It is not normalised: keep it well below 2/(taps × input power)."""

    max_taps = MAX_LMS_TAPS

    def _process(self, block: Block) -> None:
        _run(block, self.step)


@lean_kernel
def _run(block: Block, step: float) -> None:
    for k in range(len(block.desired)):
        add_scaled(block.weights, step * begin_sample(block, k), block.x, block.taps)
        end_sample(block, k)
