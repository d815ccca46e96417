"""The weighted least-squares response, by preconditioned conjugate gradients.

    minimise  Σ v[t]·(d[t] − c − (Xw)[t])² + wᵀΛw

The ridge Λ is the noise's power over the taps' variance, and both are estimated from the fit (MacKay's evidence
update). It is negligible in the bands that the input determines, and draws the other bands to 0. Each iteration is one
pass over the recording. The preconditioner is the input's Toeplitz autocorrelation matrix, so few are needed.
"""

from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy.fft import irfft, rfft

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.convolution import Convolution, Lags, Reader
from shrinkcli.response.model import Model
from shrinkcli.response.signals import Floats
from shrinkcli.response.toeplitz import ToeplitzInverse, toeplitz_times
from shrinkcli.response.weighting import Weighting, reweighted

# Iteration stops when the distance to the minimiser, squared, is this share of the error that the noise causes.
_FINE, _FOR_PREDICTION, _ROUGH = 1e-3, 3e-2, 1e-1
_LEAST_RIDGES, _FIRST_RIDGE, _MOST_RIDGE = (1e-10, 1e-7, 1e-4), 1e-5, 10.0  # of the input's energy
_ROUND_OFF, _NO_NOISE = 1e-12, 1e-8  # of the output's power
_MOST_ITERATIONS, _STALLED, _ROUGH_ITERATIONS, _MOST_ROUNDS = 10_000, 300, 12, 10


class Problem:
    """The normal equations for some lags and row weights. `guess` sets the ridge, and is where iteration starts."""

    def __init__(self, weighting: Weighting, lags: Lags, guess: Model, least_ridge: float = _LEAST_RIDGES[0]) -> None:
        self.weighting, self.lags, self.guess, self.pair = weighting, lags, guess.on(lags), weighting.pair
        self.rows = self.pair.usable_rows(lags)
        self.input_column = weighting.coverage * self.pair.autocorrelation(lags.taps)
        self.ridge = self._ridge()
        self.ridge[0] += least_ridge * self.input_column[0]
        self.column = self.input_column + np.pad(self.ridge, (0, lags.taps - len(self.ridge)))
        """The first column of a Toeplitz matrix that is close to XᵀVX + Λ."""

    @cached_property
    def inverse(self) -> ToeplitzInverse:
        return ToeplitzInverse(self.column)

    def solve(
        self,
        tolerance: float = _FINE,
        from_zero: bool = False,
        iterations: int = _MOST_ITERATIONS,
        output: Reader | None = None,
    ) -> Model:
        """Fit the pair's output, or another. If the iterations run out, the model says that it has not converged."""
        convolution = Convolution(self.pair.x.read, self.lags, *self.rows, cached=True)
        solution = np.append(self.guess.weights, self.guess.intercept) * (not from_zero)
        gradient, loss, total_weight = self._pass(convolution, solution, output or self.pair.d.read)
        direction, product, converged = np.zeros(len(solution)), 1.0, False
        for _ in range(iterations):
            step = np.append(self.inverse.times(gradient[:-1]), gradient[-1] / total_weight)
            last, product = product, float(gradient @ step)
            noise_power = max(min(loss / total_weight, self.weighting.noise_power), _ROUND_OFF)
            if converged := bool(product <= tolerance * noise_power * len(solution)):
                break
            direction = step + product / last * direction
            change = self._pass(convolution, direction)[0]
            length = product / -float(direction @ change)
            solution += length * direction
            gradient += length * change
            loss -= length * product
        return Model(self.lags.first, solution[:-1], float(solution[-1]), converged)

    def _pass(self, convolution: Convolution, at: Floats, output: Reader | None = None) -> tuple[Floats, float, float]:
        """−½ times the gradient, the weighted squared error and the sum of the row weights.

        Without an output, the first is the product of −(XᵀVX + Λ) with `at`. Its last entry is the intercept's.
        """
        gradient, loss, total_weight = np.append(-toeplitz_times(self.ridge, at[:-1]), 0.0), 0.0, 1e-300
        for chunk, echo in convolution.times(at[:-1]):
            residual = (-at[-1] if output is None else output(chunk.start, chunk.stop) - at[-1]) - echo
            weighted = self.weighting.read(chunk.start, chunk.stop)
            total_weight += weighted.sum()
            weighted *= residual
            gradient[:-1] += convolution.transposed_times(chunk, weighted)
            gradient[-1] += weighted.sum()
            loss += weighted @ residual
        return gradient, float(loss), float(total_weight)

    def _ridge(self) -> Floats:
        """Λ's first column. Half of it follows the noise's spectrum, so that rumble is not taken for a response."""
        energy, taps, weights = self.input_column[0], self.lags.taps, self.guess.weights
        if self.weighting.residual is None or not weights.any():
            return np.array([_FIRST_RIDGE * energy])
        noise = self.weighting.noise_spectrum
        spectrum = np.maximum(2 * rfft(self.input_column * (1 - np.arange(taps) / taps), 2 * taps).real - energy, 0)
        size = max(float(weights @ weights), 1e-30)
        ridge = self.weighting.noise_power * taps / size
        for _ in range(3):
            ridge = self.weighting.noise_power * taps * max(np.mean(spectrum / (spectrum + ridge)), 1 / taps) / size
        colour = irfft(noise / noise.mean())[: min(taps, len(noise) - 1)]
        column = min(ridge, _MOST_RIDGE * energy) / 2 * colour
        column[0] *= 2
        return column


def solved(weighting: Weighting, lags: Lags, guess: Model, from_zero: bool = False) -> tuple[Problem, Model]:
    """Without noise there is no ridge to speak of, and a narrow band stalls the iteration. Then the ridge is raised."""
    if weighting.noise_power < _NO_NOISE:
        for least_ridge in _LEAST_RIDGES:
            problem = Problem(weighting, lags, guess, least_ridge)
            with suppress(ConvergenceError):  # the preconditioner may be singular too
                if (model := problem.solve(from_zero=from_zero, iterations=_STALLED)).converged:
                    return problem, model
    else:
        problem = Problem(weighting, lags, guess)
    # A fit from zero is only ever judged by its predictions, which a few percent more error does not move.
    return problem, problem.solve(_FOR_PREDICTION if from_zero else _FINE, from_zero, _MOST_ITERATIONS)


def robust_fit(weighting: Weighting, lags: Lags, model: Model) -> tuple[Model, Weighting]:
    """Fit and reweight in turn, until the noise stops falling. The result is rough."""
    for _ in range(_MOST_ROUNDS):
        model = Problem(weighting, lags, model).solve(_ROUGH, iterations=_ROUGH_ITERATIONS)
        last, weighting = weighting, reweighted(weighting.pair, model)
        settled = weighting.noise_power > 0.8 * last.noise_power and last.residual is not None
        if settled or weighting.noise_power < _ROUND_OFF:
            break
    return model, weighting
