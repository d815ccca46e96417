"""What each loss provides, so that one piece of code can scale, weight and tune them all."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from shrinkcli.core.columns import Floats
from shrinkcli.regression.design import Design


class Fit(NamedTuple):
    """A solution in the design's scaling."""

    alpha: float
    coef: Floats  # the intercept first
    objective: float
    deviance: float  # BIC is deviance + size·ln n
    scale: float | None = None
    raw_coef: Floats | None = None  # the minimiser of the objective, if `coef` is a later refinement

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.coef[1:]))


class Problem(ABC):
    """One loss on one design. It keeps its solver's state, so a solve near the last one is cheap."""

    path_length: ClassVar[int] = 100

    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def solve(self, alpha: float) -> Fit:
        """Minimise the loss plus alpha·Σ weightⱼ·|βⱼ|."""

    @abstractmethod
    def entry_alpha(self) -> float:
        """The smallest alpha that selects nothing, or a guess from which to search for it."""

    def path(self, alphas: Floats, most: int) -> list[Fit]:
        """Solve for falling alphas. It may stop after a fit with more than `most` variables."""
        fits = []
        for alpha in alphas.tolist():
            fits.append(self.solve(alpha))
            if fits[-1].size > most:
                break
        return fits

    def log_deviance(self, spread: float) -> float:
        """2n·ln(spread), with a floor at which all exact fits tie."""
        return 2 * self.design.n * float(np.log(max(spread, self.design.resolution)))
