"""The numerics, against dense linear algebra and the optimality conditions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg

from benchmarks import recordings as made
from shrinkcli.response import convolution, signals
from shrinkcli.response.convolution import Convolution, Lags, cross_correlation
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Signal, Spool, padded_slice
from shrinkcli.response.sparse import better_lasso, moments_of
from shrinkcli.response.toeplitz import ToeplitzInverse, explained_by_order, toeplitz_times
from shrinkcli.response.weighting import reweighted

LAGS = Lags(-3, 77)
quick = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def delay_line(read, lags, start, stop):
    return np.column_stack([read(start - lag, stop - lag) for lag in range(*lags)])


@quick
@given(st.integers(-50, 50), st.integers(1, 300), st.integers(-20, 500), st.integers(1, 4000))
def test_convolution_is_the_product_with_the_delay_line(first, taps, start, rows):
    rng = np.random.default_rng(rows)
    x, y, weights, lags = (
        Signal(rng.random(3000)),
        Signal(rng.random(3000)),
        rng.random(taps),
        Lags(first, first + taps),
    )
    X = delay_line(x.read, lags, start, start + rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(convolution, "CHUNK", 1500)
        echo = np.concatenate([block for _, block in Convolution(x.read, lags, start, start + rows).times(weights)])
        correlation = cross_correlation(x.read, y.read, lags, start, start + rows)
    np.testing.assert_allclose(echo, X @ weights, atol=1e-9)
    np.testing.assert_allclose(correlation, X.T @ y.read(start, start + rows), atol=1e-9)


@quick
@given(st.integers(-30, 130), st.integers(0, 150))
def test_a_spool_on_disk_slices_like_an_array(start, length):
    samples = np.arange(100.0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(signals, "_MOST_BYTES_IN_MEMORY", 64)
        spool = Spool(np.array_split(samples, 7))
    padded = np.r_[[-1] * 30, samples, [-2] * 200]
    assert np.array_equal(padded_slice(spool, start, start + length, -1, -2), padded[start + 30 :][:length])


@pytest.mark.parametrize("count", [1, 2, 37])
def test_toeplitz_algebra(count):
    column, rhs = 0.9 ** np.arange(count) * np.cos(np.arange(count)), np.random.default_rng(0).standard_normal(count)
    T = linalg.toeplitz(column)
    assert toeplitz_times(column, rhs) == pytest.approx(T @ rhs)
    assert ToeplitzInverse(column).times(rhs) == pytest.approx(linalg.solve(T, rhs))
    explained = [rhs[:k] @ linalg.solve(T[:k, :k], rhs[:k]) for k in range(1, count + 1)]
    assert np.cumsum(explained_by_order(column, rhs)) == pytest.approx(explained)


@pytest.fixture(scope="module")
def weighting():
    rng = np.random.default_rng(0)
    x, response = made.coloured(rng, 6000), made.sparse_path(rng, 70, 4)
    d = made.with_talk(made.with_noise(rng, made.echo_of(x, response), 20), made.white(rng, 900), 2000)
    d[::700] += 50
    pair = Pair(Signal(x), Signal(d))
    return reweighted(pair, Model(0, response * pair.x.level / pair.d.level))


def dense(weighting):
    rows = weighting.pair.usable_rows(LAGS)
    return delay_line(weighting.pair.x.read, LAGS, *rows), weighting.pair.d.read(*rows), weighting.read(*rows)


def test_talk_and_clicks_are_weighted_down_and_nothing_else(weighting):
    weights = weighting.read(0, 6000)
    assert weights[2100:2800].max() < 0.05 and weights[::700].max() < 1e-3
    assert np.mean(weights[3200:] == 1) > 0.99


def test_conjugate_gradients_reach_the_weighted_least_squares_solution(weighting):
    problem = Problem(weighting, LAGS, Model(0, np.ones(3)))
    X, d, weights = dense(weighting)
    X = np.c_[X, np.ones(len(X))]
    ridge = linalg.block_diag(linalg.toeplitz(np.pad(problem.ridge, (0, LAGS.taps - len(problem.ridge)))), 0)
    exact = linalg.solve((X.T * weights) @ X + ridge, X.T @ (weights * d))
    model = problem.solve(1e-14)
    assert np.r_[model.weights, model.intercept] == pytest.approx(exact, abs=1e-8)


def test_the_gram_matrix_from_its_first_row(weighting, monkeypatch):
    monkeypatch.setattr(convolution, "CHUNK", 1500)
    for part in weighting.split(LAGS.taps):
        X, d, weights = dense(part)
        moments = moments_of(part, LAGS)
        np.testing.assert_allclose(moments.gram, (X.T * weights) @ X, atol=1e-8)
        np.testing.assert_allclose(moments.rhs, X.T @ (weights * d), atol=1e-8)


def test_the_lasso_meets_its_optimality_conditions(weighting):
    rival = Problem(weighting.split(LAGS.taps)[0], LAGS, Model(0, np.ones(3))).solve()
    model = better_lasso(weighting, rival).on_all
    X, d, weights = dense(weighting)
    residual = weights * (d - model.intercept - X @ model.weights)
    gradient, active = X.T @ residual, model.weights != 0
    assert 4 <= active.sum() < 40 and residual.sum() == pytest.approx(0, abs=1e-8)
    assert gradient[active] == pytest.approx(np.abs(gradient).max() * np.sign(model.weights[active]), rel=1e-6)
