"""The final fit for given lags: least squares or the lasso, whichever predicts held-out rows better."""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.convolution import Lags
from shrinkcli.response.least_squares import robust_fit, solved
from shrinkcli.response.length import Extent
from shrinkcli.response.model import Model
from shrinkcli.response.signals import block_means
from shrinkcli.response.sparse import better_lasso, can_try_lasso
from shrinkcli.response.weighting import Weighting, reweighted


class Fit(NamedTuple):
    model: Model
    least_squares: Model
    weighting: Weighting
    """With the least-squares residual, which has none of the lasso's bias."""
    held_out_erle: float
    """The output's power over the residual's, on rows that a second fit did not see."""
    lasso: str = "not tried"
    """Or "chosen", "not chosen" or "failed"."""


def fit_lags(extent: Extent, lags: Lags, try_lasso: bool) -> Fit:
    pair, model, weighting = extent.weighting.pair, extent.trial, extent.weighting
    if not lags.holds(extent.lags):
        model, weighting = robust_fit(pair, lags, model, weighting)
    model = least_squares = solved(weighting, lags, model)[1]
    training, held_out = weighting.split(lags.taps)
    # From zero, or what only the held-out rows determine would stay in the weights.
    on_training, lasso = solved(training, lags, model, from_zero=True)[1], "not tried"
    if try_lasso and can_try_lasso(weighting, lags):
        try:
            choice = better_lasso(weighting, on_training)
        except ConvergenceError:
            choice, lasso = None, "failed"
        else:
            lasso = "chosen" if choice else "not chosen"
        on_training, model = choice or (on_training, model)
    return Fit(model, least_squares, reweighted(pair, least_squares), _erle(held_out, on_training), lasso)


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
