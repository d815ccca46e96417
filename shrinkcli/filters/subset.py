"""Subset selection: RLS-SSS of de Campos and Apolinário, section IV."""

from typing import Annotated

import numpy as np
from annotated_types import Ge

from shrinkcli.core.arrays import Array
from shrinkcli.core.jit import inlined, lean_kernel
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import copy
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
        self._order = np.arange(taps, dtype=np.uint64)

    def _process(self, batch: Batch) -> None:
        _run(batch, self._rls, self._order[: self.zeros], self._order[self.zeros :])


@inlined
def _partition(weights: Array, small: Array, large: Array) -> None:
    """Swap taps until none in `small` outweighs one in `large`. Few move from one sample to the next."""
    while True:
        greatest, least, leaving, entering = -1.0, np.inf, 0, 0
        for i in range(len(small)):
            if abs(weights[small[i]]) > greatest:
                greatest, leaving = abs(weights[small[i]]), i
        for i in range(len(large)):
            if abs(weights[large[i]]) < least:
                least, entering = abs(weights[large[i]]), i
        if greatest <= least:
            return
        small[leaving], large[entering] = large[entering], small[leaving]


@lean_kernel
def _run(batch: Batch, rls: Recursion, small: Array, large: Array) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        advance(rls, batch.x, batch.desired[k])
        _partition(rls.weights, small, large)
        copy(batch.weights, rls.weights, batch.taps)
        for i in range(len(small)):
            batch.weights[small[i]] = 0
        end_sample(batch, k)
