"""The exact lasso for a response, with its penalty chosen on held-out rows."""

from typing import NamedTuple

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.lasso import LassoState, new_state, solve_penalised
from shrinkcli.response.convolution import Convolution, Lags
from shrinkcli.response.model import Model
from shrinkcli.response.signals import Floats, stretches
from shrinkcli.response.weighting import FOLDS, Weighting

_MOST_TAPS = 2048
_MOST_PRODUCTS = 4e10  # multiplications for the Gram matrices: a few seconds
_MOST_NONZERO = 768  # a denser response is no case for the lasso, and its path takes long
_PENALTY_STEP, _MOST_PENALTIES, _PATIENCE = 0.6, 45, 3


class Moments(NamedTuple):
    """The weighted sums over some rows that a squared error depends on."""

    gram: Floats
    rhs: Floats
    input_sums: Floats
    output_sum: float
    weight: float

    def __add__(self, other: "Moments") -> "Moments":  # type: ignore[override]
        return Moments(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))  # type: ignore[operator]

    def centred(self) -> tuple[Floats, Floats]:
        means = self.input_sums / self.weight
        return self.gram - np.outer(self.input_sums, means), self.rhs - self.output_sum * means

    def model(self, first: int, weights: Floats) -> Model:
        return Model(first, weights.copy(), float(self.output_sum - self.input_sums @ weights) / self.weight)

    def excess_loss(self, model: Model, reference: Model) -> float:
        """How much greater the model's squared error is. As a difference, it keeps its digits when both are small."""
        step, shift = model.weights - reference.weights, model.intercept - reference.intercept
        weights, intercept = model.weights + reference.weights, model.intercept + reference.intercept
        by_weights = self.gram @ weights + intercept * self.input_sums - 2 * self.rhs
        by_intercept = self.input_sums @ weights + intercept * self.weight - 2 * self.output_sum
        return float(step @ by_weights + shift * by_intercept)


class LassoChoice(NamedTuple):
    on_training: Model
    on_all: Model


def can_try_lasso(weighting: Weighting, lags: Lags) -> bool:
    """Whether it takes only seconds, and held-out rows can judge it."""
    if lags.taps > _MOST_TAPS or weighting.pair.is_one_pulse():
        return False
    changes = sum(
        np.count_nonzero(np.diff(part.read(start, stop)))
        for part in weighting.split(lags.taps)
        for start, stop in stretches(*weighting.pair.span)
    )
    return bool(changes * lags.taps**2 <= _MOST_PRODUCTS)


def better_lasso(weighting: Weighting, rival: Model) -> LassoChoice | None:
    """The lasso, if at some penalty it predicts the held-out rows better than a rival fitted to the other rows."""
    lags = rival.lags
    training, held_out = (moments_of(part, lags) for part in weighting.split(lags.taps))
    if not (training.weight and held_out.weight):
        return None
    gram, rhs = training.centred()
    state, penalty = new_state(lags.taps), float(np.abs(rhs).max())
    best, least, since_best = None, np.inf, 0
    for _ in range(_MOST_PENALTIES):
        penalty *= _PENALTY_STEP
        model = training.model(lags.first, _solved(state, gram, rhs, penalty))
        excess, since_best = held_out.excess_loss(model, rival), since_best + 1
        if excess < least:
            best, least, since_best = (penalty, model), excess, 0
        nonzero = np.count_nonzero(model.weights)
        if since_best == _PATIENCE or nonzero > _MOST_NONZERO or nonzero == lags.taps:
            break
    if best is None or least >= 0 or best[1].weights.all():
        return None
    whole = training + held_out
    gram, rhs = whole.centred()
    # The noise in the gradient, which the penalty has to hold back, grows as the root of the rows.
    state, penalty = new_state(lags.taps), best[0] * np.sqrt(FOLDS / (FOLDS - 1))
    return LassoChoice(best[1], whole.model(lags.first, _solved(state, gram, rhs, penalty)))


def moments_of(weighting: Weighting, lags: Lags) -> Moments:
    """XᵀVX is found from its first row, since G[i+1, j+1] − G[i, j] = Σ (v[t+1] − v[t])·X[t, i]·X[t, j].

    That sum has a term only where the row weights change, which is seldom.
    """
    pair, taps = weighting.pair, lags.taps
    start, stop = pair.usable_rows(lags)
    convolution = Convolution(pair.x.read, lags, start, stop)
    sums, steps, output_sum, total_weight, last = np.zeros((3, taps)), np.zeros((taps, taps)), 0.0, 0.0, 0.0
    for chunk in convolution.chunks():
        weights, d = weighting.read(chunk.start, chunk.stop), pair.d.read(chunk.start, chunk.stop)
        x = pair.x.read(chunk.start - lags.stop, chunk.stop - lags.first)
        for total, values in zip(sums, (weights * x[taps:], weights * d, weights), strict=True):
            total += convolution.transposed_times(chunk, values)
        output_sum, total_weight = output_sum + float(weights @ d), total_weight + weights.sum()
        jumps = np.diff(np.r_[last, weights, [0.0] * (chunk.stop == stop)])
        last, changes = weights[-1], np.flatnonzero(jumps)
        rows = np.lib.stride_tricks.sliding_window_view(x, taps)[:, ::-1]
        for first, end in stretches(0, len(changes), 1024):
            changed = rows[changes[first:end]]
            steps += (changed.T * jumps[changes[first:end]]) @ changed
    gram = np.empty((taps, taps))
    gram[0] = gram[:, 0] = sums[0]
    for i in range(1, taps):
        gram[i, i:] = gram[i:, i] = gram[i - 1, i - 1 : -1] + steps[i - 1, i - 1 : -1]
    return Moments(gram, sums[1], sums[2], float(output_sum), float(total_weight))


def _solved(state: LassoState, gram: Floats, rhs: Floats, penalty: float) -> Floats:
    if not _solve(state, gram, rhs, penalty):
        raise ConvergenceError("the lasso did not meet its optimality conditions")
    return state.coef[: len(rhs)]


@lean_kernel
def _solve(state: LassoState, gram: Floats, rhs: Floats, penalty: float) -> bool:
    return solve_penalised(state, gram, rhs, len(rhs), penalty)
