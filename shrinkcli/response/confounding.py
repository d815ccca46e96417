"""Least squares assumes that the input causes the output, and that the noise is unrelated to it.

Swapped recordings, feedback and an input that was left out each break that.
"""

import numpy as np

from shrinkcli.response.convolution import Lags, filtered
from shrinkcli.response.fit import MOST_ERROR, RELATED, Fit, fit_arrays
from shrinkcli.response.least_squares import rough_fit
from shrinkcli.response.length import NEGATIVE_LAG_COST, TAP_COST
from shrinkcli.response.model import LEAST_POWER, ROUND_OFF, ROWS_PER_ORDER
from shrinkcli.response.recursive import MOST_ROWS, with_poles
from shrinkcli.response.signals import Floats, Signal

_NEAR = 8  # lags; a controller answers sooner than this
_CLEAR = 1.5  # times less doubt


def is_swapped(forward: Fit) -> bool:
    """A swapped pair has negative lags, and so has an output whose recording started late.

    Nothing proves which it is, since any response has an inverse. But the true direction tends to leave less residual,
    to need fewer taps, and to rise at once and decay slowly. The weights of these signs are our own, set by simulation.
    """
    pair, rows = forward.pair, forward.pair.excerpt()
    if pair.delay >= 0 or pair.is_narrow or forward.shares["imprecise"] > RELATED:
        return False
    backward = fit_arrays(pair.d.read(*rows), pair.aligned_input(*rows))
    return bool(backward and _doubt(forward) > _CLEAR * _doubt(backward))


def feedback_error(fit: Fit, one_file: bool) -> float:
    """Taps at negative lags show that the input answers to the output (Sims, 1972), which biases the others.

    A fit from lag 1 on has no such bias if the noise's model is right, so the two fits' distance measures it.
    """
    pair, model = fit.pair, fit.model
    if model.first > 0 or fit.shares.get("too_long", 0) > MOST_ERROR or (not one_file and _started_late(fit)):
        return 0.0
    at_once = _may_be_controlled(fit)
    early = pair.energy(model.on(Lags(model.first - 1, at_once)).weights)
    if early < fit.errors["imprecise"] and not at_once:
        return 0.0
    # Feedback explains no more than the noise that drives it. More is a filter's ringing, or a lead, and counts itself.
    if early > pair.rows * fit.noise.residual(*pair.excerpt()).var():
        return early
    recursive = with_poles(fit, first=1) if fit.method == "ARX" else None
    causal = recursive.model if recursive else rough_fit(fit.noise, Lags(1, max(fit.extent.lags.stop, _NEAR)), model)[0]
    return pair.energy(model.minus(causal))


def other_input_error(fit: Fit, other: Signal, one_file: bool) -> float:
    """The bias is the response from the input to the other signal, followed by that from the other to the output.

    The second comes from what the input leaves unexplained of each (Frisch and Waugh, 1933).
    """
    pair, (start, stop) = fit.pair, fit.pair.excerpt()
    link = fit_arrays(pair.aligned_input(start, stop), other.read(start - pair.delay, stop - pair.delay))
    if not link or link.error > RELATED:
        return 0.0
    first, last = link.model.known_rows(link.pair)
    own = link.model.residual(link.pair, first, last)
    path = fit_arrays(own, fit.noise.residual(start + first, start + last))
    if path and path.error < RELATED:
        return pair.energy(np.convolve(link.model.weights, path.model.weights) * path.unit / link.pair.x.level)
    # Beside the output may lie other outputs, which follow the input closely. A copy of the input is no second input.
    weights = link.model.weights
    if one_file or np.sum(link.model.minus(link.model.on(Lags(0, 1))) ** 2) < MOST_ERROR * (weights @ weights):
        return 0.0
    inflation = link.pair.energy(weights) / max(float(own @ own), link.errors["imprecise"])
    return float(min(fit.errors["imprecise"] * inflation, pair.energy(fit.model.weights)))


def _may_be_controlled(fit: Fit) -> bool:
    """Lag 0 has no direction in time (Geweke, 1982). Its tap may be the inverse of a controller that answers at once.

    That needs three things: the shape of negative feedback; an input that is not white, as a loop colours it; and a few
    lags that give the input from the output nearly as well as the whole response could. The test is our own. Of 400
    random loops, it cut those that were trusted and wrong from 113 to 4.
    """
    pair, (start, stop) = fit.pair, fit.pair.excerpt(MOST_ROWS)
    weights = fit.model.on(Lags(0, max(fit.model.lags.stop, 1))).weights
    if not _is_like_feedback(weights[0], weights[1:]) or stop - start < ROWS_PER_ORDER * _NEAR:
        return False
    later = filtered(pair.x.read, np.r_[0, weights[1:]])
    past = [(signal.read, lag) for signal in (pair.x, pair.d) for lag in range(1, _NEAR + 1)]
    columns = [*past, (pair.d.read, 0), (later, 0), (later, 1), (pair.x.read, 0)]
    table = np.array([read(start + _NEAR - lag, stop - lag) for read, lag in columns])
    factor = np.linalg.cholesky(np.cov(table) + LEAST_POWER * np.eye(len(table)))
    # How much each column in turn lowers the error of predicting the input, as a likelihood ratio.
    scores = (stop - start) * -np.diff(np.log(np.cumsum(factor[-1, ::-1] ** 2)[::-1]))
    colour, at_once, beyond = scores[:_NEAR].sum(), scores[len(past)], scores[-2:].sum()
    return bool(colour > 2 * _NEAR + NEGATIVE_LAG_COST and beyond < at_once / 2 + TAP_COST * (fit.freedom + _NEAR))


def _is_like_feedback(first: float, later: Floats) -> bool:
    """The later taps do not add to the first, or it is negative and the largest; and they do not ring."""
    opposes = first * later.sum() < RELATED * first**2 or -first > np.abs(later).max(initial=0)
    return bool(opposes and later @ later < max(first**2, later.sum() ** 2))


def _started_late(fit: Fit) -> bool:
    """Whether the output's recording did. Recordings of one length are taken to start together, if they can have."""
    energies, lags = fit.model.weights**2, np.arange(*fit.model.lags)
    mostly_far = 2 * energies[lags < -_NEAR].sum() > energies[lags < 0].sum()
    return fit.pair.delay < -_NEAR or (mostly_far and len(fit.pair.x) != len(fit.pair.d))


def _doubt(fit: Fit) -> float:
    """The skew is near 1 if the energy arrives at once and trails off, and 0 if it builds up as slowly as it fades."""
    energy = np.cumsum(fit.model.weights**2)
    start, middle, end = np.searchsorted(energy, np.array([0.02, 1 / 2, 0.98]) * energy[-1]).tolist()
    skew = max(0.0, (start + end - 2 * middle) / (end - start + _NEAR / 2))
    rows = np.clip(fit.pair.excerpt(), *fit.model.known_rows(fit.pair)).tolist()
    unexplained = fit.model.residual(fit.pair, *rows).var() / (fit.pair.d.read(*rows).var() + ROUND_OFF) + ROUND_OFF
    return float(unexplained * (fit.freedom + _NEAR / 2) / 300**skew)
