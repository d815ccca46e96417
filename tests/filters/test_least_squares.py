"""RLS and the filters that follow from it in closed form, against their definitions."""

import numpy as np
import padasip
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import brentq

from shrinkcli.filters import L1RLS, RLS, Constrained, OracleRLS, Ridge, Subset
from tests.filters.oracles import normal_equations
from tests.filters.signals import autoregressive, delay_line, echo_path, respond, speech


def problem(taps=9, samples=150, pole=0.9, dtype=float):
    rng = np.random.default_rng(taps)
    x, plant = autoregressive(rng, samples, pole), rng.standard_normal(taps)
    if dtype is complex:
        x, plant = x + 1j * autoregressive(rng, samples, pole), plant + 1j * rng.standard_normal(taps)
    return delay_line(x, taps), respond(rng, x, plant)


def history(adaptive_filter, X, d):
    return adaptive_filter.run(X, d, keep_weights=True).weights


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("forgetting", [1, 0.95])
@pytest.mark.parametrize("taps", [1, 4, 9, 34, 101])
def test_rls_solves_the_normal_equations(taps, forgetting, dtype):
    X, d = problem(taps, dtype=dtype)
    expected = [np.linalg.solve(R, p) for R, p in normal_equations(X, d, 0.1, forgetting)]
    assert_allclose(history(RLS(delta=0.1, forgetting=forgetting), X, d), expected, atol=1e-9)


@pytest.mark.parametrize("forgetting", [1, 0.99])
def test_rls_agrees_with_padasip(forgetting):
    X, d = problem(16, 500, pole=0.5)
    _, error, _ = padasip.filters.FilterRLS(16, mu=forgetting, eps=1e-2, w="zeros").run(d, X)
    assert_allclose(RLS(delta=1e-2, forgetting=forgetting).run(X, d).error, error, rtol=0, atol=1e-9)


def test_tap_order_and_conjugation():
    x = np.random.default_rng(0).standard_normal(1000)
    rls = RLS(taps=3)
    rls.run(x, np.convolve(x, [1, 0.5, 0.25])[:1000])
    assert_allclose(rls.weights, [1, 0.5, 0.25], atol=1e-4)
    rls = RLS(taps=1)
    rls.run(x, 1j * x)
    assert_allclose(rls.weights, [1j], atol=1e-4)


@pytest.mark.parametrize("samples", [6000, 10_000_000])
def test_round_off_does_not_grow(samples):
    rng = np.random.default_rng(1)
    rls, block = RLS(taps=8, forgetting=0.98), min(samples, 500_000)
    x = rng.standard_normal(block)
    d = respond(rng, x, rng.standard_normal(8))
    for _ in range(samples // block):
        rls.run(x, d)
    root_weights = 0.98 ** (np.arange(3000)[::-1] / 2)
    recent = delay_line(x[-3007:], 8)[7:] * root_weights[:, None]
    assert_allclose(rls.weights, np.linalg.lstsq(recent, d[-3000:] * root_weights)[0], atol=1e-12)


@pytest.mark.parametrize("forgetting", [1, 0.9999])
def test_rls_finds_an_echo_path_from_speech(forgetting):
    x = speech()
    if x is None:
        pytest.skip("espeak-ng is not installed")
    rng, plant = np.random.default_rng(0), echo_path()
    rls = RLS(taps=64, forgetting=forgetting)
    rls.run(x, respond(rng, x, plant, 0.01 * respond(rng, x, plant, 0).std()))
    assert np.sum((rls.weights - plant) ** 2) < 10**-2.5 * np.sum(plant**2)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("zeros", [0, 4, 9])
def test_subset_zeroes_the_smallest_rls_weights(zeros, dtype):
    X, d = problem(dtype=dtype)
    expected = history(RLS(), X, d)
    np.put_along_axis(expected, np.argsort(np.abs(expected))[:, :zeros], 0, axis=1)
    assert_allclose(history(Subset(zeros=zeros), X, d), expected, rtol=1e-10)


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("count", [1, 3, 9])
def test_constrained_solves_the_lagrange_system(count, dtype):
    X, d = problem(dtype=dtype)
    C, f = problem(count, 9, pole=0, dtype=dtype)
    C = C + 3 * np.eye(9, count)
    weights = history(Constrained(constraints=C, response=f[:count], delta=1e-2, forgetting=0.98), X, d)
    for (R, p), w in zip(normal_equations(X, d, forgetting=0.98), weights, strict=True):
        system = np.block([[R, C.conj()], [C.T, np.zeros((count, count))]])
        assert_allclose(w, np.linalg.solve(system, np.r_[p, f[:count]])[:9], atol=1e-8)


def test_complex_constraints_make_a_real_stream_complex():
    constrained = Constrained(constraints=[[1j], [0]], response=[2])
    constrained.run(np.eye(2), [0, 1.01])
    assert_allclose(constrained.weights, [-2j, 1])


def ridge_solution(R, p, bound):
    values, vectors = np.linalg.eigh(R)
    rotated = vectors.conj().T @ p

    def excess(shift):
        return np.sum(np.abs(rotated / (values + shift)) ** 2) - bound

    shift = brentq(excess, 0, 1e9, xtol=1e-15, rtol=1e-14) if excess(0) > 0 else 0
    return vectors @ (rotated / (values + shift))


@pytest.mark.parametrize("setting", [{"fraction": 0.5}, {"fraction": 0.999}, {"bound": 0.01}, {"bound": 6}], ids=str)
@pytest.mark.parametrize(
    ("pole", "forgetting", "dtype"), [(0, 1, float), (0.99, 1, float), (0.9, 0.9, float), (0.9, 0.95, complex)]
)
def test_ridge_solves_the_secular_equation(pole, forgetting, dtype, setting):
    X, d = problem(pole=pole, dtype=dtype)
    weights = history(Ridge(delta=1e-2, forgetting=forgetting, **setting), X, d)
    for (R, p), w in zip(normal_equations(X, d, forgetting=forgetting), weights, strict=True):
        bound = setting.get("bound") or setting["fraction"] * np.linalg.norm(np.linalg.solve(R, p)) ** 2
        assert_allclose(w, ridge_solution(R, p, bound), atol=1e-8)


@pytest.mark.parametrize("dtype", [float, complex])
def test_l1_rls_follows_its_recursion(dtype):
    X, d = problem(dtype=dtype)
    w, expected = np.zeros(9), []
    for x, desired, (R, _) in zip(X, d, normal_equations(X, d, forgetting=0.95), strict=True):
        pull = 0.3 * (1 - 0.95) * np.linalg.solve(R, np.sign(w))
        if np.vdot(np.sign(w), pull).real > np.abs(w).sum():
            pull *= np.abs(w).sum() / (np.vdot(np.sign(w), pull).real)
        w = w + np.linalg.solve(R, x.conj() * (desired - x @ w)) - pull
        expected.append(w)
    assert_allclose(history(L1RLS(delta=1e-2, forgetting=0.95, penalty=0.3), X, d), expected, atol=1e-9)


@pytest.mark.parametrize("dtype", [float, complex])
def test_the_oracle_is_rls_on_the_support_and_restarts_when_that_changes(dtype):
    X, d = problem(dtype=dtype)
    oracle = OracleRLS()
    for support in [0, 2, 3, 7, 8], [1, 2], []:
        plant = np.isin(np.arange(9), support)
        oracle.reveal(plant)
        first = history(oracle, X[:50], d[:50])
        oracle.reveal(2 * plant)
        weights = np.vstack([first, history(oracle, X[50:], d[50:])])
        assert_array_equal(weights[:, ~plant], 0)
        if support:
            assert_allclose(weights[:, support], history(RLS(), X[:, support], d), atol=1e-12)
