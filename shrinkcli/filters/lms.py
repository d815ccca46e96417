"""Least mean squares (Widrow and Hoff, 1960): w ← w + μ·e·x*."""

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.vectors import add_conjugate
from shrinkcli.filters.base import MAX_LMS_TAPS, Filter
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.settings import Positive


class LMS(Filter):
    """Least mean squares. Its step has a unit, so it must suit the input's power."""

    step: Positive = 5e-3
    """Step size μ. It is not normalised: keep it well below 2/(taps × input power)."""

    supports_complex = True
    max_taps = MAX_LMS_TAPS

    def _process(self, batch: Batch) -> None:
        _run(batch, self.step)


@lean_kernel
def _run(batch: Batch, step: float) -> None:
    for k in range(len(batch.desired)):
        add_conjugate(batch.weights, step * begin_sample(batch, k), batch.x, batch.taps)
        end_sample(batch, k)
