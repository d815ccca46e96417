"""Linearly constrained RLS: eqs. 16 and 17 of de Campos and Apolinário, with the correction added.

w = w_RLS + R⁻¹C (CᵀR⁻¹C)⁻¹ (f − Cᵀw_RLS)
"""

from typing import Any

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.constraints import Projected, new_projected, project_factor, reset
from shrinkcli.core.rls.recursion import advance
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import add_scaled, copy, dot
from shrinkcli.filters.batch import Batch, as_numbers, begin_sample, end_sample
from shrinkcli.filters.least_squares import LeastSquaresFilter


class Constrained(LeastSquaresFilter):
    """The exact least-squares weights with Cᵀw = f."""

    constraints: list[list[float]]
    """C: a row for each tap, and a column for each constraint."""
    response: list[float]
    """f: a value for each constraint."""

    supports_complex = True
    _square_arrays = 2

    def _check(self) -> None:
        super()._check()
        matrix, response = as_numbers("constraints", self.constraints), as_numbers("response", self.response)
        if matrix.ndim != 2 or not matrix.size:
            raise ValueError(f"constraints must be a matrix of taps × constraints, not of shape {matrix.shape}")
        count = matrix.shape[1]
        if response.shape != (count,):
            raise ValueError(f"response must list a value for each of {count} constraints, not {response.shape}")
        sizes = np.abs(matrix).max(axis=0)
        if not sizes.all() or np.linalg.matrix_rank(matrix / sizes) < count:
            raise ValueError("constraints must have linearly independent columns")
        self._normals, self._response = (matrix / sizes).T, response / sizes

    def start(self, taps: int) -> None:
        rows = self._normals.shape[1]
        if rows != taps:
            raise ValueError(f"constraints must have a row for each of {taps} taps, not {rows}")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        dtype = self.weights.dtype
        self._projected = new_projected(taps, dtype)
        self._padded_normals = aligned_zeros(len(self._normals), padded(taps), dtype=dtype)
        self._padded_normals[:, :taps] = self._normals

    def _number_type(self, X: Array, d: Array) -> Any:
        return np.result_type(X, d, self._normals, self._response)

    def _process(self, batch: Batch) -> None:
        _run(batch, self._rls, self._projected, self._padded_normals, self._response.astype(batch.x.dtype))


@lean_kernel
def _run(batch: Batch, rls: Recursion, projected: Projected, normals: Array, response: Array) -> None:
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        advance(rls, batch.x, batch.desired[k])
        copy(batch.weights, rls.weights, batch.taps)
        reset(projected, rls)
        for i in range(len(response)):
            amount = (response[i] - dot(normals[i], batch.weights, batch.taps)) / project_factor(projected, normals[i])
            add_scaled(batch.weights, amount, projected.direction, batch.taps)
        end_sample(batch, k)
