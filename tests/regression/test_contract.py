"""What every registered estimator promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from shrinkcli.regression import ESTIMATORS, ShrinkageRegressor
from tests.regression.tables import awkward, seeded, selected, simulated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BUILT_IN = {name: kind for name, kind in ESTIMATORS.items() if issubclass(kind, ShrinkageRegressor)}
X, y, TRUTH = simulated(120, 16, shifted=0)
RAW = {"standardize": False, "fit_intercept": False}


@pytest.fixture(params=BUILT_IN, scope="module")
def kind(request):
    return BUILT_IN[request.param]


@pytest.fixture(params=[False, True], ids=["plain", "adaptive"])
def model(kind, request):
    return kind(adaptive=request.param)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_scikit_learns_checks(kind):
    model = kind()
    check_estimator(model.set_params(starts=10) if "starts" in model.get_params() else model)


def test_works_in_a_grid_search_over_a_pipeline(kind):
    pipeline = make_pipeline(StandardScaler(), kind())
    key = f"{pipeline.steps[-1][0]}__alpha"
    assert GridSearchCV(pipeline, {key: [100.0, 0.01]}, cv=2).fit(X, y).best_params_ == {key: 0.01}


def test_remembers_column_names_through_pickling(kind):
    frame = pd.DataFrame(X).add_prefix("x")
    model = pickle.loads(pickle.dumps(kind(0.1).fit(frame, y)))
    assert list(model.feature_names_in_) == list(frame)
    assert_array_equal(model.coef_, kind(0.1).fit(X, y).coef_)
    for method, arguments in [(model.predict, ()), (model.refit, (y,))]:
        with pytest.raises(ValueError, match="same order"):
            method(frame.iloc[:, ::-1], *arguments)


@pytest.mark.parametrize("alpha", ["ebic", "cv"])
def test_tuning_finds_the_signal_and_repeats(model, alpha):
    model.set_params(alpha=alpha, cv=3, relax=True).fit(X, y)
    assert np.abs(model.coef_ - TRUTH).max() < 0.6
    assert_array_equal(clone(model).fit(X, y).coef_, model.coef_)


@pytest.mark.parametrize("shape", [(120, 16), (60, 90)])
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_units_and_shifts_change_nothing(model, shape, unit):
    X, y, _ = simulated(*shape, shifted=0.02)
    random = np.random.default_rng(1)
    moved = (X + 100 * random.normal(size=shape[1])) * 10.0 ** random.integers(-12, 13, shape[1])
    other = clone(model).fit(moved, (y - 1000) * unit)
    assert selected(other) == selected(model.fit(X, y))
    assert_allclose(other.predict(moved) / unit + 1000, model.predict(X), atol=1e-6)


@seeded
@given(seed=st.integers(0, 10**6), adaptive=st.booleans())
def test_awkward_tables_give_the_same_fit_in_other_units(kind, seed, adaptive):
    X, y = awkward(seed)
    model = kind(adaptive=adaptive)
    model.set_params(**{"starts": 20} if "starts" in model.get_params() else {}).fit(X, y)
    other = clone(model).fit(X * 0.3 + 7.1, y / 1.7 - 0.9)
    assert selected(other) == selected(model)
    assert_allclose((other.predict(X * 0.3 + 7.1) + 0.9) * 1.7, model.predict(X), atol=1e-5)
    assert np.isfinite(model.refit(X[::2], y[::2]).predict(X)).all()


@pytest.mark.parametrize(("shape", "span"), [((120, 16), 1e-4), ((30, 40), 1e-2)])
def test_path_starts_at_the_first_empty_fit(kind, shape, span):
    X, y, _ = simulated(*shape, shifted=0)
    model = kind()
    alphas, coefs, intercepts = model.path(X, y)
    assert coefs.shape == (len(alphas), shape[1])
    assert len(alphas) == len(intercepts) == (30 if kind is BUILT_IN["sparse_lts"] else 100)
    assert_allclose(alphas, np.geomspace(alphas[0], span * alphas[0], len(alphas)))
    assert not coefs[0].any()
    assert coefs[1:4].any()
    assert not hasattr(model, "n_features_in_")


def test_path_holds_the_single_fits_in_the_datas_units(model):
    model.set_params(**{"keep": 1.0} if "keep" in model.get_params() else {})  # so that no search is random
    table = 5 * X + 3
    alphas, coefs, intercepts = model.path(table, y)
    for k in (len(alphas) // 3, -1):
        single = clone(model).set_params(alpha=alphas[k]).fit(table, y)
        assert_allclose(np.append(coefs[k], intercepts[k]), np.append(single.coef_, single.intercept_), atol=1e-6)


@pytest.mark.parametrize("most", [0, 3, 7])
def test_max_features_limits_the_size(model, most):
    path = model.path(X, y)
    model.set_params(max_features=most).fit(X, y)
    assert len(selected(model)) <= most
    assert model.alpha_ <= path.alphas[np.count_nonzero(path.coefs, axis=1) <= most].min()


def test_refit_on_the_same_rows_stays_put(model):
    again = model.fit(X, y).refit(X, y)
    assert again.alpha_ == model.alpha_
    assert_allclose(again.coef_, model.coef_, atol=1e-6)


def test_refit_follows_the_new_rows_on_any_thread(model):
    before = pickle.dumps(model.fit(X, y))

    def refit(shift):
        return model.refit(X[shift::2], y[shift::2] + 0.7 * X[shift::2, 0]).coef_

    with ThreadPoolExecutor(2) as pool:
        threaded = list(pool.map(refit, range(8)))
    assert_array_equal(threaded, [refit(shift) for shift in range(8)])
    assert threaded[0][0] > model.coef_[0] + 0.3
    assert pickle.dumps(model) == before


def test_refit_needs_a_fit_and_the_same_columns(kind):
    with pytest.raises(NotFittedError):
        kind().refit(X, y)
    with pytest.raises(ValueError, match="expecting 16 features"):
        kind(0.1).fit(X, y).refit(X[:, :5], y)


def test_one_column(model):
    assert model.fit(X[:, :1], 3 * X[:, 0] + 0.1 * X[:, 9]).coef_ == pytest.approx([3], abs=0.1)


def test_constant_and_copied_columns_change_nothing(model):
    wider = clone(model).fit(np.column_stack([X, np.full(len(y), 0.1), 32 - 1.8 * X[:, 0]]), y)
    assert_allclose(wider.coef_, [*model.fit(X, y).coef_, 0, 0], rtol=1e-9)


def test_a_total_column_rounded_to_single_precision(model):
    table = np.column_stack([X, (X[:, 0] + X[:, 1] + X[:, 3]).astype(np.float32)])
    assert np.abs(model.fit(table, y).coef_).max() < 5
    assert model.score(table, y) > 0.9


def test_effects_of_very_different_sizes_are_all_found(model):
    coef = np.array([1e5, 1.0, 0, 0])
    model.fit(X[:, :4], X[:, :4] @ coef + 0.01 * X[:, 15])
    assert_allclose(model.coef_, coef, atol=0.02)


def test_wide_data_gives_a_sparse_model(model):
    X = np.random.default_rng(0).normal(size=(50, 201))
    model.fit(X[:, 1:], 4 * X[:, 1] - 4 * X[:, 2] + X[:, 0])
    assert {0, 1} <= selected(model)
    assert len(selected(model)) <= 12


@pytest.mark.parametrize("slopes", [(2, 0, -1), (0, 0, 0)])
def test_an_exact_fit_has_scale_zero(kind, slopes):
    model = kind(0).fit(X[:, :3], X[:, :3] @ slopes + 0.7)
    assert_allclose([*model.coef_, model.intercept_], [*slopes, 0.7], atol=1e-9)
    assert getattr(model, "scale_", 0) == 0


def test_without_an_intercept_a_constant_column_can_stand_in(kind):
    model = kind(0, **RAW).fit(np.column_stack([X[:, 0], np.full(len(y), 2.0)]), 3 * X[:, 0] + 10)
    assert model.intercept_ == 0
    assert_allclose(model.coef_, [3, 5])


def test_any_number_type_or_layout_gives_the_same_digits(kind):
    table, target = (4 * X).round(), y.round()
    expected = kind(0.1).fit(table, target).coef_
    forms = [table.astype(int), table.astype(np.float32), table.tolist(), np.asfortranarray(table)]
    for form in [*forms, table.repeat(2, axis=1)[:, ::2]]:
        assert_array_equal(kind(0.1).fit(form, target.astype(int)).coef_, expected)


@pytest.mark.parametrize("method", ["fit", "path", "refit"])
@pytest.mark.parametrize(
    ("table", "target", "message"),
    [
        (np.where(X[3, 2] == X, np.nan, X), y, "X contains NaN"),
        (np.where(X[3, 2] == X, np.inf, X), y, "X contains .*infinity"),
        (X, np.where(y == y[3], np.nan, y), "y contains NaN"),
        (X, y * 1e200, "size outside"),
        (X, y * 1e-200, "size outside"),
        (X, y[1:], "inconsistent numbers of samples"),
        (X[:, 0], y, "2D array"),
        (X[:0], y[:0], "0 sample"),
        (X + 1j, y, "Complex"),
    ],
)
def test_bad_data_is_refused_and_changes_nothing(kind, method, table, target, message):
    model = kind(0.1).fit(X, y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        getattr(model, method)(table, target)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": -1},
        {"alpha": np.nan},
        {"alpha": np.inf},
        {"alpha": "aic"},
        {"alpha": "0.1"},
        {"max_features": 1.5},
        {"max_features": 2, "alpha": 0.1},
        {"standardize": "yes"},
        {"adaptive": "no"},
        {"relax": "yes"},
        {"adaptive_power": 0},
        {"adaptive_power": [1, -1], "adaptive": True},
        {"adaptive_power": [], "adaptive": True},
        {"adaptive_power": [1, 2], "adaptive": True, "alpha": 0.1},
        {"random_state": -1},
    ],
)
def test_a_bad_setting_is_named(kind, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        kind(**settings).fit(X, y)
