"""Exact fits in the presence of absurd responses, for a loss that is linear in its tails.

Such a fit does not move when an outlier moves further out. But a y of 1e20 leaves no digits for the other rows in the
solver's sums, so the solver sees it pulled in.
"""

from dataclasses import replace

import numpy as np

from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import MakeProblem, Problem, Solution

FAR = 1e4  # in robust scales of y


def winsorised(make: MakeProblem, design: Design, start: Solution | None, slope: float) -> Problem:
    """`slope` is the size of the loss's slope in its tails, which begin within that many scales of the fit."""
    if np.abs(design.y).max() <= FAR * design.y_scale:
        return make(design, start)
    return _Winsorised(make, design, start, slope)


class _Winsorised(Problem):
    def __init__(self, make: MakeProblem, design: Design, start: Solution | None, slope: float) -> None:
        super().__init__(design)
        self._make, self._slope = make, slope
        self._limit_to(FAR * design.y_scale, start)
        self.least_penalty = self._inner.least_penalty

    def solve(self, alpha: float) -> Solution:
        while not self._stays_clear(solution := self._inner.solve(alpha)):
            self._limit_to(FAR * self._limit, solution)
        excess = float(self.design.row_weights @ np.abs(self._excess)) / self.design.n
        return solution._replace(objective=solution.objective + self._slope * excess)

    def entry_alpha(self) -> float:
        return self._inner.entry_alpha()

    def _limit_to(self, limit: float, start: Solution | None) -> None:
        y = self.design.y.clip(-limit, limit)
        self._limit, self._excess = limit, self.design.y - y
        self._inner = self._make(replace(self.design, y=y), start)

    def _stays_clear(self, solution: Solution) -> bool:
        """Whether every row that was pulled in still lies in the linear tail on its own side."""
        moved = self._excess != 0
        gaps = self._inner.design.residuals(solution.coef)[moved] * np.sign(self._excess[moved])
        return bool(np.all(gaps > self._limit / 2 + self._slope * (solution.scale or 0.0)))
