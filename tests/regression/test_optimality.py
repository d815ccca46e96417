"""The fits against independent solvers, and against values worked out by hand."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.preprocessing import scale

from shrinkcli import regression
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression import (
    ExponentialSquaredLasso,
    HuberLasso,
    L2DistanceLasso,
    LADLasso,
    Lasso,
    MTELasso,
    SparseLTS,
)
from tests.regression.tables import REFERENCE, awkward, boston, seeded, simulated

M = 1.345
RAW = {"standardize": False, "fit_intercept": False}


def huber_loss(residual, s):
    size = np.abs(residual)
    return s + np.where(size < M * s, size**2 / (s or 1), 2 * M * size - M * M * s).mean()


def joint_huber_in_cvxpy(residual):
    """The least over s of s + mean(v²)/s is 2·rms(v), where v is the part of r that counts as noise."""
    noise = cp.Variable(residual.size)
    return 2 * cp.norm2(noise) / np.sqrt(residual.size) + 2 * M * cp.mean(cp.abs(residual - noise))


# Each convex estimator, its loss in cvxpy, and its loss at a fit.
CONVEX = {
    "lasso": (Lasso(), lambda r: cp.sum_squares(r) / (2 * r.size), lambda r, _: np.mean(r**2) / 2),
    "lad": (LADLasso(), lambda r: cp.mean(cp.abs(r)), lambda r, _: np.abs(r).mean()),
    "huber": (HuberLasso(), joint_huber_in_cvxpy, lambda r, model: huber_loss(r, model.scale_)),
    "fixed huber": (
        HuberLasso(scale=0.2),
        lambda r: 0.2 + 0.2 * cp.mean(cp.huber(r / 0.2, M)),
        lambda r, _: huber_loss(r, 0.2),
    ),
}


def assert_optimal(name, X, y, alpha, intercept=True):
    model, oracle_loss, loss = CONVEX[name]
    model.set_params(alpha=alpha, standardize=False, fit_intercept=intercept).fit(X, y)
    coef, offset = cp.Variable(X.shape[1]), cp.Variable() if intercept else 0
    oracle = cp.Problem(cp.Minimize(oracle_loss(y - X @ coef - offset) + alpha * cp.norm1(coef)))
    oracle.solve("CLARABEL", tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
    reached = loss(y - model.predict(X), model) + alpha * np.abs(model.coef_).sum()
    assert reached == pytest.approx(oracle.value, rel=1e-7, abs=1e-7)
    assert model.objective_ == pytest.approx(reached, rel=1e-8, abs=1e-9)
    return model


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("name", CONVEX)
@seeded
@given(seed=st.integers(0, 10**6), alpha=st.sampled_from([0, 0.003, 0.05, 0.3]), intercept=st.booleans())
def test_awkward_problems_match_cvxpy(name, seed, alpha, intercept):
    assert_optimal(name, *awkward(seed), alpha, intercept)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("name", CONVEX)
@pytest.mark.parametrize(("shape", "alpha"), [((40, 150), 0.02), ((40, 150), 0.3), ((700, 30), 0.01)])
def test_larger_problems_match_cvxpy(name, shape, alpha):
    assert_optimal(name, *simulated(*shape)[:2], alpha)


def test_hubers_scale_collapses_to_lad_on_wide_data():
    X, y, _ = simulated(40, 150)
    huber = HuberLasso(0.05).fit(X, y)
    assert huber.scale_ == 0
    assert_allclose(huber.coef_, LADLasso(0.05 / (2 * M)).fit(X, y).coef_, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_huber_with_one_row_of_extreme_leverage(seed):
    y = np.eye(12)[1]
    X = y[:, None] + 1e-6 * np.random.default_rng(seed).normal(size=(12, 1))
    assert HuberLasso().fit(X, y).coef_ == pytest.approx([1], abs=1e-4)


def test_a_tiny_fixed_scale_is_nearly_lad():
    X, y, _ = simulated(60, 16)
    lad = LADLasso(0.05 / (2 * M)).fit(X, y)
    assert_allclose(HuberLasso(0.05, scale=1e-7).fit(X, y).coef_, lad.coef_, atol=1e-5)


@pytest.mark.parametrize("fit", REFERENCE["fits"], ids=lambda fit: f"{fit['estimator']} {fit['settings']}")
def test_boston_reference_fits(fit):
    X, y = boston()
    kind = getattr(regression, fit["estimator"])
    if kind is SparseLTS:
        objectives = [kind(**fit["settings"], random_state=k).fit(scale(X), y).objective_ for k in range(9)]
        assert np.median(objectives) == pytest.approx(fit["peer_median_objective"], rel=1e-3)
        return
    model = kind(**fit["settings"]).fit(X, y)
    assert model.objective_ == pytest.approx(fit["objective"], rel=1e-8)
    assert_allclose(model.coef_ * X.std(axis=0), fit["coef"], atol=1e-6)
    assert np.array_equal(model.coef_ == 0, np.equal(fit["coef"], 0))
    assert getattr(model, "scale_", None) == pytest.approx(fit.get("scale"))


def test_lasso_on_ties_and_repeated_columns():
    assert_allclose(Lasso(0.25, **RAW).fit(np.eye(2), [1, 1]).coef_, [0.5, 0.5])
    assert_allclose(Lasso(0.5, **RAW).fit([[1, 1], [-1, -1]], [2, -2]).coef_, [1.5, 0])


def test_lad_with_an_optimum_that_is_not_unique():
    X, y = np.ones((4, 2)), np.arange(1.0, 5)
    fits = [LADLasso().fit(X, y).predict(X) for _ in range(2)]
    assert np.abs(y - fits[0]).sum() == 4
    assert np.array_equal(*fits)


def test_robust_scaling_penalises_per_mad_or_else_per_standard_deviation():
    X, y = boston()
    mad = 1.4826 * np.median(np.abs(X - np.median(X, axis=0)), axis=0)
    spread = np.where(mad > 0, mad, X.std(axis=0))
    expected = Lasso(0.3, standardize=False).fit(X / spread, y).coef_ / spread
    assert_allclose(Lasso(0.3, standardize="robust").fit(X, y).coef_, expected)


def tangent_loss(tangent, order):
    def loss(z):
        q = 1 - norm.pdf(z) / tangent
        return -np.where(q < 0, norm.logpdf(z), np.log(tangent) - sum(q**k / k for k in range(1, order + 1)))

    return loss


@pytest.mark.parametrize(
    ("model", "loss"),
    [
        (MTELasso(0.05), tangent_loss(0.1, 1)),
        (MTELasso(0.05, tangent=0.2, order=3), tangent_loss(0.2, 3)),
        (MTELasso(0.05, tangent=0.9, order=2), tangent_loss(0.9, 2)),
        (L2DistanceLasso(0.05), lambda z: -np.exp(-(z**2) / 2)),
        (ExponentialSquaredLasso(0.05, width=3), lambda z: -9 * np.exp(-(z**2) / 18)),
    ],
)
@pytest.mark.parametrize("shape", [(150, 16), (90, 120)])
def test_mte_is_stationary_for_its_stated_loss(model, loss, shape):
    X, y, _ = simulated(*shape)
    X = scale(X)
    z = (y - model.fit(X, y).predict(X)) / model.scale_
    score = model.scale_ * (loss(z + 1e-6) - loss(z - 1e-6)) / 2e-6
    pull, active = X.T @ score / len(y), model.coef_ != 0
    assert score.mean() == pytest.approx(0, abs=1e-6)
    assert active.any()
    assert_allclose(pull[active], 0.05 * np.sign(model.coef_[active]), atol=1e-6)
    assert np.all(np.abs(pull[~active]) <= 0.05 + 1e-6)


@pytest.mark.parametrize("model", [MTELasso(0.1, tangent=0), SparseLTS(0.1, keep=1, reweight=False, standardize=True)])
def test_no_trimming_is_the_lasso(model):
    assert_allclose(model.fit(*boston()).coef_, Lasso(0.1).fit(*boston()).coef_, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_sparse_lts_finds_the_best_of_all_subsets(seed):
    X, y, _ = simulated(11, 8, seed)
    X, best = X[:, :3], np.inf
    for dropped in zip(*np.triu_indices(11, 1), strict=True):
        lasso = Lasso(0.2, standardize=False).fit(np.delete(X, dropped, 0), np.delete(y, dropped))
        best = min(best, lasso.objective_)
    assert SparseLTS(0.2, standardize=False).fit(X, y).objective_ == pytest.approx(best)


@pytest.mark.parametrize("shape", [(100, 16), (60, 200), (4000, 30)])
def test_sparse_lts_is_the_lasso_on_its_own_rows(shape):
    X, y, _ = simulated(*shape)
    raw, kept = SparseLTS(0.2, standardize=False, reweight=False).fit(X, y), int(0.75 * (len(y) + 1))
    distance = np.abs(y - raw.predict(X))
    final = SparseLTS(0.2, standardize=False).fit(X, y)
    for model, rows in [(raw, distance.argsort()[:kept]), (final, distance <= 2.24 * raw.scale_)]:
        assert_allclose(model.coef_, Lasso(0.2, standardize=False).fit(X[rows], y[rows]).coef_, atol=1e-8)


@pytest.mark.parametrize(
    ("model", "solver", "failure"),
    [
        (Lasso(0.1), "regression.lasso.solve_path", -1),
        (HuberLasso(0.1), "regression.newton.solve_path", -1),
        (MTELasso(0.1), "regression.newton.solve_path", -1),
        (SparseLTS(0.1), "regression.lts_search.search", False),
        (LADLasso(0.1), "core.lad.pivot", (1, 0, 1)),
    ],
)
def test_a_solver_that_fails_raises(monkeypatch, model, solver, failure):
    monkeypatch.setattr(f"shrinkcli.{solver}", lambda *_: failure)
    with pytest.raises(ConvergenceError):
        model.fit(*boston())
    assert not hasattr(model, "coef_")
