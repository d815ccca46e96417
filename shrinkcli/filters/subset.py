"""Subset selection: RLS-SSS of de Campos and Apolinário, section IV."""

from typing import Annotated

import numpy as np
from annotated_types import Ge

from shrinkcli.core.lean import inlined, lean_kernel
from shrinkcli.core.vectors import Array, copy
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.recursion import LeastSquaresFilter, Recursion, advance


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

    def _process(self, block: Block) -> None:
        _run(block, self._rls, self._order[: self.zeros], self._order[self.zeros :])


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
def _run(block: Block, rls: Recursion, small: Array, large: Array) -> None:
    for k in range(len(block.desired)):
        begin_sample(block, k)
        advance(rls, block.x, block.desired[k])
        _partition(rls.weights, small, large)
        copy(block.weights, rls.weights, block.taps)
        for i in range(len(small)):
            block.weights[small[i]] = 0
        end_sample(block, k)
