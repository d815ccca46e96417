"""The simplex solver against HiGHS, at sizes where it screens rows or columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from shrinkcli.core.lad import LADSolver

LOSSES = {"LAD": (0.5,), "quantile": (0.85,), "composite": (0.5, 0.2, 0.9)}


def table(n, p, tied=False):
    random = np.random.default_rng(n)
    columns = random.normal(size=(p, n))
    columns[0], columns[-1] = 1, np.arange(n) < 3  # an intercept and a rare level
    y = 2 * columns[1] + 9 * columns[-1] + random.standard_t(2, n)
    return (columns.round(), (y / 3).round()) if tied else (columns, y)


def objective(columns, y, weights, quantiles, penalty, coef):
    p = len(columns)
    residuals = y - coef[:p] @ columns - np.append(0, coef[p:])[:, None]
    return np.sum(2 * weights * residuals * (np.c_[list(quantiles)] - (residuals < 0))) + penalty @ np.abs(coef[:p])


def minimum(columns, y, weights, quantiles, penalty):
    """The value of the dual programme, by HiGHS."""
    copies, upper = len(quantiles), 2 * np.outer(quantiles, weights).ravel()
    design = np.vstack([np.tile(columns, copies), np.eye(copies).repeat(len(y), axis=1)[1:]])
    limits, bounds = np.append(penalty, np.zeros(copies - 1)), np.c_[upper - 2 * np.tile(weights, copies), upper]
    return -linprog(-np.tile(y, copies), np.vstack([design, -design]), np.tile(limits, 2), bounds=bounds).fun


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("tied", "warm", "weighted"), [(0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1)])
@pytest.mark.parametrize(("n", "p"), [(25, 6), (1500, 6), (12, 1500)])
def test_each_solve_of_a_sequence_is_optimal_and_proves_it(n, p, tied, warm, weighted, loss):
    (columns, y), quantiles, random = table(n, p, tied), LOSSES[loss], np.random.default_rng(0)
    weights = random.choice([0, 0.01, 3, 7], n) if weighted else np.ones(n)
    start = random.normal(size=p) * (np.arange(p) < 5)
    solver = LADSolver(columns, y, start if warm else None, weights if weighted else None, quantiles)
    for alpha in (0.3, 0.02, 0.0, 0.1, 50.0):
        penalty = n * alpha * (np.arange(p) != 0) * (np.arange(p) != 2)
        coef, dual = solver.solve(penalty), solver.dual(penalty)
        value = objective(columns, y, weights, quantiles, penalty, coef)
        if alpha in (0.02, 0.1) or n * p < 1000:
            assert value == pytest.approx(minimum(columns, y, weights, quantiles, penalty), 1e-9, 1e-9)
        assert dual @ y == pytest.approx(value, 1e-7, 1e-7)
        assert np.all(np.abs(columns @ dual) <= penalty + 1e-6)
        assert np.all(np.abs(dual - weights * np.sum(2 * np.array(quantiles) - 1)) <= len(quantiles) * weights + 1e-7)
        assert np.all((coef[:p] == 0) | (np.abs(coef[:p]) > 1e-7)), "a zero must be exact"


@pytest.mark.parametrize("size", [1e20, 9.9e37])
@pytest.mark.parametrize(
    ("loss", "share"), [("LAD", 0), ("LAD", 0.35), ("quantile", 0.05), ("composite", 0), ("composite", 0.15)]
)
@pytest.mark.parametrize("n", [203, 3001])
def test_the_size_of_an_outlier_does_not_matter(n, loss, share, size):
    """With 15 % of outliers, the offset of the quantile 0.9 is one of them."""
    (columns, y), penalty = table(n, 8), 0.02 * n * (np.arange(8) > 0)
    outlying = np.arange(n) >= (1 - share) * n - 1
    moderate, gross = (
        LADSolver(columns, np.where(outlying, value, y), quantiles=LOSSES[loss]).solve(penalty) for value in (1e4, size)
    )
    assert np.count_nonzero(moderate[1:8]) > 0
    assert_allclose(gross[:9], moderate[:9], rtol=1e-9)
