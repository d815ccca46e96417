"""The robust fit and its variances, against their definitions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from shrinkcli.inference.data import Data
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.resistant import resistant_fit
from shrinkcli.inference.robust_fit import robust_fit
from shrinkcli.inference.sandwich import Estimates, _jackknife
from shrinkcli.sources.tables.table import read_table


def fitted(seed, rows=80, **more):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.lognormal(size=(rows, 3))).add_prefix("x").assign(**more)
    frame["y"] = 2 * frame["x0"] + frame["x1"] ** 0.5 * rng.standard_normal(rows) + 30 * (frame.index % 10 == 0)
    data = Data.of(read_table(frame, "y"), [])
    fit = robust_fit(data, resistant_fit(data, data.all_rows(), 1))
    return np.c_[data.table.X, np.ones(rows)], data.y, fit


@pytest.mark.parametrize(("seed", "levels"), [(0, 1), (1, 3), (2, 32)])
def test_the_fit_is_a_minimum_of_the_bisquare_loss_also_with_absorbed_levels(seed, levels):
    X, y, fit = fitted(seed, 224, kind=[f"k{row % levels}k" for row in range(224)])

    def loss(coef):
        return np.sum(1 - np.maximum(1 - ((y - X @ coef) / fit.scale / 4.685) ** 2, 0) ** 3)

    coef = np.linalg.lstsq(X, y - fit.residuals)[0]
    assert X @ coef == pytest.approx(y - fit.residuals) and (fit.absorbed is not None) == (levels == 32)
    assert optimize.minimize(loss, coef).fun == pytest.approx(loss(coef), rel=1e-6)
    estimates = Estimates(fit, Resampling.of_rows(224))
    assert [estimates.effect(column)[0] for column in range(3)] == pytest.approx(coef[:3], abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_least_squares_has_the_wider_of_the_classical_and_the_hc4_interval(seed):
    X, y, fit = fitted(seed)
    estimates, rows_to_coef = Estimates(replace(fit, scale=np.inf), Resampling.of_rows(80)), np.linalg.pinv(X)
    residuals, leverages = y - X @ rows_to_coef @ y, np.minimum(np.diag(X @ rows_to_coef), 0.7)
    for column, weights in enumerate(rows_to_coef[:3]):
        hc4 = weights**2 @ (residuals**2 / (1 - leverages) ** np.clip(leverages / leverages.mean(), 1, 4))
        errors = np.sqrt([weights @ weights * residuals @ residuals / 76, hc4])
        freedom = [76, max(np.sum(weights**2) ** 2 / np.sum(weights**4) - 1, 1)]
        estimate, margin = weights @ y, max(stats.t.isf(0.025, freedom) * errors)
        p_value = max(2 * stats.t.sf(abs(estimate) / errors, freedom))
        assert estimates.effect(column) == pytest.approx(
            (estimate, estimate - margin, estimate + margin, p_value), 1e-4
        )


def test_a_category_is_tested_on_what_it_adds_and_a_redundant_column_not_at_all():
    codes = np.arange(80) % 6
    X, y, fit = fitted(0, kind=[f"k{code}k" for code in codes], zone=np.where(codes < 3, "north", "south"))
    estimates = Estimates(replace(fit, scale=np.inf), Resampling.of_rows(80))
    full, nested = (np.sum((y - own @ np.linalg.lstsq(own, y)[0]) ** 2) for own in (X, X[:, [0, 1, 2, 8, 9]]))
    classical = stats.f.sf((nested - full) / 4 / (full / 71), 4, 71)
    assert classical * (1 - 1e-6) <= estimates.p_value(np.arange(3, 8)) < classical + 0.05
    assert np.isnan(estimates.effect(8)).all()


def test_the_jackknife_is_the_move_of_the_fit_without_each_unit():
    rng, unit_of = np.random.default_rng(0), np.arange(30) % 7
    basis, y = np.linalg.qr(rng.standard_normal((30, 4)))[0], rng.standard_normal(30)
    moves = [y @ basis - np.linalg.lstsq(basis[unit_of != unit], y[unit_of != unit])[0] for unit in range(7)]
    assert _jackknife(basis, y - basis @ (y @ basis), unit_of) == pytest.approx(np.array(moves))


@pytest.mark.parametrize("dependence", ["groups", "neighbours"])
def test_whitening_undoes_the_correlation_matrix(dependence):
    rows, labels = np.arange(7), np.array([0, 0, 0, 1, 1, 2, 0])
    shared = np.eye(7) + 0.7 / 0.3 * np.equal.outer(labels, labels)
    covariance = shared if dependence == "groups" else 0.7 ** np.abs(np.subtract.outer(rows, rows)) / (1 - 0.7**2)
    transform = Resampling(dependence, labels).whitened(np.eye(7), np.ones(7), 0.7)[0]
    assert transform @ covariance @ transform.T == pytest.approx(np.eye(7), abs=1e-12)


@pytest.mark.parametrize("resampling", [Resampling.of_stretches(101), Resampling("groups", np.arange(101) % 9)])
def test_halves_are_complementary_and_units_stay_whole(resampling):
    assert np.array_equal(resampling.half(1, 4), ~resampling.half(1, 5))
    assert not np.array_equal(resampling.half(1, 4), resampling.half(1, 6))
    folds = resampling.folds(1, 0, 5)
    assert np.array_equal(sum(folds), np.ones(101))
    for rows in resampling.half(1, 4), *folds * (resampling.dependence == "groups"):
        assert not set(resampling.unit_of[rows]) & set(resampling.unit_of[~rows])
