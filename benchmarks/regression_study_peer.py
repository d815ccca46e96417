"""The script that a statistician would write for benchmarks/regression_studies.py: scikit-learn in a loop."""

import sys

import numpy as np
from scipy.linalg import toeplitz
from sklearn.linear_model import ElasticNetCV, LassoCV, LinearRegression, QuantileRegressor


def lad(X, y, alpha=0.0):
    return QuantileRegressor(alpha=alpha / 2, fit_intercept=False).fit(X, y).coef_


def lasso(X, y, true):
    scales = X.std(axis=0)
    LinearRegression().fit(X, y)
    LinearRegression().fit(X[:, true], y)
    model = LassoCV(cv=5, eps=1e-4).fit(X / scales, y)
    return model.coef_ / scales, model.intercept_


def lad_lasso(X, y, true):
    lad(X[:, true], y)
    sizes = np.abs(lad(X, y))
    return sizes * lad(X * sizes, y, np.log(len(y)) / len(y)), 0.0


def elastic_net(X, y, true):
    scales = X.std(axis=0) / y.std()
    model = ElasticNetCV(cv=5).fit(X / X.std(axis=0), y / y.std())
    return model.coef_ / scales, model.intercept_ * y.std()


def median_model_error(fit, runs, rows, columns):
    rng, covariance = np.random.default_rng(0), toeplitz(0.5 ** np.arange(columns))
    truth, root, errors = np.pad([3, 1.5, 0, 0, 2], (0, columns - 5)), np.linalg.cholesky(covariance).T, []
    for _ in range(runs):
        X = rng.standard_normal((rows, columns)) @ root
        slopes, intercept = fit(X, X @ truth + rng.standard_normal(rows), truth != 0)
        errors.append((slopes - truth) @ covariance @ (slopes - truth) + intercept**2)
    return np.median(errors)


if __name__ == "__main__":
    error = median_model_error(globals()[sys.argv[1]], *map(int, sys.argv[2:]))
    np.savetxt("peer.txt", [error])
