"""Linearly constrained RLS: eqs. 16 and 17 of de Campos and Apolinário, with the correction added.

w = w_RLS + R⁻¹C (CᵀR⁻¹C)⁻¹ (f − Cᵀw_RLS)
"""

from typing import Any

import numpy as np

from shrinkcli.core.constraints import Confined, impose, measure, new_confined, release
from shrinkcli.core.lanes import aligned_zeros, padded
from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import Array, copy
from shrinkcli.filters.block import Block, as_numbers, begin_sample, end_sample
from shrinkcli.filters.recursion import LeastSquaresFilter, Recursion, advance


class Constrained(LeastSquaresFilter):
    """The exact least-squares weights with Cᵀw = f."""

    constraints: list[list[float]]
    """C: a row for each tap, and a column for each constraint."""
    response: list[float]
    """f: a value for each constraint."""

    supports_complex = True
    _square_arrays = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        matrix, response = as_numbers("constraints", self.constraints), as_numbers("response", self.response)
        if matrix.ndim != 2 or not matrix.size:
            raise ValueError(f"constraints must be a matrix of taps × constraints, not of shape {matrix.shape}")
        count = matrix.shape[1]
        if response.shape != (count,):
            raise ValueError(f"response must list a value for each of {count} constraints, not {response.shape}")
        sizes = np.abs(matrix).max(axis=0)
        if not sizes.all() or np.linalg.matrix_rank(matrix / sizes) < count:
            raise ValueError("constraints must have linearly independent columns")
        self._normals, self._levels = (matrix / sizes).T, response / sizes

    def start(self, taps: int) -> None:
        rows = self._normals.shape[1]
        if rows != taps:
            raise ValueError(f"constraints must have a row for each of {taps} taps, not {rows}")

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        dtype = self.weights.dtype
        self._confined = new_confined(padded(taps), dtype)
        self._padded_normals = aligned_zeros(len(self._normals), padded(taps), dtype=dtype)
        self._padded_normals[:, :taps] = self._normals

    def _number_type(self, X: Array, d: Array) -> Any:
        return np.result_type(X, d, self._normals, self._levels)

    def _process(self, block: Block) -> None:
        _run(block, self._rls, self._confined, self._padded_normals, self._levels.astype(block.x.dtype))


@lean_kernel
def _run(block: Block, rls: Recursion, confined: Confined, normals: Array, response: Array) -> None:
    for k in range(len(block.desired)):
        begin_sample(block, k)
        advance(rls, block.x, block.desired[k])
        copy(block.weights, rls.weights, block.taps)
        release(confined, rls.rows, rls.scales)
        for i in range(len(response)):
            impose(confined, normals[i], response[i], measure(confined, normals[i]), block.weights)
        end_sample(block, k)
