"""Fits a response to a whole recording, and adds up its expected error."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shrinkcli.response.confounding import feedback_error, is_swapped, other_input_error
from shrinkcli.response.convolution import Lags
from shrinkcli.response.drift import fit_on_one_clock, resampled
from shrinkcli.response.fit import MOST_ERROR, Fit, with_length
from shrinkcli.response.pair import FIRST_TAPS, MAX_TAPS, Pair
from shrinkcli.response.recursive import or_with_poles
from shrinkcli.response.signals import Floats, Signal, without_spikes
from shrinkcli.response.sparse import with_lasso
from shrinkcli.response.toeplitz import toeplitz_spectrum

STEPS = 3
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
        problem, trial, *_ = self.fit.extent
        error = np.hypot(np.sqrt(toeplitz_spectrum(problem.covariance, 1)[0]), self.fit.model.minus(trial).sum())
        return float(self.standard_errors(1)[0] if self.fit.method == "ARX" else error * self.fit.unit)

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
    progress: Callable[[int, int], object] = lambda done, total: None,
    others: Iterable[tuple[str, Signal]] = (),
    one_file: bool = False,
    open_loop: bool = False,
) -> Estimate:
    """`progress` hears how many of the `STEPS` are done. `others` are the named signals that lie beside the input."""
    d, spikes = without_spikes(d, x)
    recorded = Pair(x, d)
    fit, drift = fit_on_one_clock(recorded)
    progress(1, STEPS)
    fit, other_input = or_with_poles(fit), ""
    if not (swapped := is_swapped(fit)) and not (drift or open_loop):  # two clocks have no common start
        fit = fit.with_errors(feedback=feedback_error(fit, one_file))
    if fit.error < 1 and not swapped:
        biases = [(other_input_error(fit, resampled(one, recorded, drift), one_file), name) for name, one in others]
        fit, other_input = fit.with_errors(other_input=sum(bias for bias, _ in biases)), max([(0, ""), *biases])[1]
    progress(2, STEPS)
    fit = with_length(fit, taps) if taps else fit
    first, stop = (fit.extent.trial if not taps and fit.shares["path_change"] > MOST_ERROR else fit.model).lags
    lags = Lags(first, min(stop, first + (taps or min(fit.pair.most_taps, MAX_TAPS))))
    return Estimate(with_lasso(fit), drift, swapped, spikes, other_input, lags)
