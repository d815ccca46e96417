"""Fits a response to a whole recording, and gathers the evidence for and against it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shrinkcli.response.bands import Bands, survey_bands
from shrinkcli.response.convolution import Lags
from shrinkcli.response.direction import is_swapped
from shrinkcli.response.drift import Drift, find_drift
from shrinkcli.response.fit import Fit, fit_lags
from shrinkcli.response.integrator import is_integrator
from shrinkcli.response.length import Extent, echo_energy, find_extent, placed, share_outside
from shrinkcli.response.pair import MAX_TAPS, Pair
from shrinkcli.response.path_change import LEAST_CHANGE, PathChange, find_path_change
from shrinkcli.response.signals import Signal, stretches
from shrinkcli.response.spikes import without_spikes
from shrinkcli.response.weighting import TURNED_DOWN

STEPS = 5
_NOTABLE = 0.3  # of the noise's RMS
_SOME_WANDER = 0.05  # of the residual's power


@dataclass(frozen=True)
class Estimate:
    pair: Pair
    fit: Fit
    extent: Extent
    bands: Bands
    whole_erle: float
    """The held-out ERLE with all the taps that the response needs."""
    share_cut_off: float
    """Of the echo's energy, by a length that was given or by the limit."""
    path_change: PathChange | None
    drift: Drift | None
    integrator: bool
    swapped: bool
    spikes: int

    @property
    def weights(self) -> np.ndarray:
        """In units of output per unit of input."""
        return self.fit.model.weights * (self.pair.d.level / self.pair.x.level)

    @property
    def delay(self) -> int:
        """The lag of the largest tap."""
        return self.fit.model.first + int(np.abs(self.fit.model.weights).argmax())

    @property
    def gain_error(self) -> float:
        """The standard error of the taps' sum.

        Trimming and the lasso both bias that sum. So the error is that of the untrimmed trial, with the distance to it.
        """
        trial, model = self.extent.trial, self.fit.model
        noise = self.bands.standard_errors[0] * np.sqrt(max(trial.lags.taps / model.lags.taps, 1))
        return float(np.hypot(noise, trial.weights.sum() - model.weights.sum()) * self.pair.d.level / self.pair.x.level)

    @property
    def hum(self) -> list[float]:
        """The notable tones that were removed from the output, in cycles per sample."""
        return sorted(tone for tone, coefficients in self.pair.hum.items() if self._notable_level(coefficients))

    @property
    def trend(self) -> float:
        """The RMS of the trend that was removed from the output, if it is notable."""
        return self._notable_level(self.pair.trend)

    @cached_property
    def share_turned_down(self) -> float:
        """Rows whose input is from before the recording have little weight too, but do not count here."""
        (first, last), (start, stop) = self.pair.overlap, self.pair.usable_rows(self.fit.model.lags)
        weights = (self.fit.weighting.read(*rows) for rows in stretches(max(first, start), min(last, stop)))
        return sum(int(np.count_nonzero(part < TURNED_DOWN)) for part in weights) / self.pair.rows

    @property
    def output_offset(self) -> float:
        """The output when the input stays at its mean."""
        return self.pair.d.mean + self.fit.model.intercept * self.pair.d.level

    def _notable_level(self, coefficients: np.ndarray) -> float:
        level = float(np.hypot.reduce(coefficients.ravel()))
        return level if level > _NOTABLE * np.sqrt(self.fit.weighting.noise_power) * self.pair.d.level else 0.0


def estimate_response(
    x: Signal, d: Signal, taps: int | None = None, progress: Callable[[int], object] = lambda done: None
) -> Estimate:
    """`progress` hears how many of the `STEPS` are done."""
    d, spikes = without_spikes(d, x)
    pair = Pair(x, d)
    progress(1)
    extent = find_extent(pair)
    pair = extent.weighting.pair
    progress(2)
    fit = fit_lags(extent, extent.lags if taps is None else placed(extent, taps), try_lasso=True)
    # The path is tested with the taps that it needs, so that a short response is not mistaken for a moving one.
    suits = fit.model.lags.holds(extent.lags) and fit.model.lags.taps <= 2 * extent.lags.taps
    whole = fit if suits else fit_lags(extent, extent.lags, try_lasso=False)
    progress(3)
    change = find_path_change(whole.weighting, whole.least_squares, extent.searched)
    progress(4)
    # A drift is one way for the path to change. Without that sign, a sweep's group delay would pass for one.
    drift = find_drift(pair) if change or whole.held_out_erle < 2 else None
    if change and change.size <= LEAST_CHANGE:
        change = None
    if change and not drift and taps is None and extent.lags != extent.searched and extent.searched.taps <= MAX_TAPS:
        fit = fit_lags(extent, extent.searched, try_lasso=False)  # so that adaptive filters can reach both paths
    integrator = not drift and whole.weighting.wander > _SOME_WANDER and is_integrator(whole)
    swapped = not (drift or integrator) and is_swapped(whole)
    bands = survey_bands(fit.weighting, fit.model)
    cut_off = _share_cut_off(extent, whole, fit)
    return Estimate(pair, fit, extent, bands, whole.held_out_erle, cut_off, change, drift, integrator, swapped, spikes)


def _share_cut_off(extent: Extent, whole: Fit, fit: Fit) -> float:
    """Only what stands out from the noise in the taps that were cut counts."""
    pair, model, lags = whole.weighting.pair, whole.model, fit.model.lags
    if extent.too_long:  # the last tenth stands for what lies beyond
        lags = Lags(max(lags.first, model.first), min(lags.stop, model.lags.stop - model.lags.taps // 10))
    if lags.holds(model.lags) or lags.taps < 1:
        return 0.0
    outside = model.lags.taps - max(0, min(lags.stop, model.lags.stop) - max(lags.first, model.first))
    chance = whole.weighting.noise_power / whole.weighting.coverage * (3 * outside + 30)
    return max(0.0, share_outside(pair, model, lags) - chance / max(echo_energy(pair, model.weights), 1e-300))
