"""Recursive least squares: eq. 7 of de Campos and Apolinário, with forgetting."""

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import copy
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.least_squares import LeastSquaresFilter


class RLS(LeastSquaresFilter):
    """Recursive least squares: w = R⁻¹p."""

    supports_complex = True

    def _process(self, batch: Batch) -> None:
        _run(batch, self._rls)


@lean_kernel
def _run(batch: Batch, rls: Recursion) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        advance(rls, batch.x, batch.desired[k])
        copy(batch.weights, rls.weights, batch.taps)
        end_sample(batch, k)
