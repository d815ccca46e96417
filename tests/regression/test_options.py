"""What users of glmnet and scikit-learn reach for: weights, penalty factors, splitters, and kinds of input."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LassoCV
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, cross_validate

from shrinkcli.regression import (
    ESTIMATORS,
    GroupLasso,
    HuberLasso,
    LADLasso,
    Lasso,
    MTELasso,
    MTEPackage,
    SparseLTS,
    cooks_distance,
)
from shrinkcli.regression.base import ConvexRegressor, ShrinkageRegressor
from tests.regression.tables import awkward, seeded, selected, simulated

X, y, TRUTH = simulated(80, 16, shifted=0)
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, 80)
FRAME = pd.DataFrame(X).add_prefix("x")
KINDS = [kind for kind in ESTIMATORS.values() if issubclass(kind, ShrinkageRegressor)]
CONVEX = [kind for kind in KINDS if issubclass(kind, ConvexRegressor)]
LOSSES = [
    (Lasso(), lambda r: cp.square(r) / 2),
    (LADLasso(), cp.abs),
    (HuberLasso(scale=0.5), lambda r: 0.5 + 0.5 * cp.huber(r / 0.5, 1.345)),
]


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize(("model", "loss"), LOSSES, ids=lambda value: type(value).__name__)
@settings(seeded, max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_weights_and_penalty_factors_match_cvxpy(model, loss, seed):
    (X, y), random = awkward(seed), np.random.default_rng(seed)
    weights, factors = random.uniform(0.1, 5, len(y)), random.choice([0, 0.5, 1, 1, 1, 4], X.shape[1])
    model.set_params(alpha=0.05, standardize=False, penalty_factor=factors).fit(X, y, sample_weight=weights)
    coef, intercept = cp.Variable(X.shape[1]), cp.Variable()
    objective = weights @ loss(y - X @ coef - intercept) / weights.sum() + 0.05 * factors @ cp.abs(coef)
    best = cp.Problem(cp.Minimize(objective)).solve("CLARABEL", tol_gap_abs=1e-10, tol_gap_rel=1e-10)
    coef.value, intercept.value = model.coef_, model.intercept_
    assert objective.value == pytest.approx(best, rel=1e-6, abs=1e-6)
    assert model.objective_ == pytest.approx(best, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("kind", CONVEX)
@pytest.mark.parametrize("standardize", [True, "robust", "trimmed"])
def test_a_whole_weight_is_a_repeated_row(kind, standardize):
    counts, model = np.random.default_rng(0).integers(0, 5, 80), kind(0.03, standardize=standardize)
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).coef_
    assert_allclose(model.fit(X, y, sample_weight=counts).coef_, repeated, atol=1e-6)


@pytest.mark.parametrize("kind", [Lasso, LADLasso, HuberLasso])
@pytest.mark.parametrize("alpha", ["ebic", "cv"])
@pytest.mark.parametrize("weights", [WEIGHTS, np.where(WEIGHTS > 2.5, 3.0, 1.0)], ids=["relative", "counts"])
def test_tuning_does_not_depend_on_the_weights_unit(kind, alpha, weights):
    first, second = (kind(alpha, cv=3).fit(X, y, sample_weight=unit * weights).coef_ for unit in (1, 1e-3))
    assert_allclose(first, second, atol=1e-6)


def test_unequal_weights_select_no_noise():
    random = np.random.default_rng(0)
    tables = [(random.normal(size=(200, 20)), random.normal(size=200), random.lognormal(size=200)) for _ in range(40)]
    assert np.mean([len(selected(Lasso().fit(*table))) for table in tables]) <= 0.3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"adaptive": True}, {"alpha": "cv", "cv": 2}, {"max_features": 1}], ids=str)
def test_a_penalty_factor_of_zero_forces_a_column_in(kind, options):
    factors = np.arange(16) != 5
    assert kind(penalty_factor=factors, **options).fit(X, y).coef_[5] != 0


def test_a_path_with_forced_columns_starts_from_their_own_fit():
    path = Lasso(penalty_factor=np.arange(16) > 1).path(X, y)
    assert_allclose(path.coefs[0], [*Lasso(0).fit(X[:, :2], y).coef_, *[0] * 14])
    assert path.coefs[1, 2:].any()


@pytest.mark.parametrize("cv", [TimeSeriesSplit(3), [(np.arange(50), np.arange(50, 80))]], ids=["splitter", "list"])
def test_any_splits_agree_with_scikit_learn(cv):
    model = Lasso("cv", cv=cv, standardize=False).fit(X, y)
    peer = LassoCV(alphas=model.criterion_.alphas, cv=cv, tol=1e-11, max_iter=10**6).fit(X, y)
    assert_allclose(model.criterion_.values, peer.mse_path_.reshape(100, -1).mean(axis=1), rtol=1e-4)
    assert model.alpha_ == pytest.approx(peer.alpha_)


def test_a_splitter_gets_the_rows_groups_and_rows_of_weight_zero_take_no_part():
    groups, used = np.arange(80) // 4, np.arange(80) >= 8
    splits = list(GroupKFold(4).split(X, y, groups))
    weighted = LADLasso("cv", cv=GroupKFold(4)).fit(X, np.where(used, y, 1e3), sample_weight=used, groups=groups)
    plain = LADLasso("cv", cv=[(a[a >= 8] - 8, b[b >= 8] - 8) for a, b in splits]).fit(X[8:], y[8:])
    assert_allclose(weighted.criterion_.values, plain.criterion_.values)


def test_a_path_keeps_the_order_of_the_given_alphas():
    path = HuberLasso().path(X, y, alphas=[0.1, 1, 0, 0.1])
    assert list(path.alphas) == [0.1, 1, 0, 0.1]
    assert_allclose(path.coefs, [HuberLasso(alpha).fit(X, y).coef_ for alpha in path.alphas], atol=1e-6)


def test_hubers_fit_does_not_move_when_outliers_move_further_out():
    near, far = (HuberLasso(0.1).fit(X, y + size * (np.arange(80) < 8)) for size in (100, 1e37))
    assert_allclose(far.coef_, near.coef_, atol=1e-7)
    assert far.objective_ == pytest.approx(2 * 1.345 * 1e36)


def test_huber_follows_a_huge_response_that_a_column_explains():
    rare = 1.0 * (np.arange(80) < 8)
    assert HuberLasso(0.001).fit(np.column_stack([X, rare]), y + 1e7 * rare).coef_[-1] == pytest.approx(1e7, abs=3)


def test_sparse_input_gives_the_dense_result():
    table = np.where(np.abs(X) > 1, X, 0)
    model = Lasso().fit(sparse.csc_array(table), y)
    assert_array_equal(model.coef_, Lasso().fit(table, y).coef_)
    assert_allclose(model.predict(sparse.coo_matrix(table)), model.predict(table))


def test_select_from_model_keeps_what_sparse_lts_selects():
    selector = SelectFromModel(SparseLTS(random_state=None)).fit(X, y)
    assert_array_equal(selector.get_support(), selector.estimator_.coef_ != 0)
    assert selector.get_support()[TRUTH != 0].all()


def test_select_from_model_keeps_tiny_coefficients_with_the_manuals_threshold():
    assert_array_equal(
        SelectFromModel(Lasso(), threshold=1e-300).fit(1e6 * X, y).get_support(), Lasso().fit(X, y).coef_ != 0
    )


@pytest.mark.parametrize(
    ("kind", "key", "values"), [(Lasso, "penalty_factor", np.arange(16.0)), (GroupLasso, "groups", np.arange(16) // 3)]
)
def test_settings_for_each_column_are_matched_by_name(kind, key, values):
    expected, backwards = kind(0.1, **{key: values}).fit(X, y).coef_, pd.Series(values, FRAME.columns)[::-1]
    for labelled in (backwards, backwards.to_dict(), pd.Series(values)):
        assert_array_equal(kind(0.1, **{key: labelled}).fit(FRAME, y).coef_, expected)


def test_routed_groups_reach_the_splitters_that_ask_for_them():
    options, inner = {"cv": GroupKFold(2), "params": {"groups": np.arange(80) // 4}}, Lasso("cv", cv=GroupKFold(2))
    with config_context(enable_metadata_routing=True):
        for model in (Lasso(), SparseLTS(starts=20), inner.set_fit_request(groups=True)):
            assert cross_validate(model, X, y, **options)["test_score"].min() > 0.5


def test_a_fixed_scale_reaches_mte():
    assert MTELasso(0.05, scale=2.0).fit(X, y).scale_ == 2
    assert_allclose(MTELasso(0.05, scale=1e3).fit(X, y).coef_, Lasso(0.05).fit(X, y).coef_, atol=1e-8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Lasso().fit(np.ma.masked_greater(X, 2), y), "X has masked values"),
        (lambda: Lasso().fit(X, np.ma.masked_greater(y, 2)), "y has masked values"),
        (lambda: Lasso().fit(X, y).predict(np.ma.masked_greater(X, 2)), "X has masked values"),
        (lambda: Lasso().fit(X, y, np.ma.masked_greater(WEIGHTS, 2)), "sample_weight has masked values"),
        (lambda: cooks_distance(np.ma.masked_greater(X, 2), y), "X has masked values"),
        (lambda: MTEPackage().fit(X, np.ma.masked_greater(y, 2)), "y has masked values"),
        (lambda: Lasso().fit(FRAME, pd.Series(y)[::-1]), r"y\.loc"),
        (lambda: MTEPackage().fit(FRAME, pd.Series(y)[::-1]), r"y\.loc"),
        (lambda: Lasso().fit(FRAME, y, pd.Series(WEIGHTS)[::-1]), r"sample_weight\.loc"),
        (lambda: Lasso(penalty_factor={"x0": 0}).fit(FRAME, y), "penalty_factor .* 'x1'"),
        (lambda: Lasso(penalty_factor=pd.Series(1, FRAME.columns)).fit(X, y), "penalty_factor .* labelled"),
        (lambda: Lasso().fit(X, y).predict(X * np.nan), "NaN"),
        (lambda: Lasso("cv", cv=GroupKFold()).fit(X, y), "^The 'groups' parameter should not be None"),
        (lambda: Lasso().fit(X, y, -WEIGHTS), "sample_weight must be at least 0"),
        (lambda: Lasso().fit(X, y, WEIGHTS * np.nan), "sample_weight contains NaN"),
        (lambda: Lasso().fit(sparse.eye_array(40_000), np.zeros(40_000)), "made dense"),
        (lambda: Lasso(penalty_factor=[1, 0]).fit(X, y), "penalty_factor must have one number for each of the 16"),
        (lambda: Lasso(penalty_factor=[0] * 16, max_features=2).fit(X, y), "forces 16 variables"),
        (lambda: Lasso().path(X, y, alphas=[1, -1]), "alphas must be at least 0"),
        (lambda: Lasso("cv", cv=1).fit(X, y), "at least 2 folds"),
        (lambda: Lasso("cv", cv="five").fit(X, y), "cv must be"),
        (lambda: Lasso("cv", cv=[([0, 1], [80])]).fit(X, y), "cv must be"),
        (lambda: Lasso("cv", cv=[]).fit(X, y), "no split"),
        (lambda: Lasso("cv").fit(X, y, groups=np.arange(80)), "groups needs"),
    ],
)
def test_bad_options_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
