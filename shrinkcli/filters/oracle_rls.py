"""RLS on the plant's nonzero taps: what a filter could do if it were told where the zeros are."""

import numpy as np

from shrinkcli.core.lanes import aligned_zeros, padded
from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import Array, clear
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.recursion import LeastSquaresFilter, Recursion, advance


class OracleRLS(LeastSquaresFilter):
    """RLS on the true plant's nonzero taps. It starts afresh when they change."""

    @property
    def needs_plant(self) -> bool:
        return True

    def _allocate(self, taps: int) -> None:
        self._support: Array | None = None

    def _process(self, block: Block) -> None:
        support = np.flatnonzero(np.asarray(self.plant))
        if self._support is None or not np.array_equal(support, self._support):
            super()._allocate(len(support))
            self._support = support
        _run(block, self._rls, support, aligned_zeros(padded(len(support))))


@lean_kernel
def _run(block: Block, rls: Recursion, support: Array, x: Array) -> None:
    for k in range(len(block.desired)):
        begin_sample(block, k)
        for i in range(len(support)):
            x[i] = block.x[support[i]]
        advance(rls, x, block.desired[k])
        clear(block.weights, block.taps)
        for i in range(len(support)):
            block.weights[support[i]] = rls.weights[i]
        end_sample(block, k)
