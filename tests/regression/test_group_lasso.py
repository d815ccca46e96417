"""The group lasso, against cvxpy and by simulation."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from shrinkcli.regression import GroupLasso, Lasso


def table(n, p, size, seed=0, categories=False, true=(0, 2, 3)):
    """Groups of `size` columns, which may be all the dummies of a category. Returns X, y and the groups."""
    random, groups = np.random.default_rng(seed), np.arange(p) // size
    X = random.normal(size=(n, p))
    if categories:
        X = np.eye(size)[random.integers(size, size=(n, p // size))].reshape(n, p)
    effects = np.tile(np.linspace(-2, 2, size) * (2 if categories else 1), p // size) * np.isin(groups, true)
    return X, X @ effects + random.normal(size=n), groups


def selected_groups(model, groups):
    return set(groups[model.coef_ != 0].tolist())


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("categories", [False, True])
@pytest.mark.parametrize(("n", "p"), [(80, 18), (30, 60)])
def test_the_fit_attains_cvxpys_minimum(n, p, categories, standardize):
    (X, y, groups), random = table(n, p, 3, categories=categories), np.random.default_rng(1)
    X, y, groups = X * 10 ** random.uniform(-1, 1, p), y.round(), np.where(groups == 4, 0, groups)
    weights, factors = random.integers(1, 4, size=n), np.where(groups == 1, 0, 1 + groups % 3)
    model = GroupLasso(0.15, groups=groups, penalty_factor=factors, standardize=standardize)
    model.fit(X, y, sample_weight=weights)

    coef, intercept = cp.Variable(p), cp.Variable()
    scaled = cp.multiply(factors * (X.repeat(weights, axis=0).std(axis=0) if standardize else 1), coef)
    penalty = sum(np.sqrt(np.sum(groups == g)) * cp.norm(scaled[groups == g]) for g in set(groups))
    objective = weights @ cp.square(y - X @ coef - intercept) / (2 * weights.sum()) + 0.15 * penalty
    assert model.objective_ == pytest.approx(cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL), 1e-6)
    assert selected_groups(model, groups) == set(groups[np.abs(coef.value) > 1e-4].tolist()) != set(groups)
    coef.value, intercept.value = model.coef_, model.intercept_
    assert objective.value == pytest.approx(model.objective_, 1e-10)


@pytest.mark.parametrize(("n", "p"), [(80, 18), (30, 60)])
def test_groups_of_one_give_the_lasso(n, p):
    X, y, _ = table(n, p, 3)
    assert_allclose(GroupLasso(0.05).fit(X, y).coef_, Lasso(0.05).fit(X, y).coef_, rtol=1e-7, atol=1e-9)


def test_adaptive_weights_are_the_inverse_norms_of_least_squares():
    X, y, groups = table(80, 18, 3)
    norms = np.sqrt(np.bincount(groups, (LinearRegression().fit(X, y).coef_ * X.std(axis=0)) ** 2))
    weighted = GroupLasso(0.3, groups=groups, penalty_factor=1 / norms[groups]).fit(X, y)
    assert_allclose(GroupLasso(0.3, groups=groups, adaptive=True).fit(X, y).coef_, weighted.coef_, rtol=1e-8)


def test_labels_may_be_text_in_any_order():
    X, y, groups = table(80, 18, 3)
    order = np.random.default_rng(0).permutation(18)
    shuffled = GroupLasso(groups=[f"group {g}" for g in groups[order]]).fit(X[:, order], y)
    assert_allclose(shuffled.coef_, GroupLasso(groups=groups).fit(X, y).coef_[order], rtol=1e-8)


def test_labels_in_the_wrong_form_or_place_are_refused():
    X, y, groups = table(80, 18, 3)
    for wrong in [0, 0, 1], [[0], list(range(1, 18))]:
        with pytest.raises(ValueError, match=r"groups.*18 columns"):
            GroupLasso(groups=wrong).fit(X, y)
    with pytest.raises(ValueError, match=r"label the columns with GroupLasso\(groups="):
        GroupLasso().fit(X, y, groups=groups)


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_category_enters_with_all_its_levels_whatever_their_order(adaptive):
    X, y, groups = table(200, 20, 4, categories=True)
    model = GroupLasso(groups=groups, adaptive=adaptive).fit(X, y)
    assert np.array_equal(model.coef_ != 0, np.isin(groups, [0, 2, 3]))
    backwards = GroupLasso(groups=groups[::-1], adaptive=adaptive).fit(X[:, ::-1], y)
    assert_allclose(backwards.coef_[::-1], model.coef_, rtol=1e-7)


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("true", [(0, 2, 3), ()])
@pytest.mark.parametrize(
    ("n", "p", "size", "categories"), [(50, 20, 2, False), (50, 20, 4, True), (100, 1000, 5, False)]
)
def test_default_tuning_selects_the_true_groups(n, p, size, categories, true, adaptive):
    false = missed = 0
    for seed in range(15):
        X, y, groups = table(n, p, size, seed, categories, true)
        found = selected_groups(GroupLasso(groups=groups, adaptive=adaptive).fit(X, y), groups)
        false, missed = false + len(found - set(true)), missed + len(set(true) - found)
    assert false <= 0.5 * 15
    assert missed <= 0.2 * 15
