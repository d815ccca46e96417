import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import check_estimator

from shrinkcli.regression import ElasticNet, Lasso, LeastSquares, Oracle, Ridge

RNG = np.random.default_rng(0)
X = RNG.standard_normal((40, 5)) * [1, 10, 0.1, 1, 1] + 2
y = X @ [1, 0.2, 5, 0, 0] + 3 + RNG.standard_normal(40)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [LeastSquares(), Ridge(cv=2), ElasticNet(0.01)])
def test_passes_scikit_learns_checks(model):
    check_estimator(model)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_each_meets_its_optimality_conditions(fit_intercept):
    def gradient(model):
        residuals = y - model.set_params(fit_intercept=fit_intercept).fit(X, y).predict(X)
        assert (residuals.sum() if fit_intercept else model.intercept_) == pytest.approx(0, abs=1e-8)
        return X.T @ residuals / X.std(axis=0), model.coef_ * X.std(axis=0)

    assert_allclose(gradient(LeastSquares())[0], 0, atol=1e-7)
    pull, coef = gradient(Ridge(7.0))
    assert_allclose(pull, 7 * coef, atol=1e-7)
    pull, coef = gradient(ElasticNet(0.4, l1_ratio=0.75))
    pull = pull / len(y) - 0.1 * coef / y.std()
    assert_allclose(pull[coef != 0], 0.3 * np.sign(coef[coef != 0]), atol=1e-4)
    assert np.all(np.abs(pull) <= 0.3001)


def test_an_elastic_net_without_its_ridge_is_the_lasso():
    assert_allclose(ElasticNet(0.3, l1_ratio=1).fit(X, y).coef_, Lasso(0.3).fit(X, y).coef_, atol=1e-6)


def test_ridge_takes_the_alpha_that_cross_validates_best():
    ours = Ridge(cv=KFold(4), standardize=False).fit(X, y)
    around = ours.alpha_ * 10 ** (np.arange(-6, 7, 2) * 9 / 99)
    theirs = linear_model.RidgeCV(around, cv=KFold(4), scoring="neg_mean_squared_error").fit(X, y)
    assert ours.alpha_ == pytest.approx(theirs.alpha_)
    assert_allclose(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("rows", [4, 40])
def test_the_elastic_net_takes_the_alpha_that_scikit_learn_does(rows):
    ours = ElasticNet(cv=KFold(4), standardize=False).fit(X[:rows], y[:rows])
    theirs = linear_model.ElasticNetCV(cv=KFold(4), max_iter=100_000).fit(X[:rows], y[:rows])
    assert ours.alpha_ == pytest.approx(theirs.alpha_)


def test_masked_values_are_refused():
    with pytest.raises(ValueError, match="masked"):
        LeastSquares().fit(np.ma.masked_greater(X, 10), y)


@pytest.mark.parametrize("kind", [LeastSquares, Ridge, ElasticNet])
def test_the_default_fit_does_not_depend_on_units(kind):
    units = np.array([1e6, 1e-5, 1, 3, 1e3])
    assert_allclose(kind().fit(X * units, y * 1e-7).predict(X * units), 1e-7 * kind().fit(X, y).predict(X), rtol=1e-6)


def test_the_oracle_needs_a_simulation():
    with pytest.raises(ValueError, match="regression_ensemble"):
        Oracle().fit(X, y)
