"""The numerics, against dense linear algebra and the optimality conditions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, signal

from benchmarks import recordings as made
from shrinkcli.common.spool import Spool
from shrinkcli.response import convolution, least_squares
from shrinkcli.response.convolution import Convolution, Lags, cross_correlation
from shrinkcli.response.drift import resampled
from shrinkcli.response.fit import Fit
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.model import Model, Noise
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Signal, padded_slice
from shrinkcli.response.sparse import normal_equations, with_lasso
from shrinkcli.response.toeplitz import ToeplitzInverse, levinson, toeplitz_times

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
        patch.setattr("shrinkcli.common.spool._MOST_BYTES_IN_MEMORY", 64)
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
    assert np.cumsum(levinson(column, rhs)[1]) == pytest.approx(explained)
    sums = [np.trace(linalg.inv(T), lag) for lag in range(count)]
    assert ToeplitzInverse(column).diagonal_sums() == pytest.approx(sums)


def test_resampling_gives_the_values_between_the_samples():
    rng = np.random.default_rng(0)
    pair, t = Pair(Signal(x := rng.standard_normal(5000)), Signal(x + rng.standard_normal(5000))), np.arange(5000)
    pivot = -1e-3 * pair.matched_row
    found = resampled(Signal(np.sin(2.5 * t)), pair, 1e-3).samples[100:4900]
    assert found == pytest.approx(np.sin(2.5 * ((t + pivot) / 1.001 - pivot))[100:4900], abs=1e-3)


@pytest.fixture(scope="module")
def noise():
    rng = np.random.default_rng(0)
    x, response = made.coloured(rng, 6000), made.sparse_path(rng, 70, 4)
    rumble = signal.lfilter([0.03], [1, -0.9], made.white(rng, 6000) * np.repeat([1, 10, 1], [2000, 900, 3100]))
    d = made.echo_of(x, response) + rumble
    d[300::700] += 20
    pair = Pair(Signal(x), Signal(d))
    return Noise(pair, Model(0, response * pair.x.level / pair.d.level), Noise(pair))


@pytest.fixture(scope="module")
def problem(noise):
    return Problem(noise, LAGS, Model(0, np.ones(3)))


def dense(problem):
    noise, (start, stop) = problem.noise, problem.rows
    x, d = noise.pair.x.read(-200, 6200), noise.pair.d.read(0, 6000) - noise.clicks(0, 6000)
    x, d = (signal.lfilter(noise.whitener, 1, one) for one in (x, d))
    return delay_line(lambda a, b: x[a + 200 : b + 200], LAGS, start, stop), d[start:stop], noise.weights(start, stop)


def test_the_noises_colour_loudness_and_clicks_are_found(noise):
    weights = noise.weights(0, 6000)
    assert noise.whitener == pytest.approx([1, -0.9], abs=0.03)
    assert weights[2200:2700].max() < 0.05 and np.mean(weights[3200:] == 1) > 0.99
    assert np.flatnonzero(noise.clicks(3200, 6000)).tolist() == [600, 1300, 2000, 2700]


def test_conjugate_gradients_reach_the_generalised_least_squares_solution(problem, monkeypatch):
    monkeypatch.setattr(least_squares, "_FINE", (1e-14, 1000))
    X, d, weights = dense(problem)
    X = np.c_[X, np.ones(len(X))]
    exact = linalg.solve((X.T * weights) @ X + np.diag([problem.ridge] * LAGS.taps + [0]), X.T @ (weights * d))
    assert problem.solve().weights == pytest.approx(exact[:-1], abs=1e-8)


def test_the_gram_matrix_from_its_first_row(problem, monkeypatch):
    monkeypatch.setattr(convolution, "CHUNK", 1500)
    (X, d, weights), (gram, rhs) = dense(problem), normal_equations(problem)
    X -= np.average(X, axis=0, weights=weights)
    np.testing.assert_allclose(gram, (X.T * weights) @ X, atol=1e-8)
    np.testing.assert_allclose(rhs, X.T @ (weights * d), atol=1e-8)


def test_the_lasso_meets_its_optimality_conditions(problem):
    fit = Fit(None, problem.solve(), problem.noise, problem.covariance, problem.freedom, {"imprecise": 1}, problem)
    model = with_lasso(fit).model
    X, d, weights = dense(problem)
    residual = d - X @ model.weights
    gradient, active = X.T @ (weights * (residual - np.average(residual, weights=weights))), model.weights != 0
    assert 4 <= active.sum() < 40
    assert gradient[active] == pytest.approx(np.abs(gradient).max() * np.sign(model.weights[active]), rel=1e-6)
