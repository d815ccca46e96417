"""What each loss provides, so that one piece of code can scale, weight and tune them all."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from shrinkcli.core.columns import Floats
from shrinkcli.regression.design import Design, typical_size

_GROSS = 40  # median absolute residuals, or 27 standard deviations of normal errors


class Fit(NamedTuple):
    """A solution in the design's scaling."""

    alpha: float
    coef: Floats  # the intercept first
    objective: float
    scale: float | None = None
    raw_coef: Floats | None = None  # the minimiser of the objective, if `coef` is a later refinement

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.coef[1:]))


class Problem(ABC):
    """One loss on one design. It keeps its solver's state, so a solve near the last one is cheap."""

    path_length: ClassVar[int] = 100
    entry_is_exact: ClassVar[bool] = False

    def __init__(self, design: Design) -> None:
        self.design = design

    @abstractmethod
    def solve(self, alpha: float) -> Fit:
        """Minimise the loss plus alpha·Σ weightⱼ·|βⱼ|."""

    @abstractmethod
    def entry_alpha(self) -> float:
        """The smallest alpha that selects nothing, or unless `entry_is_exact` a guess at it."""

    @abstractmethod
    def deviances(self, fits: list[Fit]) -> Floats:
        """BIC without its size·ln n. Only the values from one call need be comparable."""

    def path_top(self, empty_alpha: float) -> float:
        """The alpha from which the path falls, given the first that selects nothing."""
        return empty_alpha

    def path(self, alphas: Floats, most: int) -> list[Fit]:
        """Solve for falling alphas. It may stop after a fit with more than `most` variables."""
        fits = []
        for alpha in alphas.tolist():
            fits.append(self.solve(alpha))
            if fits[-1].size > most:
                break
        return fits

    def losses(self, fits: list[Fit]) -> Floats:
        return np.array([fit.objective - fit.alpha * self.design.penalty(fit.coef) for fit in fits])

    def log_deviances(self, spreads: Floats) -> Floats:
        """2n·ln(spread), with a floor at which all exact fits tie."""
        return 2 * self.design.n * np.log(np.maximum(spreads, self.design.resolution))

    def ordinary_losses(self, fits: list[Fit], tail_slope: float) -> Floats:
        """For a loss that grows as tail_slope·|r|: the losses, with the best fit's gross outliers cut down.

        Such rows do not move the fits, but one of them would swamp a logarithm, and BIC would select nothing.
        """
        design, losses = self.design, self.losses(fits)
        distance = np.abs(design.residuals(fits[losses.argmin()].coef))
        cap = _GROSS * min(typical_size(distance[distance > design.resolution], design.unit), design.unit)
        return losses - tail_slope * (distance[distance > cap] - cap / 4).sum() / design.n
