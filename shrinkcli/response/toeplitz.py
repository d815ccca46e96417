"""Symmetric positive definite Toeplitz matrices, each given by its first column."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.signals import Floats

_MOST_ORDER = 16_384  # the recursion takes time as its square


def toeplitz_times(column: Floats, vector: Floats) -> Floats:
    """The column may be shorter than the vector; the rest of it is 0."""
    column, count = column[: len(vector)], len(vector)
    size = next_fast_len(count + len(column), real=True)
    return irfft((2 * rfft(column, size).real - column[0]) * rfft(vector, size), size)[:count]


def explained_by_order(column: Floats, rhs: Floats) -> Floats:
    """How much bᵀT⁻¹b grows as each unknown joins those before it."""
    return _recursion(column, rhs)[1]


class ToeplitzInverse:
    """Applies T⁻¹ with six FFTs, by the Gohberg-Semencul formula.

    Past `_MOST_ORDER`, T is the autoregressive continuation of the column's start, which still preconditions.
    """

    def __init__(self, column: Floats) -> None:
        start = column[:_MOST_ORDER]
        predictor, _, error = _recursion(start, np.zeros(len(start)))
        predictor = np.pad(predictor, (0, len(column) - len(start)))
        self._count, self._size = len(column), next_fast_len(2 * len(column), real=True)
        self._factors = rfft([predictor, np.r_[0.0, predictor[:0:-1]]], self._size) / np.sqrt(error)

    def times(self, vector: Floats) -> Floats:
        halves = irfft(self._factors.conj() * rfft(vector, self._size), self._size)[:, : self._count]
        first, second = self._factors * rfft(halves, self._size)
        return irfft(first - second, self._size)[: self._count]


def _recursion(column: Floats, rhs: Floats) -> tuple[Floats, Floats, float]:
    forward, backward, explained = np.zeros((3, len(column)))
    error = _levinson(np.append(column, 0.0), np.ascontiguousarray(rhs), forward, backward, explained)
    if not error > 0:
        raise ConvergenceError("the input's autocorrelation matrix is singular to working precision")
    return forward, explained, error


@lean_kernel
def _levinson(column: Floats, rhs: Floats, forward: Floats, backward: Floats, explained: Floats) -> float:
    """Fill in the prediction error filter, and return its error. `backward` grows from its end, to avoid a shift."""
    count = len(rhs)
    forward[0] = backward[count - 1] = 1.0
    error, mismatch, ahead = column[0], column[1], column[1:]
    explained[0] = rhs[0] ** 2 / error
    for order in range(1, count):
        reflection = -mismatch / error
        error *= 1 - reflection**2
        if not error > 0:
            break
        mismatch, innovation = 0.0, 0.0
        reverse = backward[count - 1 - order :]
        for i in range(order + 1):
            updated = reverse[i] + reflection * forward[i]
            forward[i] += reflection * reverse[i]
            reverse[i] = updated
            mismatch += updated * ahead[i]
            innovation += updated * rhs[i]
        explained[order] = innovation**2 / error
    return error
