"""The weighted lasso from data, checked by its optimality conditions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shrinkcli.core.working_set import new_working_set, solve_path


@pytest.mark.parametrize(("n", "p", "complete"), [(601, 13, True), (601, 50, False), (15, 900, False)])
def test_solves_stay_optimal_as_the_rows_and_their_weights_change(n, p, complete):
    random = np.random.default_rng(p)
    columns, weights = random.normal(size=(p, n)), random.uniform(0.5, 2, p)
    columns[:, 0] *= 1e8  # a row that leaves rounding errors behind if it is merely subtracted
    work, penalties = new_working_set(columns, weights, complete), np.geomspace(30, 0.01, 25)
    coefs, explained, norms = np.empty((25, p)), np.empty(25), np.empty(25)
    for turn in range(8):
        y = columns[turn] + random.normal(size=n)
        row_weights = 1.0 * (random.random(n) < 0.9) if turn < 5 else random.random(n)
        row_weights[0] = 0
        assert solve_path(work, row_weights, row_weights * y, penalties, p, coefs, explained, norms) == 25
        residuals = y - coefs @ columns
        correlation = (row_weights * residuals) @ columns.T / np.outer(penalties, weights)
        assert_allclose(correlation[coefs != 0], np.sign(coefs[coefs != 0]), atol=1e-6)
        assert np.abs(correlation).max() < 1 + 1e-6
        assert_allclose(explained, (y**2 - residuals**2) @ row_weights, atol=1e-8)
        assert_allclose(norms, np.abs(coefs) @ weights)


def test_a_path_stops_after_the_first_fit_that_is_too_large():
    y, coefs = np.array([4.0, 3, 2, 1]), np.empty((4, 4))
    work = new_working_set(np.eye(4), np.ones(4))
    assert solve_path(work, np.ones(4), y, y - 0.5, 1, coefs, np.empty(4), np.empty(4)) == 2
    assert_allclose(coefs[1], [1.5, 0.5, 0, 0])
