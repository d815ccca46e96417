"""The LAD solver against HiGHS, at sizes where it screens rows or columns."""

import numpy as np
import pytest
from scipy.optimize import linprog

from shrinkcli.core.lad import LADSolver


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("n", "p"), [(25, 6), (2500, 8), (20, 1600)])
def test_each_solve_of_a_sequence_is_optimal_and_proves_it(n, p, tied, warm):
    random = np.random.default_rng(n)
    columns = random.normal(size=(p, n))
    columns[0], columns[-1] = 1, np.arange(n) < 3  # an intercept and a rare level
    y = 2 * columns[1] + 9 * columns[-1] + random.standard_t(2, n)
    if tied:
        columns, y = columns.round(), (y / 3).round()
    solver = LADSolver(columns, y, random.normal(size=p) * (np.arange(p) < 5) if warm else None)
    for alpha in (0.3, 0.25, 0.02, 0.0, 0.1, 5.0):
        penalty = n * alpha * (np.arange(p) > 0)
        coef, dual = solver.solve(penalty), solver.dual(penalty)
        best = -linprog(-y, np.vstack([columns, -columns]), np.tile(penalty, 2), bounds=(-1, 1)).fun
        assert np.abs(y - coef @ columns).sum() + penalty @ np.abs(coef) == pytest.approx(best, 1e-9, 1e-9)
        assert dual @ y == pytest.approx(best, 1e-7, 1e-7)
        assert np.all(np.abs(columns @ dual) <= penalty + 1e-6)
        assert np.abs(dual).max() <= 1 + 1e-8
        assert np.all((coef == 0) | (np.abs(coef) > 1e-7)), "a zero must be exact"
