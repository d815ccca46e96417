"""How tuning judges the quantile estimators: by their own check loss, since least squares would return the centre."""

from statistics import NormalDist

import numpy as np

from shrinkcli.core.arrays import Floats
from shrinkcli.core.lad import quantile_rows
from shrinkcli.core.mean_shift import set_aside
from shrinkcli.regression.design import Design
from shrinkcli.regression.problem import MakeProblem, Problem, Solution
from shrinkcli.regression.rank import solve_unpenalised
from shrinkcli.regression.scoring import Refitter, Scoring, fewest_inliers, pulled_in
from shrinkcli.regression.winsorised import FAR

# Over τ(1 − τ), an outlier's price in mean losses. At the median, that sets a row aside beyond 4.8 σ of normal errors.
_OUTLIER_PRICE = 1.5


class QuantileScoring(Scoring):
    """The deviance is the logarithm of the mean check loss, in which a gross outlier has a fixed price."""

    def __init__(self, quantiles: Floats, make: MakeProblem) -> None:
        self._quantiles, self._make, self._efficiency = quantiles, make, _efficiency(quantiles)

    def refitter(self, problem: Problem) -> Refitter:
        def refit(start: Solution, support: np.ndarray) -> Solution:
            solution = solve_unpenalised(self._make, problem.design, support, start)
            return solution._replace(objective=self._deviance(problem.design, solution))

        return lambda solutions, supports: list(map(refit, solutions, supports))

    def _deviance(self, design: Design, solution: Solution) -> float:
        residuals, offsets, quantiles = design.residuals(solution.coef), solution.offsets, self._quantiles
        fewest = fewest_inliers(design, self.keep, solution.size + 1)

        def bounded(quantiles: Floats, offsets: Floats | None) -> tuple[float, Floats]:
            losses = check_losses(residuals, quantiles, offsets).mean(axis=0)
            price = _OUTLIER_PRICE / float(np.mean(quantiles * (1 - quantiles)))
            return set_aside(losses, design.row_weights, fewest, price, design.resolution)

        if len(quantiles) > 1:
            # An outer quantile may lie among the outliers, so the median finds them, and the others give the quantiles.
            offsets = residuals[quantile_rows(residuals, bounded(np.array([0.5]), None)[1], quantiles)]
        return 2 * self._efficiency * bounded(quantiles, offsets)[0]

    def row_losses(self, held_out: Design, y: Floats, fitted: Floats, solutions: list[Solution]) -> Floats:
        residuals, reach = pulled_in(held_out, y, fitted) - fitted, FAR * held_out.y_scale
        offsets = [None if each.offsets is None else each.offsets.clip(-reach, reach) for each in solutions]
        pairs = zip(residuals, offsets, strict=True)
        return np.array([check_losses(row, self._quantiles, offset).mean(axis=0) for row, offset in pairs])


def _efficiency(quantiles: Floats) -> float:
    """At normal errors. As a factor on the deviance, it makes a useless column's gain χ² on one degree of freedom."""
    density = sum(NormalDist().pdf(NormalDist().inv_cdf(quantile)) for quantile in quantiles)
    return density**2 / float((np.minimum.outer(quantiles, quantiles) - np.outer(quantiles, quantiles)).sum())


def check_losses(residuals: Floats, quantiles: Floats, offsets: Floats | None) -> Floats:
    """ρ_τ(r − offset) = (r − offset)·(τ − [r < offset]), with a row for each quantile τ."""
    shifted = residuals[None] if offsets is None else residuals - offsets[:, None]
    above = quantiles[:, None] * shifted
    return np.maximum(above, above - shifted, out=above)
