"""Subset selection: RLS-SSS of de Campos and Apolinário, section IV."""

from typing import Annotated

import numpy as np
from annotated_types import Ge

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.smallest import follow_smallest
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.least_squares import LeastSquaresFilter


class Subset(LeastSquaresFilter):
    """RLS with its smallest weights set to zero, and no refit."""

    zeros: Annotated[int, Ge(0)]
    """How many weights to set to zero."""

    supports_complex = True

    def start(self, taps: int) -> None:
        if self.zeros > taps:
            raise ValueError(f"zeros must be at most the number of taps, {taps}, not {self.zeros}")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        self._zeroed = np.zeros(taps, np.int64)

    def _process(self, batch: Batch) -> None:
        sizes = np.empty(batch.taps)
        _run(batch, self._rls, self.zeros, self._zeroed, sizes, sizes.view(np.int64))


@lean_kernel
def _run(batch: Batch, rls: Recursion, zeros: int, zeroed: Array, sizes: Array, size_bits: Array) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        advance(rls, batch.x, batch.desired[k])
        for tap in range(batch.taps):
            sizes[tap] = abs(rls.weights[tap])
        follow_smallest(size_bits, zeros, zeroed)
        for tap in range(batch.taps):
            batch.weights[tap] = 0 if zeroed[tap] else rls.weights[tap]
        end_sample(batch, k)
