"""The generalised least-squares response, by preconditioned conjugate gradients.

    minimise  Σ v[t]·(d[t] − c − (Xw)[t])² + λ·wᵀw

Here d and X have been through the noise's filter, and v is its weights. The ridge λ is the noise's power over the taps'
variance, and both are estimated from the fit (MacKay, 1992). It is negligible in the bands that the input determines,
and draws the others to 0. Each iteration is one pass over the recording. The preconditioner is the input's Toeplitz
autocorrelation matrix, so few are needed. Its inverse also gives the taps' covariance.
"""

import numpy as np

from shrinkcli.response.convolution import Convolution, Lags
from shrinkcli.response.model import ROUND_OFF, Model, Noise
from shrinkcli.response.signals import CHUNK, Floats, Reader
from shrinkcli.response.toeplitz import ToeplitzInverse, toeplitz_spectrum

# Iteration stops when the squared distance to the minimiser is this share of the noise's error, or after so many steps.
_FINE, _ROUGH = (1e-2, 1000), (1e-1, 12)
_FIRST_RIDGE = 1e-5  # of the input's energy
_MOST_KEPT_ROWS = 4 * CHUNK  # whose spectra stay in memory
_SETTLED = 0.8  # of the last round's noise


class Problem:
    """The normal equations for some lags and a noise. `guess` sets the ridge, and is where iteration starts."""

    def __init__(self, noise: Noise, lags: Lags, guess: Model) -> None:
        self.noise, self.lags, self.guess, self.pair = noise, lags, guess.on(lags), noise.pair
        self.rows = self.pair.usable_rows(lags, noise.order)
        self.column = noise.autocorrelation(lags.taps)
        """The first column of a Toeplitz matrix that is close to XᵀVX + λI."""
        self.ridge = self._ridge() + ROUND_OFF * self.column[0]
        self.column[0] += self.ridge
        self.inverse = ToeplitzInverse(self.column)
        sums = self.inverse.diagonal_sums()
        self.freedom = max(float(lags.taps - self.ridge * sums[0]), 1.0)
        """The effective number of taps, which the ridge lowers."""
        # With few rows the fit hides some noise, and the taps vary more than the Toeplitz matrix says.
        spare = max(self.rows[1] - self.rows[0] - self.freedom, 1)
        self.variance = min(noise.power, 1.0) * max(1.0, self.pair.rows / spare) * (1 + self.freedom / spare)
        self.covariance = self.variance * sums
        """The sums of the diagonals of the taps' covariance matrix."""

    def solve(self, rough: bool = False) -> Model:
        """If the iterations run out, the model says that it has not converged."""
        tolerance, iterations = _ROUGH if rough else _FINE
        convolution = Convolution(self.noise.x, self.lags, *self.rows)
        chunks = list(convolution.chunks()) if self.rows[1] - self.rows[0] <= _MOST_KEPT_ROWS else []

        def descent(at: Floats, output: Reader | None = None) -> Floats:
            """−½ times the gradient, with the intercept's last. Without an output, it is −(XᵀVX + λI)·at."""
            total = np.append(-self.ridge * at[:-1], 0.0)
            for (rows, spectra), prediction in convolution.times(at[:-1], chunks):
                weighted = self.noise.weights(*rows) * ((output(*rows) - at[-1] if output else -at[-1]) - prediction)
                total += np.append(convolution.transposed_times(spectra, weighted), weighted.sum())
            return total

        solution = np.append(self.guess.weights, self.noise.offset * self.noise.whitener.sum())
        gradient, direction, product = descent(solution, self.noise.d), np.zeros(len(solution)), 1.0
        count = self.noise.levels.sum() * self.noise.block
        power = min(self.noise.power, 1.0)
        for _ in range(iterations):
            step = np.append(self.inverse.times(gradient[:-1]), gradient[-1] / count)
            last, product = product, float(gradient @ step)
            if product <= tolerance * power * len(solution):
                return Model(self.lags.first, solution[:-1])
            direction = step + product / last * direction
            change = descent(direction)
            length = product / -float(direction @ change)
            solution += length * direction
            gradient += length * change
        return Model(self.lags.first, solution[:-1], converged=False)

    def _ridge(self) -> float:
        energy, taps, size = self.column[0], self.lags.taps, float(self.guess.weights @ self.guess.weights)
        if not size or self.noise.power == np.inf:
            return float(_FIRST_RIDGE * energy)
        spectrum = toeplitz_spectrum(self.column * (1 - np.arange(taps) / taps), taps)
        ridge = self.noise.power * taps / size
        for _ in range(3):
            ridge = self.noise.power * max(taps * np.mean(spectrum / (spectrum + ridge)), 1) / size
        return float(min(ridge, 10 * energy))


def rough_fit(noise: Noise, lags: Lags, model: Model) -> tuple[Model, Noise]:
    """Fit the response and the noise in turn, until the noise stops falling."""
    while True:
        model, last = Problem(noise, lags, model).solve(rough=True), noise
        noise = Noise(noise.pair, model, last)
        if not ROUND_OFF < noise.power < _SETTLED * last.power:
            return model, noise
