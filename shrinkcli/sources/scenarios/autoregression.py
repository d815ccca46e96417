"""First-order autoregression, over time for a coloured input and over neighbours for correlated sensors."""

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel


@lean_kernel
def colour(rows: np.ndarray, pole: float) -> None:
    """Turn each row of white noise into AR(1) noise of the same variance, in place. Its first entry stays."""
    gain = np.sqrt(1 - pole * pole)
    for row in range(rows.shape[0]):
        previous = rows[row, 0]
        for k in range(1, rows.shape[1]):
            previous = rows[row, k] = pole * previous + gain * rows[row, k]


def output_power(weights: np.ndarray, autocorrelation: np.ndarray) -> float:
    """wᵀRw, for the Toeplitz matrix R of an input with this autocorrelation at lags 0, 1, 2, ..."""
    own = np.fft.irfft(np.abs(np.fft.rfft(weights, 2 * len(weights))) ** 2)[: len(weights)]
    return max(float(2 * own @ autocorrelation - own[0] * autocorrelation[0]), 0.0)
