"""Autoregression: over time for a coloured input or a moving plant, and over neighbours for correlated sensors."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel


class Autoregression:
    """The stationary process x(k) = a₁x(k−1) + a₂x(k−2) + … + noise, of variance 1."""

    def __init__(self, coefficients: Sequence[float]) -> None:
        # Levinson's recursion, run backwards, gives the best predictor from each shorter past.
        self._predictors = [np.array(coefficients, dtype=float)]
        while len(longer := self._predictors[0]):
            if not abs(reflection := longer[-1]) < 1:
                raise ValueError("is unstable: the roots of zⁿ − a₁zⁿ⁻¹ − … − aₙ must lie inside the unit circle")
            self._predictors.insert(0, (longer[:-1] + reflection * longer[-2::-1]) / (1 - reflection**2))
        self._gains = np.sqrt(np.cumprod([1.0, *(1 - predictor[-1] ** 2 for predictor in self._predictors[1:])]))
        self.order, self._is_white = len(coefficients), not any(coefficients)

    def blocks(self, white: Callable[[int], np.ndarray], lengths: Iterable[int]) -> Iterator[np.ndarray]:
        """Consecutive blocks of samples × channels, from a source of white ones. They are stationary from the start."""
        past = white(self.order)
        for k in range(1, self.order):
            past[k] = self._predictors[k][::-1] @ past[:k] + self._gains[k] * past[k]
        for length in lengths:
            if self._is_white:
                yield white(length)
                continue
            line = np.concatenate([past, white(length)])
            recur(line, self._predictors[-1], self._gains[-1])
            past = line[length:].copy()
            yield line[self.order :]

    def autocorrelation(self, lags: int) -> np.ndarray:
        values = np.zeros(lags + self.order)
        values[0] = 1
        for k in range(1, len(values)):
            predictor = self._predictors[min(k, self.order)]
            values[k] = predictor[::-1] @ values[k - len(predictor) : k]
        return values[:lags]


@lean_kernel
def recur(rows: np.ndarray, coefficients: np.ndarray, gain: float) -> None:
    """In place, row(k) = gain·row(k) + a₁·row(k−1) + a₂·row(k−2) + …. The first rows are the past, and stay."""
    for k in range(len(coefficients), len(rows)):
        for column in range(rows.shape[1]):
            rows[k, column] *= gain
        for lag in range(len(coefficients)):
            for column in range(rows.shape[1]):
                rows[k, column] += coefficients[lag] * rows[k - 1 - lag, column]


def output_power(weights: np.ndarray, autocorrelation: np.ndarray) -> float:
    """wᴴRw, for the Toeplitz matrix R of an input of power 1 with this real autocorrelation at lags 0, 1, 2, ..."""
    if not autocorrelation[1:].any():
        return float(np.vdot(weights, weights).real)
    own = np.fft.ifft(np.abs(np.fft.fft(weights, 2 * len(weights))) ** 2)[: len(weights)].real
    return max(float(2 * own @ autocorrelation - own[0]), 0.0)
