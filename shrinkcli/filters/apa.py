"""Affine projection (Ozeki and Umeda, 1984): w ← w + μ·Xᴴ(XXᴴ + δI)⁻¹(d − Xw).

The rows of X and the entries of d are the last `order` samples, which start as zeros.
"""

from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import inlined, lean_kernel
from shrinkcli.core.vectors import add_conjugate, copy, dot, dot_conjugate
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.normalised import NormalisedFilter, regularise

# A pivot below this share of its diagonal entry is round-off.
_DEPENDENT = 1e-14


class _Window(NamedTuple):
    """The last samples. Each new one takes the place of the oldest."""

    inputs: Array  # X
    desired: Array
    gram: Array  # XXᴴ
    oldest: Array  # [its row]
    system: Array  # scratch, with the right-hand side as its last column


class APA(NormalisedFilter):
    """Affine projection: NLMS on the last few samples at once, which converges sooner on coloured input."""

    order: Annotated[int, Ge(1), Le(64)] = 4
    """How many samples each step fits. With 1 this is NLMS."""

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        order, dtype = self.order, self.weights.dtype
        self._window = _Window(
            inputs=aligned_zeros(order, padded(taps), dtype=dtype),
            desired=np.zeros(order, dtype),
            gram=np.zeros((order, order), dtype),
            oldest=np.zeros(1, np.int64),
            system=np.zeros((order, order + 1), dtype),
        )

    def _process(self, batch: Batch) -> None:
        _run(batch, self._window, self.step, *self._regularisation())


@inlined
def _solve(system: Array, gram: Array) -> None:
    """Gaussian elimination, which a positive definite matrix allows without pivoting. The last column is solved."""
    order = len(system)
    for i in range(order):
        system[i, i] = 1 / max(system[i, i].real, _DEPENDENT * gram[i, i].real)
        for row in range(i + 1, order):
            factor = system[i, row].conjugate() * system[i, i]
            for column in range(row, order + 1):
                system[row, column] -= factor * system[i, column]
    for i in range(order - 1, -1, -1):
        system[i, order] *= system[i, i]
        for row in range(i):
            system[row, order] -= system[row, i] * system[i, order]


@lean_kernel
def _run(batch: Batch, window: _Window, step: float, fixed_delta: float, meter: Array) -> None:
    inputs, gram, system = window.inputs, window.gram, window.system
    order, taps = len(inputs), batch.taps
    for k in range(len(batch.desired)):
        error, newest = begin_sample(batch, k), window.oldest[0]
        window.oldest[0] = newest + 1 if newest + 1 < order else 0
        window.desired[newest] = batch.desired[k]
        copy(inputs[newest], batch.x, taps)
        for i in range(order):
            gram[i, newest] = dot_conjugate(inputs[i], batch.x, taps)
            gram[newest, i] = gram[i, newest].conjugate()
        delta, _ = regularise(fixed_delta, meter, batch, gram[newest, newest].real, batch.desired[k], error)
        for i in range(order):
            for j in range(i, order):
                system[i, j] = gram[i, j]
            system[i, i] += delta
            system[i, order] = window.desired[i] - dot(inputs[i], batch.weights, taps)
        _solve(system, gram)
        for i in range(order):
            add_conjugate(batch.weights, step * system[i, order], inputs[i], taps)
        end_sample(batch, k)
