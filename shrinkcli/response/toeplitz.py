"""Symmetric positive definite Toeplitz matrices, each given by its first column."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.signals import Floats

_MOST_ORDER = 8192  # the recursion takes time as its square


def toeplitz_times(column: Floats, vector: Floats) -> Floats:
    """T times the vector, or times each of its rows."""
    size = next_fast_len(2 * len(column), real=True)
    return irfft((2 * rfft(column, size).real - column[0]) * rfft(vector, size), size)[..., : len(column)]


def toeplitz_spectrum(column: Floats, bands: int) -> Floats:
    """The Fourier transform of the symmetric sequence, at `bands` + 1 frequencies from 0 to half the rate."""
    every = len(column) // (2 * bands) + 1
    return np.abs(2 * rfft(column, 2 * bands * every)[::every].real - column[0])


class ToeplitzInverse:
    """Applies T⁻¹ with six FFTs, by the Gohberg-Semencul formula.

    Past `_MOST_ORDER`, T is the autoregressive continuation of the column's start, which still preconditions.
    """

    def __init__(self, column: Floats) -> None:
        predictor, _, error = levinson(column[:_MOST_ORDER])
        predictor = np.pad(predictor, (0, len(column) - len(predictor)))
        self._count, self._size = len(column), next_fast_len(2 * len(column), real=True)
        self._factors = rfft([predictor, np.r_[0.0, predictor[:0:-1]]], self._size) / np.sqrt(error)

    def times(self, vector: Floats) -> Floats:
        """The vector may be several, as rows."""
        halves = irfft(self._factors.conj() * rfft(vector, self._size)[..., None, :], self._size)[..., : self._count]
        products = self._factors * rfft(halves, self._size)
        return irfft(products[..., 0, :] - products[..., 1, :], self._size)[..., : self._count]

    def diagonal_sums(self) -> Floats:
        """Of T⁻¹, from its main diagonal down (Musicus, 1985)."""
        tapered = irfft(self._factors, self._size)[:, : self._count] * np.arange(self._count, 0, -1)
        first, second = rfft(tapered, self._size) * self._factors.conj()
        return irfft(first - second, self._size)[: self._count]


def levinson(column: Floats, rhs: Floats | None = None) -> tuple[Floats, Floats, float]:
    """The prediction error filter; how much bᵀT⁻¹b grows as each unknown joins those before; and the filter's error."""
    forward, backward, explained = np.zeros((3, len(column)))
    error = _levinson(np.append(column, 0.0), np.array(column if rhs is None else rhs), forward, backward, explained)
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
