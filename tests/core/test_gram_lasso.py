"""The lasso solver on a Gram matrix, through the calls that other kernels make."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shrinkcli.core.arrays import square_zeros
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.lasso import new_state, restart
from shrinkcli.core.lasso import solve as solve_in_kernel


@kernel
def _solve(state, gram, rhs, size, penalty, bound, afresh):
    if afresh:
        restart(state, gram, size)
    return solve_in_kernel(state, gram, rhs, size, penalty, bound)


def solve(state, gram, rhs, penalty=0.0, bound=np.inf, size=None, afresh=False):
    size = size or len(rhs)
    assert _solve(state, gram, rhs, size, float(penalty), float(bound), afresh)
    return state.coef[:size].copy()


def fit(X, y, **options):
    X, y = np.array(X, float), np.array(y, float)
    return solve(new_state(X.shape[1]), X.T @ X, X.T @ y, **options)


def repeated(rng, n, p):
    return rng.standard_normal((n, p))[:, rng.integers(p, size=p)]


DESIGNS = {
    "gaussian": lambda rng, n, p: rng.standard_normal((n, p)),
    "whole numbers": lambda rng, n, p: rng.integers(-1, 2, (n, p)).astype(float),
    "repeated": repeated,
    "nearly equal": lambda rng, n, p: (
        rng.standard_normal((n, 1)) + 0.1 ** rng.integers(1, 9) * rng.standard_normal((n, p))
    ),
    "rank 3": lambda rng, n, p: rng.standard_normal((n, 3)) @ rng.standard_normal((3, p)),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_a_warm_state_stays_optimal_through_any_change(design):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        n, p = rng.integers(1, 40), rng.integers(1, 60)
        X = DESIGNS[design](rng, n, p)
        gram, state, weights = X.T @ X, new_state(p), rng.choice([0, 1, 1, 1, 1, 1, 2.5], p)
        state.weights[:p] = weights
        for turn in range(12):
            if turn % 4 == 0:
                rhs = X.T @ rng.integers(-3, 4, n)
            if turn == 6:
                state.coef[:p] = rng.standard_normal(p)
            top = np.abs(rhs).max()
            penalty, bound = (
                (top * rng.choice([0, 1e-4, 0.01, 0.3, 1]), np.inf) if rng.random() < 0.6 else (0, rng.random())
            )
            w = solve(state, gram, rhs, penalty, bound, afresh=turn == 6)
            gradient, limits = rhs - gram @ w, state.multiplier[0] * weights
            misfit = np.where(w != 0, np.abs(gradient - limits * np.sign(w)), np.abs(gradient) - limits)
            assert misfit.max() <= 1e-9 * (top + (np.abs(gram) @ np.abs(w)).max()), (seed, turn)
            if state.multiplier[0] > penalty + 1e-6 * top:
                assert weights @ np.abs(w) == pytest.approx(bound, rel=1e-7), (seed, turn)
            assert weights @ np.abs(w) <= bound * (1 + 1e-7) + 1e-15 * np.abs(w).max(), (seed, turn)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_objective_is_no_worse_than_cvxpys(design):
    rng = np.random.default_rng(0)
    X, y, w = DESIGNS[design](rng, 15, 25), rng.standard_normal(15), cp.Variable(25)
    objective = cp.sum_squares(X @ w - y) / 2 + 0.2 * cp.norm1(w)
    best = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    w.value = fit(X, y, penalty=0.2)
    assert objective.value <= best * (1 + 1e-9)


def test_ties():
    assert_allclose(fit(np.eye(2), [1, 1], penalty=0.5), [0.5, 0.5])


def test_repeated_columns_share_one_coefficient():
    w = fit([[1, 1], [-1, -1]], [2, -2], penalty=1)
    assert w.min() >= 0
    assert w.sum() == pytest.approx(1.5)


def test_a_coefficient_that_reaches_zero_at_the_penalty_is_exactly_zero():
    state, gram, rhs = new_state(2), np.diag([0.3, 0.7]), np.array([1, 0.1 + 0.2])
    assert solve(state, gram, rhs, 0.1).all()
    assert solve(state, gram, rhs, 0.3)[1] == 0


def test_a_zero_bound_leaves_only_the_unpenalised():
    state, gram, rhs = new_state(3), np.eye(3) + 1, np.array([3.0, -2, 4])
    state.weights[0] = 0
    solve(state, gram, rhs, bound=1)
    assert_allclose(solve(state, gram, rhs, bound=0), [1.5, 0, 0])


def test_units_change_nothing():
    rng = np.random.default_rng(1)
    X, y, units = rng.standard_normal((20, 30)), rng.standard_normal(20), 10.0 ** rng.integers(-12, 13, 30)
    expected, scaled = fit(X, y, penalty=0.05), X * units
    for y_unit in 1e-12, 1e12:
        state = new_state(30)
        state.weights[:30] = units
        w = solve(state, scaled.T @ scaled, scaled.T @ y * y_unit, 0.05 * y_unit)
        assert_allclose(w * units / y_unit, expected, rtol=1e-8)


def test_a_working_set_grows_inside_a_buffer():
    rng = np.random.default_rng(2)
    X, y = rng.standard_normal((30, 14)), rng.standard_normal(30)
    state, gram, rhs = new_state(17), np.full((17, 17), np.nan), np.full(17, np.nan)
    for size in 1, 3, 4, 9, 14:
        columns = X[:, :size]
        gram[:size, :size], rhs[:size] = columns.T @ columns, columns.T @ y
        assert_allclose(solve(state, gram, rhs, 1, size=size), fit(columns, y, penalty=1), rtol=1e-10)


@pytest.mark.parametrize("correlation", [0.0, 0.9])
def test_large_active_sets_are_optimal(correlation):
    rng, size = np.random.default_rng(3), 419
    X = rng.standard_normal((500, size)) + 3 * correlation * rng.standard_normal((500, 1))
    state, gram, rhs = new_state(size), square_zeros(size), X.T @ rng.standard_normal(500)
    gram[:size, :size] = X.T @ X
    for penalty in [*np.geomspace(10, 0.01, 12), 1.0]:
        coef = solve(state, gram, rhs, penalty)
        gradient = rhs - gram[:size, :size] @ coef
        assert_allclose(gradient[coef != 0], penalty * np.sign(coef[coef != 0]), atol=1e-8)
        assert np.abs(gradient).max() <= penalty + 1e-8
    assert np.count_nonzero(coef) > 300


def test_nan_is_reported_and_a_restart_recovers():
    state, gram = new_state(3), np.eye(3)
    solve(state, gram, np.ones(3), 0.5)
    assert not _solve(state, gram, np.array([1, np.nan, 1]), 3, 0.5, np.inf, False)
    state.coef[:] = 0
    assert_array_equal(solve(state, gram, np.array([1.0, 0, -2]), 0.5, afresh=True), [0.5, 0, -1.5])
