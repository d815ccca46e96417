"""Recognises a path that integrates its input. Its response never dies out, so no number of taps can fit it."""

import numpy as np

from shrinkcli.response.fit import Fit, fit_excerpt

_LONGEST_STEP = 32
_BETTER = 2.0  # times the ERLE
_LEAST_GAIN = 0.5  # of the largest tap


def is_integrator(fit: Fit) -> bool:
    """Whether the input's sum over some samples predicts how far the output moves in them, better than the fit does.

    A step of one sample would drown in the output's noise. Any other path has no gain at 0 Hz in this form.
    """
    pair = fit.weighting.pair
    sums, d = pair.aligned_input(*pair.excerpt()).cumsum(), pair.recorded.read(*pair.excerpt())
    step = int(np.clip(len(d) // 100, 1, _LONGEST_STEP))
    steps = fit_excerpt(sums[step:] - sums[:-step], d[step:] - d[:-step])
    has_gain = abs(steps.model.weights.sum()) > _LEAST_GAIN * np.abs(steps.model.weights).max()
    return bool(has_gain and steps.held_out_erle > _BETTER * max(fit.whitened_erle, 1))
