"""The lasso without RLS: screening on a delay line, its automatic rules, and complex signals."""

import pickle

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shrinkcli.filters import RLS, Lasso, RelaxedLasso
from tests.filters.oracles import lasso_violation, normal_equations
from tests.filters.signals import autoregressive, delay_line, echo_path, respond

TAPS = 100
PLANT = np.r_[np.zeros(30), echo_path(16), np.zeros(TAPS - 46)]
SETTINGS = [{}, {"penalty": 0.5}, {"bound": 0.9 * np.abs(PLANT).sum()}]


def eventful(plant=PLANT):
    """Coloured input with a silence, a faint stretch and a tone, and then a change of path."""
    rng = np.random.default_rng(0)
    levels = np.repeat([1, 0, 1, 1e-5, 1], [300, 250, 100, 150, 500])
    x = levels * autoregressive(rng, len(levels), 0.9)
    x[850:1000] = np.sin(0.3 * np.arange(150))
    return x, np.r_[respond(rng, x, plant)[:1100], respond(rng, x, np.roll(plant, 40))[1100:]]


def misalignment(weights, plant):
    return 10 * np.log10(np.sum(np.abs(weights - plant) ** 2) / np.sum(np.abs(plant) ** 2))


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
@pytest.mark.parametrize("forgetting", [1, 0.98])
def test_optimal_at_every_sample(forgetting, setting):
    x, d = eventful()
    weights = Lasso(taps=TAPS, delta=1e-2, forgetting=forgetting, **setting).run(x, d, True).weights
    for (R, p), w in zip(normal_equations(delay_line(x, TAPS), d, forgetting=forgetting), weights, strict=True):
        assert lasso_violation(R, p, w, setting.get("penalty")) < 1e-9
        if "bound" in setting and np.abs(p - R @ w).max() > 1e-9 * np.abs(p).max():
            assert np.abs(w).sum() == pytest.approx(setting["bound"], rel=1e-9)


@pytest.mark.parametrize("forgetting", [1, 0.999])
def test_still_optimal_after_a_million_samples(forgetting):
    rng, taps = np.random.default_rng(1), 40
    x = autoregressive(rng, 1_000_000, 0.9)
    d = respond(rng, x, np.r_[np.zeros(20), echo_path(7), np.zeros(13)])
    lasso = Lasso(taps=taps, delta=1e-2, forgetting=forgetting)
    lasso.run(x, d)
    R, p = 1e-2 * np.eye(taps), np.zeros(taps)
    for start in range(0, len(x), 50_000):
        X = delay_line(x[max(start - taps, 0) : start + 50_000], taps)[-50_000:]
        weighted, kept = X.T * forgetting ** np.arange(50_000)[::-1], forgetting**50_000
        R, p = kept * R + weighted @ X, kept * p + weighted @ d[start : start + 50_000]
    assert lasso_violation(R, p, lasso.weights) < 1e-9


def test_the_refit_is_least_squares_on_the_lassos_taps():
    x, d = (values[:400] for values in eventful())
    lasso, relaxed = (cls(taps=TAPS, delta=1e-2).run(x, d, True).weights for cls in (Lasso, RelaxedLasso))
    for (R, p), w, kept in zip(normal_equations(delay_line(x, TAPS), d), relaxed, lasso != 0, strict=True):
        assert_allclose(w[kept], np.linalg.solve(R[np.ix_(kept, kept)], p[kept]), atol=1e-8)
        assert not w[~kept].any()


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_blocks_pickling_and_a_matrix_of_the_same_inputs_change_no_digit(setting):
    x, d = eventful()
    X, parts = delay_line(x, TAPS), []
    lasso = Lasso(taps=TAPS, forgetting=0.99, **setting)
    whole = pickle.loads(pickle.dumps(lasso)).run(x, d, True).weights
    for start in range(0, len(x), 37):
        parts.append(lasso.run((X if start % 2 else x)[start : start + 37], d[start : start + 37], True).weights)
        lasso = pickle.loads(pickle.dumps(lasso))
    assert_array_equal(np.concatenate(parts), whole)


def test_the_order_of_the_columns_changes_nothing():
    """So the automatic rules are the same for a delay line and for any other matrix."""
    x, d = eventful()
    order = np.random.default_rng(2).permutation(TAPS)
    shuffled = Lasso(forgetting=0.99).run(delay_line(x, TAPS)[:, order], d, True).weights
    assert_allclose(shuffled, Lasso(taps=TAPS, forgetting=0.99).run(x, d, True).weights[:, order], atol=1e-8)


def test_a_delay_line_may_turn_into_other_inputs():
    x, d = (values[:300] for values in eventful())
    X = delay_line(x, TAPS)
    X[200:] = np.random.default_rng(3).standard_normal((100, TAPS))
    weights = Lasso(delta=1e-2, penalty=0.5).run(X, d, True).weights
    for (R, p), w in zip(normal_equations(X, d), weights, strict=True):
        assert lasso_violation(R, p, w, 0.5) < 1e-10


@pytest.mark.parametrize("level", [1e-6, 1e7])
def test_the_level_changes_no_weight(level):
    x, d = eventful()
    scaled, plain = (Lasso(taps=TAPS, forgetting=0.99).run(a * x, a * d, True).weights for a in (level, 1))
    assert_allclose(scaled, plain, atol=1e-8)


@pytest.mark.parametrize("forgetting", [1, 0.98])
@pytest.mark.parametrize("faint", [1e-5, 1e-20, 1e-40])
def test_a_bound_survives_leaps_in_level_and_a_long_tone(faint, forgetting):
    rng = np.random.default_rng(4)
    x = rng.standard_normal(4000) * np.repeat([faint, 1], [200, 3800])
    x[700:3000] = np.sin(0.3 * np.arange(2300))
    lasso = Lasso(taps=TAPS, forgetting=forgetting, bound=1.2 * np.abs(PLANT).sum())
    lasso.run(x, respond(rng, x, PLANT, 0.001))
    assert misalignment(lasso.weights, PLANT) < -40


@pytest.mark.parametrize("decibels", [40, 80])
def test_one_loud_click_does_not_shrink_the_weights(decibels):
    rng = np.random.default_rng(5)
    x = rng.standard_normal(2000)
    x[1000] = 10 ** (decibels / 20)
    lasso = Lasso(taps=TAPS)
    lasso.run(x, respond(rng, x, PLANT))
    assert misalignment(lasso.weights, PLANT) < 5 - decibels


def test_the_taps_that_the_penalty_hides_do_not_pass_for_noise():
    """The plain scaled lasso stays at about −2 dB here."""
    rng = np.random.default_rng(6)
    x, plant = rng.standard_normal(2000), rng.standard_normal(TAPS) / TAPS**0.5
    lasso = Lasso(taps=TAPS, forgetting=0.99)
    lasso.run(x, respond(rng, x, plant))
    assert misalignment(lasso.weights, plant) < -22


def test_a_long_sparse_filter_holds_one_square_array():
    rng = np.random.default_rng(7)
    x, lasso = rng.standard_normal(2000), Lasso(taps=1024)
    lasso.run(x, respond(rng, x, PLANT))
    assert len(pickle.dumps(lasso)) < 1.2 * lasso.state_bytes(1024) < 0.5 * Lasso(fraction=0.9).state_bytes(1024)


def complex_problem(pole, samples):
    rng, plant = np.random.default_rng(8), np.zeros(16, complex)
    plant[[1, 2, 9]] = 1j, -0.5, 0.2 + 0.2j
    x = (autoregressive(rng, samples, pole) + 1j * autoregressive(rng, samples, pole)) / 2**0.5
    return delay_line(x, 16), respond(rng, x, plant, 0.1) + 0.1j * rng.standard_normal(samples), plant


@pytest.mark.parametrize("forgetting", [1, 0.95])
@pytest.mark.parametrize("pole", [0, 0.99])
@pytest.mark.parametrize("penalty", [1e-3, 0.5, None])
def test_complex_weights_are_optimal_at_every_sample(penalty, pole, forgetting):
    X, d, _ = complex_problem(pole, 200)
    settings = {"delta": 1e-2, "forgetting": forgetting, "penalty": penalty}
    lasso, relaxed = (cls(**settings).run(X, d, True).weights for cls in (Lasso, RelaxedLasso))
    for (R, p), w, refit in zip(normal_equations(X, d, forgetting=forgetting), lasso, relaxed, strict=True):
        assert lasso_violation(R, p, w, penalty) < 1e-9
        assert_array_equal(refit == 0, w == 0)
        assert_allclose((R @ refit)[w != 0], p[w != 0], atol=1e-8)


@pytest.mark.parametrize("samples", [10, 200])
def test_complex_weights_agree_with_cvxpy(samples):
    X, d, _ = complex_problem(0.9, samples)
    lasso, w = Lasso(penalty=0.5, delta=1e-2), cp.Variable(16, complex=True)
    lasso.run(X, d)
    cost = (cp.sum_squares(X @ w - d) + 1e-2 * cp.sum_squares(w)) / 2 + 0.5 * cp.norm1(w)
    cp.Problem(cp.Minimize(cost)).solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10)
    assert_allclose(lasso.weights, w.value, atol=1e-4)


def test_the_automatic_penalty_is_the_one_for_complex_noise():
    X, d, plant = complex_problem(0, 4000)
    lasso, rls = Lasso(), RLS()
    for each in lasso, rls:
        each.run(X, d)
    level = np.abs(X.conj().T @ (d - X @ lasso.weights)).max()
    assert level == pytest.approx(np.sqrt(0.02 * np.log(16) * 4000), rel=0.05)
    assert np.count_nonzero(lasso.weights) <= 5
    assert misalignment(lasso.weights, plant) < misalignment(rls.weights, plant)
