"""What each loss provides, so that one piece of code can scale, weight and tune them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.gram import Gram
from shrinkcli.regression.design import Design


class Solution(NamedTuple):
    """A fit at one alpha, in the design's scaling. A refit that tuning judges has its deviance as the objective."""

    alpha: float
    coef: Floats  # the intercept first
    objective: float
    scale: float | None = None
    raw_coef: Floats | None = None  # the minimiser of the objective, if `coef` is a later refinement
    offsets: Floats | None = None  # of a loss with several intercepts: each of them minus coef[0]

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.coef[1:]))


class Problem(ABC):
    """One loss on one design. It keeps its solver's state, so a solve near the last one is cheap."""

    path_length: ClassVar[int] = 100
    batch: int = 8  # how many alphas tuning solves before it asks whether to go on
    entry_is_exact: ClassVar[bool] = False
    is_random: ClassVar[bool] = False  # whether solutions come from a random search, and so can jump about
    least_penalty = 0.0  # of alpha times a weight; the solver cannot tell a smaller one from none
    gram: Gram | None = None  # of all columns, if the solver holds it anyway

    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def solve(self, alpha: float) -> Solution:
        """Minimise the loss plus alpha times the design's penalty."""

    @abstractmethod
    def entry_alpha(self) -> float:
        """The smallest alpha that selects nothing, or unless `entry_is_exact` a guess at it."""

    def path_top(self, empty_alpha: float) -> float:
        """The alpha from which the path falls, given the first that selects nothing."""
        return empty_alpha

    def may_stop_at(self, alpha: float) -> bool:
        """Whether solutions at this alpha are a sound start for judging what larger models could gain."""
        return True

    def path(self, alphas: Floats, most: int) -> list[Solution]:
        """Solve for falling alphas. It may stop after a solution with more than `most` variables."""
        solutions = []
        for alpha in alphas.tolist():
            solutions.append(self.solve(alpha))
            if solutions[-1].size > most:
                break
        return solutions


MakeProblem = Callable[[Design, Solution | None], Problem]  # from a design, and perhaps a solution to start at
