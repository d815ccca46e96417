"""Tells swapped recordings from an output whose recording merely started late. Both have negative lags.

Nothing proves which it is, since any response has an inverse. But the true direction tends to predict better, to need
fewer taps, and to rise at once and decay slowly. The three signs are added up, with weights that are our own, set by
simulation. A path that only delays the input shows none of them.
"""

import numpy as np

from shrinkcli.response.bands import is_a_few_tones
from shrinkcli.response.fit import Fit, fit_excerpt
from shrinkcli.response.model import Model

_PER_DECIBEL, _PER_HALVING, _PER_SKEW, _MOST_HALVINGS = 0.3, 0.7, 4.0, 5
_CLEAR = 0.5
_RELATED = 1.2  # the least ERLE, as a ratio, of signals that have a direction at all


def is_swapped(forward: Fit) -> bool:
    pair = forward.weighting.pair
    early, middle = _lags_at(forward.model, [0.3, 0.5])
    if min(early + 1, middle) >= 0 or not (pair.is_correlated or forward.held_out_erle > _RELATED):
        return False
    if is_a_few_tones(pair):  # they fit at any lag, in either direction
        return False
    backward = fit_excerpt(pair.d.read(*pair.excerpt()), pair.aligned_input(*pair.excerpt()))
    halvings = np.log2((forward.model.lags.taps + 4) / (backward.model.lags.taps + 4))
    score = (
        _PER_DECIBEL * 10 * np.log10(backward.held_out_erle / forward.held_out_erle)
        + _PER_HALVING * np.clip(halvings, -_MOST_HALVINGS, _MOST_HALVINGS)
        + _PER_SKEW * (_skew(backward.model) - _skew(forward.model))
    )
    return bool(min(backward.held_out_erle, backward.whitened_erle) > _RELATED and score > _CLEAR)


def _lags_at(model: Model, shares: list[float]) -> list[int]:
    """The lags by which these shares of the taps' energy have arrived."""
    energy = np.cumsum(model.weights**2)
    return [model.first + int(np.searchsorted(energy, share * energy[-1])) for share in shares]


def _skew(model: Model) -> float:
    """Near 1 if the energy arrives at once and trails off, and 0 if it builds up as slowly as it fades."""
    start, middle, end = _lags_at(model, [0.02, 0.5, 0.98])
    return max(0.0, (start + end - 2 * middle) / (end - start + 4))
