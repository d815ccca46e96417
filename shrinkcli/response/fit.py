"""The final fit for given lags: least squares or the lasso, whichever predicts held-out rows better."""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.convolution import Lags
from shrinkcli.response.least_squares import Problem, robust_fit
from shrinkcli.response.length import Extent
from shrinkcli.response.model import Model
from shrinkcli.response.signals import block_means
from shrinkcli.response.sparse import better_lasso, lasso_is_quick
from shrinkcli.response.weighting import Weighting, reweighted


class Fit(NamedTuple):
    model: Model
    weighting: Weighting
    """With this model's residual."""
    held_out_erle: float
    """The output's power over the residual's, on rows that a second fit did not see."""
    lasso: str = "not tried"
    """Or "chosen", "not chosen" or "failed"."""


def fit_lags(extent: Extent, lags: Lags, try_lasso: bool) -> Fit:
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
