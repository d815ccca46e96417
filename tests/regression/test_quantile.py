"""The quantile and composite quantile estimators, against cvxpy and by simulation."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import QuantileRegressor

from shrinkcli.regression import CompositeQuantileLasso, LADLasso, QuantileLasso
from tests.regression.tables import selected


def table(n, p, seed=0, effects=(3, 1.5, 0, 0, 2)):
    """AR(0.5) columns and normal errors."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, p))
    for j in range(1, p):
        X[:, j] = 0.5 * X[:, j - 1] + np.sqrt(0.75) * X[:, j]
    return X, X[:, : len(effects)] @ np.array(effects) + random.normal(size=n)


@pytest.mark.parametrize(
    ("model", "quantiles"),
    [
        (QuantileLasso(quantile=0.15), [0.15]),
        (CompositeQuantileLasso(quantiles=1), [0.5]),
        (CompositeQuantileLasso(quantiles=4), [0.2, 0.4, 0.6, 0.8]),
        (CompositeQuantileLasso(), np.arange(1, 10) / 10),
    ],
)
@pytest.mark.parametrize(("n", "p", "tied"), [(60, 8, False), (60, 8, True), (15, 40, False), (15, 40, True)])
def test_the_fit_attains_cvxpys_minimum(model, quantiles, n, p, tied):
    (X, y), random = table(n, p), np.random.default_rng(1)
    X, y = (X.round(), (y / 2).round()) if tied else (X, y)
    weights, factors = random.integers(4, size=n), np.append(0, random.uniform(0.5, 2, p - 1))
    model.set_params(alpha=0.05, penalty_factor=factors).fit(X, y, sample_weight=weights)

    coef, intercepts = cp.Variable(p), cp.Variable(len(quantiles))
    residuals = [y - X @ coef - intercepts[k] for k in range(len(quantiles))]
    losses = sum(cp.maximum(tau * r, (tau - 1) * r) for tau, r in zip(quantiles, residuals, strict=True))
    penalty = (factors * X.repeat(weights, axis=0).std(axis=0)) @ cp.abs(coef)
    objective = weights @ losses / (weights.sum() * len(quantiles)) + 0.05 * penalty
    assert model.objective_ == pytest.approx(cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL), 1e-6)
    coef.value = model.coef_
    intercepts.value = model.intercepts_ if isinstance(model, CompositeQuantileLasso) else [model.intercept_]
    assert objective.value == pytest.approx(model.objective_, 1e-10)
    assert model.intercept_ == pytest.approx(np.median(intercepts.value))
    assert np.all((model.coef_ == 0) | (np.abs(model.coef_) > 1e-7)), "a zero must be exact"


def test_alpha_means_what_it_does_in_scikit_learn_and_half_of_lads():
    X, y = table(81, 10)
    ours, theirs = QuantileLasso(0.04, quantile=0.8, standardize=False), QuantileRegressor(alpha=0.04, quantile=0.8)
    assert_allclose(ours.fit(X, y).predict(X), theirs.fit(X, y).predict(X), atol=1e-8)
    assert_allclose(QuantileLasso(0.04).fit(X, y).coef_, LADLasso(0.08).fit(X, y).coef_)


@pytest.mark.parametrize("relax", [False, True])
def test_tuning_finds_a_variable_that_moves_only_the_tails(relax):
    random = np.random.default_rng(0)
    X = random.uniform(0, 2, (1000, 8))
    y = X[:, 0] + (0.5 + X[:, 1]) * random.normal(size=1000)
    upper = QuantileLasso(quantile=0.9, relax=relax).fit(X, y)
    assert selected(upper) == {0, 1}
    assert np.mean(y <= upper.predict(X)) == pytest.approx(0.9, abs=0.005)
    assert selected(QuantileLasso(relax=relax).fit(X, y)) == {0}


@pytest.mark.parametrize("model", [QuantileLasso(quantile=0.3), CompositeQuantileLasso()])
def test_a_relaxed_fit_is_the_unpenalised_fit_of_its_variables(model):
    X, y = table(101, 12)
    y[:5] += 50
    relaxed = model.set_params(alpha="ebic", relax=True).fit(X, y).predict(X)
    used = X[:, model.coef_ != 0]
    assert_allclose(relaxed, model.set_params(alpha=0.0, relax=False).fit(used, y).predict(used), atol=1e-9)


@pytest.mark.parametrize("alpha", ["ebic", "cv"])
@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("share", [0.1, 0.15])
def test_outliers_that_hold_an_outer_intercept_do_not_hide_the_slopes(alpha, sign, share):
    X, y = table(200, 12)
    y[: int(200 * share)] = sign * 9.9e37
    model = CompositeQuantileLasso(alpha).fit(X, y)
    assert_allclose(model.coef_[[0, 1, 4]], [3, 1.5, 2], atol=0.9)
    assert abs(model.intercept_) < 0.6


@pytest.mark.parametrize("model", [QuantileLasso(), QuantileLasso(quantile=0.75), CompositeQuantileLasso()])
@pytest.mark.parametrize(("n", "p"), [(50, 20), (100, 1000)])
@pytest.mark.parametrize(("effects", "shift"), [((3, 1.5, 0, 0, 2), 0), ((3, 1.5, 0, 0, 2), -30), ((), 0)])
def test_default_tuning_selects_the_true_variables(model, n, p, effects, shift):
    true, false, missed, tables = set(np.flatnonzero(effects)), 0, 0, 30 if p < n else 10
    for seed in range(tables):
        X, y = table(n, p, seed, effects)
        y[: n // 10] += shift
        found = selected(model.fit(X, y))
        false, missed = false + len(found - true), missed + len(true - found)
    assert false <= 0.5 * tables
    assert missed <= 0.2 * tables


@pytest.mark.parametrize(
    "model", [QuantileLasso(quantile=0), QuantileLasso(quantile=90), CompositeQuantileLasso(quantiles=0)]
)
def test_an_impossible_quantile_is_refused(model):
    with pytest.raises(ValueError, match=r"quantiles? must be"):
        model.fit(*table(20, 5))
