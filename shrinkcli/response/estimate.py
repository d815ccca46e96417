"""Fits a response to a whole recording, and gathers the evidence for and against it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.bands import Bands, survey_bands
from shrinkcli.response.convolution import Lags
from shrinkcli.response.drift import Drift, find_drift
from shrinkcli.response.least_squares import Problem, robust_fit
from shrinkcli.response.length import Extent, echo_energy, find_extent, placed, share_outside
from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.path_change import PathChange, find_path_change
from shrinkcli.response.signals import Signal, block_means
from shrinkcli.response.sparse import better_lasso, lasso_is_quick
from shrinkcli.response.weighting import Weighting, reweighted

STEPS = 5
_REVERSED_ROWS = 2**18


class Fit(NamedTuple):
    model: Model
    weighting: Weighting
    """With this model's residual."""
    held_out_erle: float
    """The output's power over the residual's, on rows that a second fit did not see."""
    lasso: str = "not tried"
    """Or "chosen", "not chosen" or "failed"."""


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
    swapped: bool

    @property
    def weights(self) -> np.ndarray:
        """In units of output per unit of input."""
        return self.fit.model.weights * (self.pair.d.level / self.pair.x.level)

    @property
    def output_offset(self) -> float:
        """The output when the input stays at its mean."""
        return self.pair.d.mean + self.fit.model.intercept * self.pair.d.level


def estimate_response(
    x: Signal, d: Signal, taps: int | None = None, progress: Callable[[int], object] = lambda done: None
) -> Estimate:
    """`progress` hears how many of the `STEPS` are done."""
    pair = Pair(x, d)
    progress(1)
    extent = find_extent(pair)
    progress(2)
    # The path is tested with all the taps that it needs, so that a short response is not mistaken for a moving one.
    whole = _fit(extent, extent.lags, try_lasso=taps is None)
    fit = whole if taps is None else _fit(extent, placed(extent, taps), try_lasso=True)
    progress(3)
    change = find_path_change(whole.weighting, whole.model, extent.searched)
    progress(4)
    drift = find_drift(pair)
    swapped = not drift and _is_swapped(pair, whole)
    bands = survey_bands(fit.weighting, fit.model)
    return Estimate(pair, fit, extent, bands, whole.held_out_erle, _share_cut_off(extent, whole, fit), change, drift, swapped)


def _fit(extent: Extent, lags: Lags, try_lasso: bool) -> Fit:
    pair, model, weighting = extent.weighting.pair, extent.trial, extent.weighting
    if not lags.holds(extent.lags):
        model, weighting = robust_fit(pair, lags, model, weighting)
    model = Problem(weighting, lags, model).solve()
    training, held_out = weighting.split(lags.taps)
    on_training, lasso = Problem(training, lags, model).solve(), "not tried"
    if try_lasso and lasso_is_quick(weighting, lags):
        try:
            choice = better_lasso(weighting, on_training)
        except ConvergenceError:
            choice, lasso = None, "failed"
        else:
            lasso = "chosen" if choice else "not chosen"
        on_training, model = choice or (on_training, model)
    return Fit(model, reweighted(pair, model), _erle(held_out, on_training), lasso)


def _erle(weighting: Weighting, model: Model) -> float:
    """Rows count by their weight, and pauses of the input do not count."""
    pair, sums = weighting.pair, np.zeros(4)
    for start, stop, echo, residual in model.residuals(pair, *pair.usable_rows(model.lags)):
        activity = block_means(pair.aligned_input(start, stop) ** 2, pair.block) / pair.input_power
        weights = weighting.read(start, stop) * np.repeat(np.minimum(activity, 1), pair.block)[: stop - start]
        output = echo + residual
        sums += weights.sum(), weights @ output, weights @ output**2, weights @ residual**2
    count, total, energy, error = sums
    energy -= total**2 / count if count else 0.0
    return float(max(energy, 1e-30) / max(error, 1e-16 * energy, 1e-30))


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


def _is_swapped(pair: Pair, forward: Fit) -> bool:
    """Whether the output explains the input better, as a causal response, than the other way round.

    A response that begins before its cause is the sign to look. It may also mean that the output's recording merely
    started late, and then the reverse response is the worse one.
    """
    weights, lags = forward.model.weights, forward.model.lags
    energy = np.cumsum(weights**2)
    onset = lags.first + int(np.searchsorted(energy, 0.01 * energy[-1]))
    if min(onset, pair.delay) >= 0 or not (pair.is_correlated or forward.held_out_erle > 1.2):
        return False
    start = int(np.clip(pair.matched_row - _REVERSED_ROWS // 2, pair.overlap[0], max(pair.overlap[1] - _REVERSED_ROWS, pair.overlap[0])))
    stop = min(start + _REVERSED_ROWS, pair.overlap[1])
    reverse = Pair(Signal(pair.d.read(start, stop)), Signal(pair.aligned_input(start, stop)))
    extent = find_extent(reverse)
    backward = _fit(extent, extent.lags, try_lasso=False)
    DEBUG.update(fe=forward.held_out_erle, be=backward.held_out_erle, ft=lags.taps, bt=extent.lags.taps)
    gain = backward.held_out_erle / forward.held_out_erle
    return backward.held_out_erle > 2 and (gain > 1.4 or (gain > 0.8 and extent.lags.taps < 0.6 * lags.taps))


DEBUG: dict = {}
