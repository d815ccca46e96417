"""The sums over a stream that take O(M) for each sample, and the automatic rules, which read nothing else.

R(k) = λR(k−1) + x*xᵀ,  R(0) = δI        p(k) = λp(k−1) + d·x*

- The penalty is σ·√(2·ln M·Σ λ²ᵃᵍᵉ‖x‖²/M), about the largest gradient that noise alone gives one of M taps
  (Angelosante, Bazerque and Giannakis, 2010). Complex noise has a lighter tail, and no factor 2. In the manner of
  the scaled lasso (Sun and Zhang, 2012), σ² is the mean square residual of least squares on the last nonzero taps.
- That residual also holds the taps that the penalty hides, which raise the penalty in turn. So they are taken to hold
  as much energy as it takes from the nonzero taps, and that is subtracted. Without this, a dense plant under
  forgetting can end over 20 dB worse.
- A prior is a made-up sample that says √δ·wⱼ = √δ·centre. The centre is the present weight if the weights have
  predicted most samples. Otherwise it is 0, which undoes what noise did to them.
- The automatic δ gives a tap a prior of 1 % of its input's square whenever that exceeds the earlier Rⱼⱼ: at its first
  input, and after a faint opening or a pause. Weights that predict get far less, or a loud click would bias them.
- Before forgetting wears a tap's priors down to round-off, it gets a tiny new one. So a tone, which says nothing about
  most weights, leaves R invertible.
- Once silence has let nearly all be forgotten, its further samples are skipped, before R underflows.

All but the first rule are our own. None pauses the forgetting within a signal, which would break R's shift structure.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Array, Floats, Indices, aligned_zeros, padded
from shrinkcli.core.compiler.jit import inlined
from shrinkcli.core.vectors import count_nonzero, square

_SHARE, _SHARE_IF_PREDICTING = 0.01, 1e-6
_PREDICTED = 0.1  # the most of |d|² that the a priori error's square may be
_WORN, _RENEWED = 1e-12, 1e-10  # of Rⱼⱼ
_FORGOTTEN = 1e-12
_ROUND_OFF = 1e-15

AUTOMATIC = -1.0  # as a penalty
SKIPPED = -1

_TOTALS = np.dtype(
    [
        ("samples", float),  # Σ λᵃᵍᵉ over those that were not silent
        ("predicted", float),  # the same over those that the weights predicted
        ("desired", float),  # Σ λᵃᵍᵉ|d|²
        ("excitation", float),  # Σ λ²ᵃᵍᵉ‖x‖²
        ("silent", float),  # the length of the present silence
        ("reached", float),  # how many taps have had input, which stands for M while a delay line fills
    ]
)


class Moments(NamedTuple):
    rhs: Array  # p, with the pulls
    pulls: Array  # Σ δ·centre over each tap's priors
    priors: Floats  # Σ δ
    diagonal: Floats  # of R, with the priors
    new_priors: Array  # the last sample's
    totals: Array
    forgetting: float
    loudness: float  # a new δ is due if |xⱼ|² times this exceeds Rⱼⱼ; 0 for a fixed δ
    threshold: float  # 2·ln M, or half of it


def new_moments(taps: int, delta: float | None, forgetting: float, dtype: np.dtype) -> Moments:
    rhs, pulls = aligned_zeros(2, padded(taps), dtype=dtype)
    priors, diagonal = aligned_zeros(2, padded(taps))
    priors[:taps] = diagonal[:taps] = delta or 0.0
    records = np.zeros(taps, [("tap", np.intp), ("delta", float), ("centre", dtype)]), np.zeros(1, _TOTALS)
    threshold = (1 if dtype.kind == "c" else 2) * math.log(taps)
    return Moments(rhs, pulls, priors, diagonal, *records, forgetting, 0.0 if delta else 1 + _SHARE, threshold)


@inlined
def add_moments(moments: Moments, x: Array, desired: Any, error: Any, weights: Array) -> int:
    """Take in a sample, and then the priors that it calls for. Return how many those are, or SKIPPED."""
    forgetting, totals = moments.forgetting, moments.totals[0]
    if totals.silent and forgetting**totals.silent < _FORGOTTEN and not count_nonzero(x, len(x)):
        return SKIPPED
    energy, needed = 0.0, 0
    for j in range(len(x)):
        moments.rhs[j] = forgetting * moments.rhs[j] + desired * x[j].conjugate()
        moments.diagonal[j] = forgetting * moments.diagonal[j] + square(x[j])
        energy += square(x[j])
        needed += _is_louder(moments, x, j)
    if forgetting < 1:
        for j in range(len(x)):
            moments.priors[j] *= forgetting
            moments.pulls[j] *= forgetting
            needed += _is_worn(moments, j)
    if totals.reached < len(moments.new_priors):
        reached = 0
        for j in range(len(x)):
            reached += moments.diagonal[j] > moments.priors[j]
        totals.reached = max(totals.reached, reached)
    heard = energy > 0
    totals.desired = forgetting * totals.desired + heard * square(desired)
    totals.predicted = forgetting * totals.predicted + (square(error) < _PREDICTED * square(desired))
    totals.samples = forgetting * totals.samples + heard
    totals.excitation = forgetting**2 * totals.excitation + energy
    totals.silent = 0.0 if heard else totals.silent + 1
    return _add_priors(moments, x, weights) if needed else 0


@inlined
def automatic_penalty(moments: Moments, support: Indices, refit: Array, rate: float) -> float:
    """`refit` is the minimiser of J on the taps of `support`. A penalty μ adds μ²·rate to its J."""
    totals = moments.totals[0]
    residual, gain = totals.desired, moments.threshold * totals.excitation / max(totals.reached, 1.0)
    for i, j in enumerate(support):
        residual -= (refit[i].conjugate() * (moments.rhs[j] - 2 * moments.pulls[j] + moments.priors[j] * refit[i])).real
    residual = max(residual, _ROUND_OFF * totals.desired)
    # This solves μ² = gain·(residual − μ²·rate)/samples.
    return math.sqrt(gain * residual / (totals.samples + gain * max(rate, 0.0))) if gain > 0 else 0.0


@inlined
def _is_worn(moments: Moments, j: int) -> bool:
    return moments.priors[j] < _WORN * moments.diagonal[j]


@inlined
def _is_louder(moments: Moments, x: Array, j: int) -> bool:
    return moments.loudness * square(x[j]) > moments.diagonal[j]


@inlined
def _add_priors(moments: Moments, x: Array, weights: Array) -> int:
    predicting, count = 2 * moments.totals[0].predicted > moments.totals[0].samples, 0
    share = _SHARE_IF_PREDICTING if predicting else _SHARE
    for j in range(len(x)):
        louder = _is_louder(moments, x, j)
        if louder or (moments.forgetting < 1 and _is_worn(moments, j)):
            prior = moments.new_priors[count]
            prior.tap, prior.centre = j, weights[j] if predicting else 0.0
            prior.delta = share * square(x[j]) if louder else _RENEWED * moments.diagonal[j]
            moments.priors[j] += prior.delta
            moments.diagonal[j] += prior.delta
            moments.pulls[j] += prior.delta * prior.centre
            moments.rhs[j] += prior.delta * prior.centre
            count += 1
    return count
