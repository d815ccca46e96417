"""Recursive least squares: eq. 7 of de Campos and Apolinário, with forgetting."""

from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import copy
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.recursion import LeastSquaresFilter, Recursion, advance


class RLS(LeastSquaresFilter):
    """Recursive least squares: w = R⁻¹p."""

    supports_complex = True

    def _process(self, block: Block) -> None:
        _run(block, self._rls)


@lean_kernel
def _run(block: Block, rls: Recursion) -> None:
    for k in range(len(block.desired)):
        begin_sample(block, k)
        advance(rls, block.x, block.desired[k])
        copy(block.weights, rls.weights, block.taps)
        end_sample(block, k)
