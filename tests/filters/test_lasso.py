"""The exact lasso, its relaxed form and Table I."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.filters import RLS, ConceptualLasso, Lasso, RelaxedLasso, Ridge
from tests.filters.oracles import lasso_violation, normal_equations, table_one
from tests.filters.signals import autoregressive, delay_line, echo_path, faulty_sensors, respond

INPUTS = {
    "white": lambda rng: rng.standard_normal((300, 30)),
    "AR(0.99)": lambda rng: delay_line(autoregressive(rng, 300, 0.99), 30),
    "rank 4": lambda rng: rng.standard_normal((300, 4)) @ rng.standard_normal((4, 30)),
    "repeated columns": lambda rng: np.tile(rng.standard_normal((300, 10)), 3),
    "tone": lambda rng: delay_line(np.sin(0.4 * np.arange(300)), 30),
    "signs": lambda rng: delay_line(rng.choice([-1.0, 1.0], 300), 30),
}


def problem(kind):
    rng = np.random.default_rng(0)
    X = INPUTS[kind](rng)
    return X, respond(rng, X, echo_path(30))


def history(adaptive_filter, X, d):
    return adaptive_filter.run(X, d, keep_weights=True).weights


@pytest.mark.parametrize("setting", [{"fraction": 0.8}, {"fraction": 1}, {"bound": 0.7}, {"penalty": 0.3}], ids=str)
@pytest.mark.parametrize("forgetting", [1, 0.993])  # too slow to pause within these samples
@pytest.mark.parametrize("kind", INPUTS)
def test_optimal_at_every_sample(kind, forgetting, setting):
    X, d = problem(kind)
    weights = history(Lasso(delta=1e-2, forgetting=forgetting, **setting), X, d)
    for (R, p), w in zip(normal_equations(X, d, forgetting=forgetting), weights, strict=True):
        assert lasso_violation(R, p, w, setting.get("penalty")) < 1e-10
        if "penalty" not in setting:
            free = np.abs(np.linalg.solve(R, p)).sum()
            bound = min(setting.get("bound") or setting["fraction"] * free, free)
            assert np.abs(w).sum() == pytest.approx(bound, rel=1e-8)


@pytest.mark.parametrize("kind", ["white", "AR(0.99)", "rank 4"])
@pytest.mark.parametrize("samples", [10, 300])
def test_agrees_with_cvxpy(kind, samples):
    X, d = (values[:samples] for values in problem(kind))
    lasso, w = Lasso(bound=0.5, delta=1e-2), cp.Variable(30)
    lasso.run(X, d)
    cost = cp.sum_squares(X @ w - d) + 1e-2 * cp.sum_squares(w)
    cp.Problem(cp.Minimize(cost), [cp.norm1(w) <= 0.5]).solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12)
    assert_allclose(lasso.weights, w.value, atol=1e-5)


@pytest.mark.parametrize("forgetting", [1, 0.999])
def test_still_optimal_after_two_million_coloured_samples(forgetting):
    rng = np.random.default_rng(1)
    x = autoregressive(rng, 2_000_000, 0.99)
    d = respond(rng, x, echo_path(10))
    lasso = Lasso(taps=10, delta=1e-2, fraction=0.8, forgetting=forgetting)
    lasso.run(x, d)
    X, ages = delay_line(x, 10), forgetting ** np.arange(len(x))[::-1]
    R, p = X.T * ages @ X + 1e-2 * forgetting ** len(x) * np.eye(10), X.T @ (ages * d)
    assert lasso_violation(R, p, lasso.weights) < 1e-10
    assert np.abs(lasso.weights).sum() == pytest.approx(0.8 * np.abs(np.linalg.solve(R, p)).sum(), rel=1e-8)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    table=arrays(float, st.tuples(st.integers(1, 12), st.integers(2, 8)), elements=st.integers(-2, 2)),
    fraction=st.sampled_from([0.05, 0.5, 0.9]),
)
def test_whole_numbers_and_ties(table, fraction):
    X, d = table[:, 1:], table[:, 0]
    exact, conceptual = (history(cls(fraction=fraction, delta=1e-2), X, d) for cls in (Lasso, ConceptualLasso))
    for (R, p), w, v in zip(normal_equations(X, d), exact, conceptual, strict=True):
        assert lasso_violation(R, p, w) < 1e-10
        assert np.abs(v).sum() <= fraction * np.abs(np.linalg.solve(R, p)).sum() + 1e-9
        assert w @ R @ w - 2 * p @ w <= v @ R @ v - 2 * p @ v + 1e-9


@pytest.mark.parametrize(
    ("X", "d", "bound", "exact", "conceptual"),
    [
        (
            [[-2, 2, 1], [2, 2, -2], [-2, 1, 1]],
            [-7, -2, -4],
            3.5,
            [0.863636, -2.272727, -0.363636],
            [0, -2.323529, -1.176471],
        ),
        ([[0, 1, 1], [-2, -1, -2], [1, -1, -1]], [-3, 8, 0], 4, [-1.8, 0, -2.2], [-2.166667, -1.833333, 0]),
    ],
)
def test_small_cases_where_table_one_is_not_the_lasso(X, d, bound, exact, conceptual):
    for cls, expected in (Lasso, exact), (ConceptualLasso, conceptual):
        weights = history(cls(bound=bound, delta=1e-10), X, d)[-1]
        assert_allclose(weights, expected, atol=1e-6)
    assert_array_equal(weights == 0, np.equal(conceptual, 0))


@pytest.mark.parametrize("kind", ["white", "AR(0.99)"])
def test_conceptual_lasso_is_table_one(kind):
    X, d = problem(kind)
    assert_allclose(history(ConceptualLasso(fraction=0.8, delta=1e-2), X, d), table_one(X, d, 0.8), atol=1e-8)


@pytest.mark.parametrize("forgetting", [1, 0.999])
def test_table_one_does_not_drift_while_it_keeps_its_constraints(forgetting):
    X, d = faulty_sensors(np.random.default_rng(1), 20_000)
    weights = history(ConceptualLasso(fraction=0.8, delta=1e-2, forgetting=forgetting), X, d)[::199]
    expected = table_one(X, d, 0.8, forgetting=forgetting, every=199)
    assert_allclose(weights, expected, atol=1e-9)
    assert_array_equal(weights == 0, np.abs(expected) < 1e-10)


@pytest.mark.parametrize("forgetting", [1, 0.97])
def test_table_one_counts_each_zero_that_round_off_leaves(forgetting):
    """Early in a run, and with faint sensors, the quick form of the loop leaves about 1e-11 where a zero belongs."""
    rng = np.random.default_rng(0)
    for _ in range(5):
        weights = history(ConceptualLasso(fraction=0.8, delta=1e-2, forgetting=forgetting), *faulty_sensors(rng, 300))
        sizes = np.abs(weights) / np.abs(weights).max(axis=1, keepdims=True)
        assert not ((sizes > 0) & (sizes < 1e-10)).any()


def test_table_one_ends_on_the_bound_when_its_constraints_run_out():
    """Four constraints fix w at (1, −1, 1, 1)/4, whose norm is still twice the bound."""
    X = [[-2, 2, -1, -2], [-1, 0, -1, 1], [-2, 1, -2, -2], [2, 2, -1, 2]]
    weights = history(ConceptualLasso(bound=0.5, delta=1e-9), X, [-8, 4, -6, -2])[-1]
    assert_allclose(weights, np.array([1, -1, 1, 1]) / 8)


@pytest.mark.parametrize("cls", [Lasso, ConceptualLasso])
def test_the_oracle_bound_follows_the_plant(cls):
    X, d = problem("white")
    oracle = cls(oracle_fraction=0.5)
    for scale in 1, 0, 0.3:
        oracle.reveal(scale * echo_path(30))
        norm = np.abs(history(oracle, X, d)[-1]).sum()
        assert norm == pytest.approx(0.5 * scale * np.abs(echo_path(30)).sum(), abs=1e-12)


@pytest.mark.parametrize("kind", ["white", "AR(0.99)", "rank 4"])
@pytest.mark.parametrize("setting", [{"fraction": 0.8, "forgetting": 0.993}, {}], ids=str)
def test_relaxed_is_least_squares_on_the_lassos_taps(kind, setting):
    X, d = problem(kind)
    lasso, relaxed = (history(cls(delta=1e-2, **setting), X, d) for cls in (Lasso, RelaxedLasso))
    assert_array_equal(relaxed == 0, lasso == 0)
    for (R, p), w in zip(normal_equations(X, d, forgetting=setting.get("forgetting", 1)), relaxed, strict=True):
        kept = w != 0
        assert_allclose(w[kept], np.linalg.solve(R[np.ix_(kept, kept)], p[kept]), atol=1e-8)


def sparse_problem(noise):
    rng = np.random.default_rng(2)
    X, plant = rng.standard_normal((4000, 64)), np.zeros(64)
    plant[[3, 20, 41]] = 1, -0.6, 0.4
    return X, respond(rng, X, plant, noise), plant


@pytest.mark.parametrize("forgetting", [1, 0.998])
@pytest.mark.parametrize("noise", [1e-3, 0.3])
def test_the_automatic_penalty_is_the_one_for_the_true_noise(noise, forgetting):
    X, d, plant = sparse_problem(noise)
    lasso, rls = Lasso(delta=1e-2, forgetting=forgetting), RLS(forgetting=forgetting)
    for each in lasso, rls:
        each.run(X, d)
    ages = forgetting ** np.arange(4000)[::-1]
    R, p = X.T * ages @ X + 1e-2 * forgetting**4000 * np.eye(64), X.T @ (ages * d)
    assert lasso_violation(R, p, lasso.weights) < 1e-10
    level = np.abs(p - R @ lasso.weights).max()
    assert level == pytest.approx(noise * np.sqrt(2 * np.log(64) * np.sum(ages**2)), rel=0.1)
    assert lasso.weights[plant != 0].all()
    assert np.count_nonzero(lasso.weights) <= 5
    assert np.linalg.norm(lasso.weights - plant) < np.linalg.norm(rls.weights - plant)


@pytest.mark.parametrize(("x_unit", "d_unit"), [(1, 1e-9), (1e6, 1), (1e-6, 1e6)])
def test_the_automatic_penalty_has_no_unit(x_unit, d_unit):
    X, d = problem("white")
    scaled = history(Lasso(penalty="auto"), x_unit * X, d_unit * d)
    assert_allclose(scaled * x_unit / d_unit, history(Lasso(), X, d), atol=1e-9)


def test_digital_silence_does_not_dilute_the_automatic_penalty():
    X, d = problem("white")
    padded = history(Lasso(), np.insert(X, [150] * 2000, 0, axis=0), np.insert(d, [150] * 2000, 0))
    assert_allclose(padded[-1], history(Lasso(), X, d)[-1], atol=1e-10)


def test_steady_state_on_the_faulty_sensors():
    """Figures from separate implementations, with the spread of 100 runs allowed for."""
    rng = np.random.default_rng(3)
    runs = [faulty_sensors(rng) for _ in range(100)]
    for cls, decibels in {Lasso: -7.8, ConceptualLasso: -7.8, RelaxedLasso: -21.8}.items():
        traces = [cls(fraction=0.8, delta=1e-2).run(X, d) for X, d in runs]
        assert 10 * np.log10(np.mean([t.error[800:] ** 2 for t in traces])) == pytest.approx(decibels, abs=0.8)
        assert np.mean([t.zeros[800:] for t in traces]) == pytest.approx(7.5, abs=0.5)


@pytest.mark.parametrize(
    ("pole", "exact", "conceptual", "relaxed"),
    [
        (0.9, (14.6, -25.03), (20.7, -24.86), (14.6, -29.35)),
        (0, (18.3, -23.57), (18.8, -23.57), (18.3, -27.95)),
    ],
)
def test_steady_state_on_the_echo_path(pole, exact, conceptual, relaxed):
    """Zeros and dB from separate implementations."""
    rng, plant = np.random.default_rng(4), echo_path()
    inputs = [autoregressive(rng, 1000, pole) for _ in range(60)]
    runs = [(x, respond(rng, x, plant)) for x in inputs]
    for cls, (zeros, decibels) in {Lasso: exact, ConceptualLasso: conceptual, RelaxedLasso: relaxed}.items():
        traces = [cls(taps=64, fraction=0.85, delta=1e-2).run(x, d) for x, d in runs]
        assert 10 * np.log10(np.mean([t.error[800:] ** 2 for t in traces])) == pytest.approx(decibels, abs=0.3)
        assert np.mean([t.zeros[800:] for t in traces]) == pytest.approx(zeros, abs=0.7)


@pytest.mark.parametrize("cls", [Lasso, Ridge])
def test_failure_is_never_silent(cls):
    X, d = problem("white")
    X[100] = 1e200
    exact = cls(fraction=0.8)
    exact.run(X[:40], d[:40])
    with pytest.raises(ConvergenceError, match="no exact solution at sample 101"):
        exact.run(X[40:], d[40:])
    assert_array_equal(history(exact, X[:40], d[:40]), history(cls(fraction=0.8), X[:40], d[:40]))
