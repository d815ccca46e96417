"""Fits a response to a whole recording, and adds up its expected error."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shrinkcli.response.confounding import feedback_error, is_swapped, other_input_error
from shrinkcli.response.convolution import Lags
from shrinkcli.response.drift import refined_drift, resampled, rough_drift
from shrinkcli.response.fit import MOST_ERROR, Fit, fit_pair, with_lasso, with_length, with_path_change
from shrinkcli.response.pair import FIRST_TAPS, MAX_TAPS, Pair
from shrinkcli.response.recursive import or_with_poles
from shrinkcli.response.signals import Floats, Signal, without_spikes
from shrinkcli.response.toeplitz import toeplitz_spectrum

STEPS = 3
_JUMP = 0.25  # the least share of its error that a jump in the delay keeps, if it is taken for a drift
_DETERMINED = 10  # the response's typical squared gain, over a frequency's squared standard error


@dataclass(frozen=True)
class Estimate:
    fit: Fit
    drift: float
    """The samples by which the delay grew with each sample, before the input was resampled."""
    swapped: bool
    spikes: int
    other_input: str
    """The name of the other signal that biases the response most."""
    filter_lags: Lags
    """Those for an adaptive filter: no more than it can learn, and enough to follow a path that changes."""

    @property
    def pair(self) -> Pair:
        return self.fit.pair

    @property
    def weights(self) -> Floats:
        """In units of output per unit of input."""
        return self.fit.model.weights * self.fit.unit

    @property
    def delay(self) -> int:
        """The lag of the largest tap."""
        return self.fit.model.first + int(np.abs(self.fit.model.weights).argmax())

    @property
    def gain_error(self) -> float:
        """Trimming and the lasso both bias the taps' sum. So its error is the trial's, with the distance to that."""
        (problem, trial, *_), unit = self.fit.extent, self.fit.unit
        if self.fit.method == "ARX":
            return float(self.standard_errors(1)[0])
        variance = toeplitz_spectrum(problem.covariance, 1)[0]
        return float(np.hypot(np.sqrt(variance), self.fit.model.minus(trial).sum()) * unit)

    def standard_errors(self, bands: int) -> Floats:
        """Of the frequency response, from 0 to half the rate."""
        return np.sqrt(toeplitz_spectrum(self.fit.covariance, bands)) * self.fit.unit

    @cached_property
    def determined(self) -> np.ndarray:
        """From 0 to half the rate. It goes by the trial, as a short response would bridge the input's gaps."""
        problem, weights = self.fit.extent.problem, self.fit.model.weights
        prior = problem.ridge / (problem.lags.taps * problem.variance)
        information = 1 / toeplitz_spectrum(problem.covariance, FIRST_TAPS) - prior
        typical = max(weights @ weights, self.pair.energy(weights) / self.pair.autocorrelation(1)[0])
        return np.asarray(information * typical > _DETERMINED)


def estimate_response(
    x: Signal,
    d: Signal,
    taps: int | None = None,
    progress: Callable[[int], object] = lambda done: None,
    others: Iterable[tuple[str, Signal]] = (),
    one_file: bool = False,
) -> Estimate:
    """`progress` hears how many of the `STEPS` are done. `others` are the named signals that lie beside the input."""
    d, spikes = without_spikes(d, x)
    recorded = Pair(x, d)
    fit, drift = _fit_on_one_clock(recorded)
    progress(1)
    fit, other_input = or_with_poles(fit), ""
    if not (swapped := is_swapped(fit)):
        fit = fit.with_errors(feedback=feedback_error(fit, one_file))
    if fit.error < 1 and not swapped:
        biases = [(other_input_error(fit, resampled(one, recorded, drift), one_file), name) for name, one in others]
        fit, other_input = fit.with_errors(other_input=sum(bias for bias, _ in biases)), max([(0, ""), *biases])[1]
    progress(2)
    lags = fit.model.lags
    if taps:
        fit = with_length(fit, taps)
        lags = fit.model.lags
    elif fit.shares.get("path_change", 0) > MOST_ERROR:
        lags = fit.extent.trial.lags if fit.extent.trial.lags.taps <= MAX_TAPS else lags
    elif fit.method == "ARX":
        lags = Lags(lags.first, min(lags.stop, lags.first + fit.pair.most_taps))
    return Estimate(with_lasso(fit), drift, swapped, spikes, other_input, lags)


def _fit_on_one_clock(pair: Pair) -> tuple[Fit, float]:
    """A drift is corrected if that removes more error than a straight line through one jump in the delay can."""
    drift, is_clear = rough_drift(pair)
    plain = None if is_clear else with_path_change(fit_pair(pair))
    if plain and not (drift and 0 < plain.shares["path_change"] < _JUMP):
        return plain, 0.0
    corrected, drift = refined_drift(pair, drift)
    fit = with_path_change(fit_pair(corrected))
    if fit.error < MOST_ERROR and not plain:
        return fit, drift
    plain = plain or with_path_change(fit_pair(pair))
    return (fit, drift) if fit.error < _JUMP * plain.error else (plain, 0.0)
