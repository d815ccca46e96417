"""The information criteria: against their definitions, and their promises by simulation."""

import math
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.base import clone
from sklearn.linear_model import HuberRegressor, QuantileRegressor

from shrinkcli.regression import CompositeQuantileLasso, HuberLasso, LADLasso, Lasso, MTELasso, SparseLTS
from tests.regression.tables import default_methods, selected, simulated

# Brownlee (1965), as in R's datasets: air flow, water temperature, acid concentration and stack loss.
STACK_LOSS = np.array(
    [
        [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70],
        [27, 27, 25, 24, 22, 23, 24, 24, 23, 18, 18, 17, 18, 19, 18, 18, 19, 19, 20, 20, 20],
        [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80, 82, 91],
        [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15],
    ]
).T


def least_squares(X, y):
    """The coefficients, with the intercept first, and the sum of squared residuals."""
    table = np.column_stack([np.ones(len(y)), X])
    coef = np.linalg.lstsq(table, y)[0]
    return coef, np.sum((y - table @ coef) ** 2)


def with_effects(seed, n, p, effects, shift=0.0):
    X, random = simulated(n, p, seed)[0], np.random.default_rng([seed, 1])
    y = X[:, : 4 * len(effects) : 4] @ effects + random.normal(size=n)
    y[: n // 10] += shift
    return X, y, set(range(0, 4 * len(effects), 4))


@pytest.mark.parametrize("name", ["ebic", "bic"])
@pytest.mark.parametrize("shape", [(300, 24), (80, 160)])
def test_the_lassos_criterion_is_its_formula_on_least_squares_refits(name, shape):
    (n, p), (X, y, _) = shape, simulated(*shape, shifted=0)
    model = Lasso(name).fit(X, y)
    kept, expected = model.criterion_, []
    for coef in Lasso().path(X, y, alphas=kept.alphas).coefs:
        k = np.count_nonzero(coef)
        price = k * math.log(n) * n / (n - k - 2) + (name == "ebic") * 2 * math.log(math.comb(p, k))
        expected.append(n * math.log(least_squares(X[:, coef != 0], y)[1] / n) + price)
    assert kept.name == name
    assert_allclose(kept.values, expected, atol=1e-6)
    assert model.alpha_ == kept.alphas[np.isclose(expected, min(expected))].min()


@pytest.mark.parametrize("seed", range(4))
def test_the_robust_criterion_is_the_least_over_all_sets_of_outliers(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(16, 1))
    y = 5 * X[:, 0] + random.normal(size=16) + np.append([20, -40], np.zeros(14))
    deviance = min(
        16 * math.log(least_squares(np.delete(X, out, 0), np.delete(y, out))[1] / 16) + 9 * 16 / 14 * len(out)
        for count in range(4)
        for out in map(list, combinations(range(16), count))
    )
    assert LADLasso().fit(X, y).criterion_.values.min() == pytest.approx(deviance + math.log(16) * 16 / 13)


@pytest.mark.parametrize("kind", [LADLasso, HuberLasso, MTELasso])
@pytest.mark.parametrize("shape", [(200, 24), (90, 120)])
def test_stopping_early_loses_no_better_support(kind, shape, monkeypatch):
    X, y, _ = simulated(*shape)
    quick = kind().fit(X, y)
    monkeypatch.setattr("shrinkcli.regression.problem.Problem.batch", 99)
    assert kind().fit(X, y).alpha_ == quick.alpha_


@pytest.mark.parametrize("alpha", ["ebic", "cv", 0.3])
def test_the_relaxed_lasso_is_least_squares_on_the_selected_columns(alpha):
    X, y, _ = simulated(100, 24, shifted=0)
    model, chosen = Lasso(alpha, relax=True).fit(X, y), Lasso(alpha, relax=False).fit(X, y).coef_ != 0
    assert not model.coef_[~chosen].any()
    assert_allclose([model.intercept_, *model.coef_[chosen]], least_squares(X[:, chosen], y)[0])
    assert_allclose(Lasso(relax=True).path(X, y, [model.alpha_]).coefs[0], model.coef_)


@pytest.mark.parametrize(
    ("settings", "is_relaxed"),
    [
        ({}, True),
        ({"alpha": "bic"}, True),
        ({"alpha": "cv"}, False),
        ({"alpha": 0.3}, False),
        ({"max_features": 8}, False),
    ],
)
def test_only_a_criterion_returns_the_refit_by_default(settings, is_relaxed):
    X, y, _ = simulated(100, 24, shifted=0)
    default, same, other = (Lasso(**settings, relax=relax).fit(X, y) for relax in ("auto", is_relaxed, not is_relaxed))
    assert_array_equal(default.coef_, same.coef_)
    assert np.abs(default.coef_ - other.coef_).max() > 0.01
    assert (default.alpha_, default.objective_) == (other.alpha_, other.objective_)


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        (LADLasso(), QuantileRegressor(alpha=0)),
        (HuberLasso(), HuberRegressor(epsilon=1.345, alpha=0, tol=1e-9, max_iter=1000)),
    ],
    ids=["lad", "huber"],
)
def test_a_robust_refit_minimises_its_own_loss(model, peer):
    X, y, _ = simulated(101, 24)
    chosen = model.fit(X, y).coef_ != 0
    peer.fit(X[:, chosen], y)
    assert_allclose([model.intercept_, *model.coef_[chosen]], [peer.intercept_, *peer.coef_], atol=1e-3)
    assert getattr(model, "scale_", 0) == pytest.approx(getattr(peer, "scale_", 0), rel=1e-3)


def test_the_refit_of_mte_is_a_stationary_point_of_its_own_loss():
    X, y, _ = simulated(100, 24)
    model = MTELasso().fit(X, y)
    residuals = y - model.predict(X)
    scores = residuals * np.minimum(norm.pdf(residuals / model.scale_) / 0.1, 1)
    assert_allclose([scores.mean(), *(scores @ X[:, model.coef_ != 0] / 100)], 0, atol=1e-6)


@pytest.mark.parametrize("power", [0.5, 2])
def test_adaptive_weights_are_a_power_of_least_squares(power):
    X, y, _ = simulated(60, 8, shifted=0)
    factors = np.abs(least_squares(X, y)[0][1:] * X.std(axis=0)) ** -power
    adaptive = Lasso(0.4, adaptive=True, adaptive_power=power).fit(X, y)
    assert_allclose(adaptive.coef_, Lasso(0.4, penalty_factor=factors).fit(X, y).coef_)


@pytest.mark.parametrize("kind", [Lasso, MTELasso])
@pytest.mark.parametrize("alpha", ["cv", "ebic"])
def test_tuning_takes_the_best_of_several_powers(kind, alpha):
    X, y, _ = simulated(40, 16, seed=2, shifted=0)
    model = kind(alpha, cv=3, adaptive=True, adaptive_power=[0.5, 1, 2]).fit(X, y)
    singles = [clone(model).set_params(adaptive_power=power).fit(X, y) for power in (0.5, 1, 2)]
    best = min(singles, key=lambda single: single.criterion_.values.min().round(7))
    assert model.adaptive_power_ == best.adaptive_power
    assert_array_equal(model.coef_, best.coef_)
    assert_array_equal(model.path(X, y, [0.1]).coefs, best.path(X, y, [0.1]).coefs)


@pytest.mark.parametrize("model", default_methods(), ids=str)
@pytest.mark.parametrize(("shape", "tables"), [((50, 20), 16), ((100, 1000), 4)])
def test_strong_effects_are_selected_with_few_false_variables(model, shape, tables):
    false = missed = 0
    for seed in range(100, 100 + tables):
        X, y, true = with_effects(seed, *shape, [3, 1.5, 2], shift=0 if type(model) is Lasso else 20)
        chosen = selected(model.fit(X, y))
        false, missed = false + len(chosen - true), missed + len(true - chosen)
    assert false <= 0.5 * tables
    assert missed <= 0.2 * tables


@pytest.mark.parametrize("model", default_methods()[1:], ids=str)
def test_weak_effects_are_found_beside_absurd_outliers(model):
    tables = [with_effects(seed, 200, 20, [0.4] * 5, shift=1e37) for seed in range(100, 112)]
    assert np.mean([len(selected(model.fit(X, y)) & true) for X, y, true in tables]) >= 4.4


@pytest.mark.parametrize("model", [Lasso(), HuberLasso(adaptive=True)], ids=str)
def test_where_most_columns_matter_the_fit_predicts_like_least_squares(model):
    effects, ours, plain = np.linspace(2, 0.1, 20), [], []
    for seed in range(8):
        X = simulated(1100, 20, seed)[0]
        y = X @ effects + np.random.default_rng([seed, 1]).normal(size=1100)
        for errors, each in ((ours, clone(model)), (plain, Lasso(0))):
            errors.append(np.std(y[100:] - each.fit(X[:100], y[:100]).predict(X[100:])))
    assert np.mean(ours) < 1.05 * np.mean(plain)


@pytest.mark.parametrize("model", [LADLasso(), LADLasso(relax=False), HuberLasso(), SparseLTS(starts=100)], ids=repr)
@pytest.mark.parametrize("share", [0.67, 0.72, 0.8])
def test_a_response_that_is_mostly_one_value_brings_in_no_useless_columns(model, share):
    false = 0
    for seed in range(3):
        X, y, true = with_effects(seed, 300, 10, [2, 1.5])
        for tied in (1.0 * (y > np.quantile(y, share)), y * (abs(y) > np.quantile(abs(y), share))):
            false += len(selected(model.fit(X, tied)) - true)
    assert false <= 1


def test_folds_take_their_weights_from_least_squares_if_the_table_does():
    X, y, _ = simulated(20, 8, shifted=0)
    criterion = Lasso("cv", cv=[(np.arange(16), np.arange(16, 20))], adaptive=True).fit(X, y).criterion_
    factors = 1 / np.abs(least_squares(X[:16], y[:16])[0][1:])
    _, coefs, intercepts = Lasso(penalty_factor=factors, standardize=False).path(X[:16], y[:16], criterion.alphas)
    assert_allclose(criterion.values, np.mean((y[16:, None] - X[16:] @ coefs.T - intercepts) ** 2, axis=0))


def test_a_response_that_is_mostly_one_rating_is_no_exact_fit():
    X, y, _ = with_effects(0, 300, 12, [1.0], shift=0)
    ratings = (3 + y / 2.2).round().clip(1, 5)
    assert np.mean(ratings == 3) > 0.5
    for model in (HuberLasso(adaptive=True), SparseLTS()):
        assert selected(model.fit(X, ratings)) == {0}


@pytest.mark.parametrize("share", [0.45, 0.49])
@pytest.mark.parametrize("model", [LADLasso(), MTELasso(adaptive=True), CompositeQuantileLasso()], ids=repr)
def test_a_response_with_a_floor_just_below_its_median_is_no_exact_fit(model, share):
    false = 0
    for seed in range(5):
        X, y, true = with_effects(seed, 200, 10, [2, 1.5], shift=0)
        assert selected(model.fit(X, np.maximum(y, np.quantile(y, share)))) >= true
        noise = np.random.default_rng(seed + 100).normal(size=200)
        false += len(selected(model.fit(X, np.maximum(noise, np.quantile(noise, share)))))
    assert false <= 2


def test_outliers_that_share_one_code_may_all_be_set_aside():
    X, y, true = with_effects(0, 300, 10, [2, 1.5], shift=0)
    y[:120] = 999
    model = LADLasso(relax=True).fit(X, y)
    assert selected(model) >= true
    assert np.std(y[120:] - model.predict(X[120:])) < 1.2


def test_the_path_ends_where_ties_keep_columns_out_of_the_unpenalised_fit():
    random = np.random.default_rng(0)
    X = np.column_stack([random.random(400) < 0.4, random.normal(size=(400, 2))])
    y = X[:, 0] * (5 + X[:, 1] + X[:, 2] + 0.3 * random.normal(size=400))  # like rain, which is 0 on most days
    model = LADLasso().fit(X, y)
    assert_allclose(model.coef_, LADLasso(0).fit(X, y).coef_, atol=1e-9)
    assert model.criterion_.alphas.min() > 1e-7


def test_sparse_lts_finds_the_known_outliers_of_stack_loss():
    outliers = SparseLTS().fit(STACK_LOSS[:, :3], STACK_LOSS[:, 3]).outliers_
    assert list(np.flatnonzero(outliers) + 1) == [1, 3, 4, 21]


def test_columns_with_a_small_second_cluster_do_not_crowd_out_the_true_ones():
    for seed in range(3):
        X, y, true = with_effects(seed, 80, 60, [3, 1.5, 2])
        X[:, 10:] = X[:, 10:] / 10 + 2 * (X[:, 10:] > 0.7)
        assert selected(SparseLTS().fit(X, y)) >= true


def test_sparse_lts_scales_a_column_with_two_clusters_by_its_standard_deviation():
    random = np.random.default_rng(0)
    X = np.column_stack([10 * (np.arange(100) < 35), np.zeros(100)]) + random.uniform(-1, 1, (100, 2))
    y = X @ [0.3, 2] + random.normal(size=100)
    assert_allclose(SparseLTS(0.1).fit(X, y).coef_, SparseLTS(0.1, standardize=True).fit(X, y).coef_)
    X[:5, 1] += 1000
    assert SparseLTS(0.1).fit(X, y).coef_[1] > 1.4 > 0.1 > SparseLTS(0.1, standardize=True).fit(X, y).coef_[1]


def test_a_huber_path_at_a_fixed_scale_starts_where_the_first_variable_enters():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 6))
    y = 2 * X[:, 1] + rng.standard_t(3, 100)
    top = HuberLasso(scale=1.0).path(X, y).alphas[0]
    sizes = [np.count_nonzero(HuberLasso(scale=1.0, alpha=share * top).fit(X, y).coef_) for share in (1, 0.85)]
    assert sizes == [0, 1]
