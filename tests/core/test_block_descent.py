"""The group lasso solver, checked by its optimality conditions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shrinkcli.core import group_lasso
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.group_lasso import GroupLassoSolver

KINDS = {
    "normal": lambda columns, random: columns,
    "binary": lambda columns, random: 1.0 * (columns > 1),
    "copies": lambda columns, random: columns[random.integers(len(columns) // 2, size=len(columns))],
    "collinear": lambda columns, random: 1e-4 * columns + columns[random.integers(3, size=len(columns))],
}


def problem(n, p, group_size, kind):
    random = np.random.default_rng(n + p)
    columns, weights = KINDS[kind](random.normal(size=(p, n)), random), 10 ** random.uniform(-1, 1, p)
    columns[0], weights[:2] = 1, 0
    y = 2 * columns[-1] - columns[-2] + random.normal(size=n)
    return columns, y, random.integers(p // group_size, size=p), weights, random.uniform(0.1, 3, n)


def worst_violation(columns, y, groups, weights, row_weights, penalty, coef):
    """Relative to the penalty."""
    correlation, penalised = columns @ (row_weights * (y - coef @ columns)), weights > 0
    assert_allclose(correlation[~penalised], 0, atol=1e-7)
    groups, scaled = groups[penalised], (coef * weights)[penalised]
    norms = np.sqrt(np.bincount(groups, scaled**2))
    excess = correlation[penalised] / weights[penalised] / penalty - scaled / np.where(norms, norms, 1)[groups]
    return np.max(np.sqrt(np.bincount(groups, excess**2)) - (norms == 0))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "p", "group_size"), [(60, 21, 3), (30, 400, 3), (10, 60, 20)])
def test_a_path_and_the_solves_after_it_are_optimal(n, p, group_size, kind):
    columns, y, groups, weights, row_weights = data = problem(n, p, group_size, kind)
    solver = GroupLassoSolver(*data)
    for shares, tolerance in (np.geomspace(1, 1e-3, 25), 1.1e-6), ([0.99], 1e-9), ([1e-3], 1e-7), ([0.2], 1e-9):
        penalties = solver.entry_penalty * np.array(shares)
        coefs, minima = solver.solve(penalties)
        norms = [np.sqrt(np.bincount(groups, (coef * weights) ** 2)).sum() for coef in coefs]
        assert_allclose(minima, (y - coefs @ columns) ** 2 @ row_weights / 2 + penalties * norms, rtol=1e-8)
        for share, penalty, coef in zip(shares, penalties, coefs, strict=True):
            assert worst_violation(*data, penalty, coef) < tolerance
            assert coef[2:].any() == (share < 1)


@pytest.mark.parametrize(("n", "p"), [(60, 21), (10, 60)])
def test_no_penalty_gives_least_squares(n, p):
    columns, y, _, _, row_weights = data = problem(n, p, 3, "copies")
    (coef,), _ = GroupLassoSolver(*data).solve(np.zeros(1))
    assert_allclose(columns @ (row_weights * (y - coef @ columns)), 0, atol=1e-9)
    assert np.abs(coef).max() < 100


def test_a_path_stops_after_the_first_fit_that_is_too_large():
    y = np.array([3.0, 4, 0, 3, 1, 0])
    solver = GroupLassoSolver(np.eye(6), y, np.arange(6) // 2, np.ones(6))
    coefs, _ = solver.solve(np.array([6, 4, 2, 0.5]), most=2)
    assert_allclose(coefs, [np.zeros(6), [0.6, 0.8, 0, 0, 0, 0], [1.8, 2.4, 0, 1, 0, 0]], atol=1e-12)


@pytest.mark.parametrize("share", [0.3, 0.0])
def test_a_group_that_repeats_others_stays_zero(share):
    random = np.random.default_rng(0)
    levels, forced = np.eye(4)[:, random.integers(4, size=40)], random.normal(size=40)
    columns = np.vstack([forced, levels, levels[::-1], 3 * forced])
    solver = GroupLassoSolver(columns, levels[0] + forced, (np.arange(10) + 3) // 4, 1.0 * (np.arange(10) > 0))
    (coef,), _ = solver.solve(np.array([share * solver.entry_penalty]))
    assert coef[1] > 0.5
    assert not coef[5:].any()


def test_a_stalled_solve_is_an_error(monkeypatch):
    monkeypatch.setattr(group_lasso, "descend_path", lambda *_: (0, True))
    solver = GroupLassoSolver(*problem(60, 21, 3, "normal"))
    with pytest.raises(ConvergenceError):
        solver.solve(np.array([solver.entry_penalty / 2]))
