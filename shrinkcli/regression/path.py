"""The path of a problem: its solutions as alpha falls."""

import math
from collections.abc import Callable

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.problem import Problem, Solution

_BOUNDARY_WIDTH = 1e-4


class Grid:
    """Log-spaced alphas. Step 0 is `first`, the solution at the smallest alpha that selects nothing."""

    def __init__(self, problem: Problem) -> None:
        self.first, self.length = _first_empty(problem), problem.path_length
        self.top = problem.path_top(self.first.alpha)
        self.decades = 2 if problem.design.can_interpolate else 4

    def alphas(self, start: int, stop: int) -> Floats:
        """The alphas of these steps, which may lie beyond the grid's length."""
        return self.top * 10.0 ** (-self.decades * (np.arange(start, stop) / (self.length - 1)))


def fit_path(problem: Problem, most: int) -> list[Solution]:
    """Solve along the grid, and stop well past `most` variables."""
    grid = Grid(problem)
    # The size can fall again as alpha falls, though not by much.
    return [grid.first, *problem.path(grid.alphas(1, grid.length), most + most // 4 + 5)]


def by_size(problem: Problem, most: int) -> Solution:
    """The smallest alpha on the path with at most `most` variables, to within 0.01 % of the boundary."""
    if (forced := problem.design.penalty.forced) > most:
        raise ValueError(f"max_features is {most}, but penalty_factor forces {forced} variables in")
    solutions = fit_path(problem, most)
    last = max(k for k, solution in enumerate(solutions) if solution.size <= most)
    if last == len(solutions) - 1:
        return solutions[last]
    return _bisect(problem, solutions[last], solutions[last + 1].alpha, lambda s: s.size <= most, _BOUNDARY_WIDTH)


def first_best(scores: Floats, tolerance: float) -> int:
    """Neighbours on a path can tie, and rounding must not choose among them."""
    return int(np.argmax(scores <= scores.min() + tolerance))


def _first_empty(problem: Problem) -> Solution:
    """Find, to within 10 %, the smallest alpha that selects nothing."""

    def is_empty(solution: Solution) -> bool:
        return not solution.coef[problem.design.weights > 0].any()

    guess = problem.entry_alpha() or 1.0
    for doublings in range(200):
        empty = problem.solve(guess * 2.0**doublings)
        if is_empty(empty):
            break
    else:
        raise ConvergenceError("found no alpha that selects nothing")
    if doublings:  # the guess was too small
        return _bisect(problem, empty, empty.alpha / 2, is_empty, 0.1)
    if problem.entry_is_exact or problem.design.p == problem.design.penalty.forced:
        return empty
    first = empty  # the guess may be too large, so try just below it and then halve
    for alpha in (guess * 0.92 / 2.0**halvings for halvings in range(14)):
        solution = problem.solve(alpha)
        if not is_empty(solution):
            return _bisect(problem, empty, alpha, is_empty, 0.1)
        empty = solution
    return first  # nothing enters at any alpha


def _bisect(
    problem: Problem, within: Solution, beyond: float, is_small: Callable[[Solution], bool], width: float
) -> Solution:
    """Narrow the gap between a solution that is small enough and a smaller alpha whose solution is not."""
    while within.alpha > beyond * (1 + width):
        solution = problem.solve(beyond * math.sqrt(within.alpha / beyond))
        if is_small(solution):
            within = solution
        else:
            beyond = solution.alpha
    return within
