import numpy as np
import pytest
from numpy.testing import assert_allclose

from shrinkcli.regression import cooks_distance
from tests.regression.tables import REFERENCE, boston, simulated

X, y, _ = simulated(30, 8)


def test_bostons_influential_rows():
    assert (np.flatnonzero(cooks_distance(*boston()) > 4 / 506) + 1).tolist() == REFERENCE["cook_rows_from_1"]


def test_it_is_the_shift_in_the_fit_when_a_row_is_left_out():
    table = np.column_stack([np.ones(30), X])
    fitted = table @ np.linalg.lstsq(table, y)[0]
    shifts = [fitted - table @ np.linalg.lstsq(np.delete(table, i, 0), np.delete(y, i))[0] for i in range(30)]
    assert_allclose(cooks_distance(X, y), np.sum(np.square(shifts), 1) / (9 * np.sum((y - fitted) ** 2) / 21))


def test_dependent_columns_and_units_change_nothing():
    wider = np.column_stack([X * np.logspace(-12, 12, 8), X[:, 0] - X[:, 1], np.full(30, 0.1)])
    assert_allclose(cooks_distance(wider, 1e9 * y), cooks_distance(X, y))


def test_rows_that_are_fitted_exactly_get_zero():
    distance = cooks_distance(np.column_stack([X, np.arange(30) == 4]), y)
    assert np.flatnonzero(distance == 0).tolist() == [4]
    assert not cooks_distance(X, X.sum(axis=1)).any()


def test_too_few_rows():
    with pytest.raises(ValueError, match="9 rows and 8 columns"):
        cooks_distance(X[:9], y[:9])
