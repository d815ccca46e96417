"""The final fit for given lags: least squares or the lasso, whichever predicts held-out rows better."""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.response.convolution import Lags
from shrinkcli.response.least_squares import robust_fit, solved
from shrinkcli.response.length import Extent, find_extent
from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats, Signal, block_means
from shrinkcli.response.sparse import better_lasso, can_try_lasso
from shrinkcli.response.weighting import Weighting, reweighted


class Fit(NamedTuple):
    model: Model
    least_squares: Model
    weighting: Weighting
    """With the least-squares residual, which has none of the lasso's bias."""
    held_out_erle: float
    """The output's power over the residual's, on rows that a second fit did not see."""
    whitened_erle: float
    """The same, after both are filtered so that the residual no longer follows its own last sample."""
    lasso: str
    """One of "chosen", "not chosen", "not tried" and "failed"."""


def fit_lags(extent: Extent, lags: Lags, try_lasso: bool) -> Fit:
    pair, model, weighting = extent.weighting.pair, extent.trial, extent.weighting
    if not lags.holds(extent.lags):
        model, weighting = robust_fit(weighting, lags, model)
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
    return Fit(model, least_squares, reweighted(pair, least_squares), *_erles(held_out, on_training), lasso)


def fit_excerpt(x: Floats, d: Floats) -> Fit:
    """Least squares with a length of its own, to try another reading of a recording."""
    extent = find_extent(Pair(Signal(x), Signal(d)), clean=False)
    return fit_lags(extent, extent.lags, try_lasso=False)


def _erles(weighting: Weighting, model: Model) -> tuple[float, float]:
    """The plain ERLE and the whitened one. Rows count by their weight, and pauses of the input do not count."""
    pair, sums, products = weighting.pair, np.zeros(4), np.zeros((5, 5))
    for start, stop, echo, residual in model.predictions(pair, *pair.usable_rows(model.lags)):
        activity = block_means(pair.aligned_input(start, stop) ** 2, pair.block) / pair.input_power
        weights = weighting.read(start, stop) * np.repeat(np.minimum(activity, 1), pair.block)[: stop - start]
        output = echo + residual
        sums += weights.sum(), weights @ output, weights @ output**2, weights @ residual**2
        lagged = np.array([np.ones(len(echo) - 1), output[1:], output[:-1], residual[1:], residual[:-1]])
        products += (lagged * weights[1:]) @ lagged.T
    count, total, energy, error = sums
    energy -= total**2 / count if count else 0.0
    covariance = products[1:, 1:] - np.outer(products[0, 1:], products[0, 1:]) / (products[0, 0] or 1.0)
    whitener = np.array([1, -np.clip(covariance[2, 3] / (covariance[3, 3] or 1.0), -1, 1)])
    whitened = (whitener @ part @ whitener for part in (covariance[:2, :2], covariance[2:, 2:]))
    return _ratio(energy, error), _ratio(*whitened)


def _ratio(energy: float, error: float) -> float:
    return float(max(energy, 1e-30) / max(error, 1e-16 * energy, 1e-30))
