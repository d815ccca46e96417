"""The group lasso (Yuan and Lin, 2006), and its adaptive form (Wang and Leng, 2008)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from shrinkcli.core.arrays import Floats
from shrinkcli.core.group_lasso import GroupLassoSolver
from shrinkcli.regression.base import ConvexRegressor
from shrinkcli.regression.design import Design
from shrinkcli.regression.inputs import by_column
from shrinkcli.regression.penalties import GroupPenalty, Penalty
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.scoring import Scoring, SquaredScoring


class GroupLassoProblem(Problem):
    """Half the mean of r², on a design with a `GroupPenalty`."""

    batch = 20
    entry_is_exact = True

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        assert isinstance(design.penalty, GroupPenalty)
        row_weights = design.row_weights if design.is_weighted else None
        self._solver = GroupLassoSolver(design.columns, design.y, design.penalty.groups, design.weights, row_weights)

    def solve(self, alpha: float) -> Solution:
        return self.path(np.array([alpha]), self.design.p)[0]

    def entry_alpha(self) -> float:
        return self._solver.entry_penalty / self.design.n * (1 + 1e-8)

    def path(self, alphas: Floats, most: int) -> list[Solution]:
        coefs, objectives = self._solver.solve(self.design.n * alphas, most)
        return list(map(Solution, alphas.tolist(), coefs, (objectives / self.design.n).tolist()))


@dataclass(eq=False, repr=False, kw_only=True)
class GroupLasso(ConvexRegressor):
    """Least squares that selects whole groups of columns, such as the levels of a category.

    Minimises (1/2n) Σ r² + alpha·Σ w_g·√p_g·‖β_g‖₂, where group g has p_g columns.
    """

    groups: list[int | str] | None = None
    """A label for each column. Columns with the same label form a group. Without it, each column is a group."""

    def _fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, groups: ArrayLike | None) -> Self:
        # Labels of columns in that place would be ignored, and the result would be a plain lasso.
        if groups is not None and np.size(groups) != np.size(y):
            raise ValueError(
                "groups in fit labels the rows for a splitter; label the columns with GroupLasso(groups=…)"
            )
        return super()._fit(X, y, sample_weight, groups)

    def _problem(self, design: Design, start: Solution | None = None) -> Problem:
        return GroupLassoProblem(design)

    def _penalty(self, factors: Floats, X: ArrayLike) -> Penalty:
        labels = np.arange(len(factors) - 1) if self.groups is None else by_column("groups", self.groups, X)
        return GroupPenalty.over(labels, factors)

    def _scoring(self) -> Scoring:
        return SquaredScoring()
