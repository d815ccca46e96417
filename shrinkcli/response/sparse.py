"""The exact lasso for a response, on the same filtered and weighted rows as least squares.

Its penalty minimises Stein's estimate of the prediction error, in which the degrees of freedom are the number of
nonzero taps (Zou, Hastie and Tibshirani, 2007).
"""

from dataclasses import replace

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.lasso import LassoState, new_state, solve_penalised
from shrinkcli.response.convolution import Convolution
from shrinkcli.response.fit import Fit
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.model import Model
from shrinkcli.response.signals import Floats, stretches

_MOST_TAPS = 2048
_MOST_PRODUCTS = 4e10  # multiplications for the Gram matrix: a few seconds
_MOST_NONZERO = 768  # a denser response is no case for the lasso, and its path takes long
_PENALTIES = 0.6 ** np.arange(1, 46)  # of the least that leaves no tap


def with_lasso(fit: Fit) -> Fit:
    """The lasso's fit, if it takes only seconds and its expected error is less than that of least squares."""
    problem, rival, changes = fit.problem, fit.model.weights, np.count_nonzero(np.diff(fit.noise.levels))
    if not problem or len(rival) > _MOST_TAPS or changes * len(rival) ** 2 > _MOST_PRODUCTS:
        return fit
    gram, rhs = normal_equations(problem)
    state, best, least = new_state(len(rhs)), replace(fit, lasso="not chosen"), fit.freedom
    for penalty in np.abs(rhs).max() * _PENALTIES:
        if not _solve(state, gram, rhs, penalty):
            return replace(fit, lasso="failed")
        weights = state.coef[: len(rhs)].copy()
        nonzero = int(np.count_nonzero(weights))
        # The error falls no further than that of least squares, so no denser fit could do better.
        if nonzero > _MOST_NONZERO or 2 * nonzero - fit.freedom >= least:
            break
        # As a difference, the squared error keeps its digits when it is small.
        excess = float((weights - rival) @ (gram @ (weights + rival) - 2 * rhs))
        if (risk := excess / problem.variance + 2 * nonzero - fit.freedom) < least:
            least, freedom = risk, max(risk, nonzero, 1)
            best = replace(fit, model=Model(fit.model.first, weights), freedom=freedom, method="lasso", lasso="chosen")
    return best.with_errors(imprecise=fit.errors["imprecise"] * best.freedom / fit.freedom)


def normal_equations(problem: Problem) -> tuple[Floats, Floats]:
    """XᵀVX and XᵀVd, with both centred.

    G = XᵀVX is found from its first row, since G[i+1, j+1] − G[i, j] = Σ (v[t+1] − v[t])·X[t, i]·X[t, j]. That sum has
    a term only where the row weights change, which is seldom.
    """
    noise, lags, taps = problem.noise, problem.lags, problem.lags.taps
    convolution = Convolution(noise.x, lags, *problem.rows)
    first_row, rhs, input_sums = np.zeros(taps), np.zeros(taps), np.zeros(taps)
    steps, output_sum, total_weight, last = np.zeros((taps, taps)), 0.0, 0.0, 0.0
    for (start, stop), spectra in convolution.chunks():
        weights, d, x = noise.weights(start, stop), noise.d(start, stop), noise.x(start - lags.stop, stop - lags.first)
        for total, values in (first_row, x[taps:]), (rhs, d), (input_sums, 1):
            total += convolution.transposed_times(spectra, weights * values)
        output_sum, total_weight = output_sum + float(weights @ d), total_weight + weights.sum()
        jumps = np.diff(np.r_[last, weights, [0.0] * (stop == problem.rows[1])])
        last, changes = weights[-1], np.flatnonzero(jumps)
        rows = np.lib.stride_tricks.sliding_window_view(x, taps)[:, ::-1]
        for first, end in stretches(0, len(changes), _MOST_TAPS):
            changed = rows[changes[first:end]]
            steps += (changed.T * jumps[changes[first:end]]) @ changed
    gram = np.empty((taps, taps))
    gram[0] = gram[:, 0] = first_row
    for i in range(1, taps):
        gram[i, i:] = gram[i:, i] = gram[i - 1, i - 1 : -1] + steps[i - 1, i - 1 : -1]
    means = input_sums / total_weight
    return gram - np.outer(input_sums, means), rhs - output_sum * means


@lean_kernel
def _solve(state: LassoState, gram: Floats, rhs: Floats, penalty: float) -> bool:
    return solve_penalised(state, gram, rhs, len(rhs), penalty)
