"""RLS on the plant's nonzero taps: what a filter could do if it were told where the zeros are."""

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import clear
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.least_squares import LeastSquaresFilter


class OracleRLS(LeastSquaresFilter):
    """RLS on the true plant's nonzero taps. It starts afresh when they change."""

    supports_complex = True

    @property
    def needs_plant(self) -> bool:
        return True

    def _allocate(self, taps: int) -> None:
        self._support: Array | None = None

    def _process(self, batch: Batch) -> None:
        support = np.flatnonzero(np.asarray(self.plant))
        if self._support is None or not np.array_equal(support, self._support):
            super()._allocate(len(support))
            self._support = support
        _run(batch, self._rls, support, aligned_zeros(padded(len(support)), dtype=batch.x.dtype))


@lean_kernel
def _run(batch: Batch, rls: Recursion, support: Array, x: Array) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        for i in range(len(support)):
            x[i] = batch.x[support[i]]
        advance(rls, x, batch.desired[k])
        clear(batch.weights, batch.taps)
        for i in range(len(support)):
            batch.weights[support[i]] = rls.weights[i]
        end_sample(batch, k)
