"""A response with its expected error: that of its prediction, as a share of the prediction's energy."""

from dataclasses import dataclass, replace

from shrinkcli.response.convolution import Lags
from shrinkcli.response.least_squares import Problem
from shrinkcli.response.length import Extent, find_extent, placed
from shrinkcli.response.model import Model, Noise
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats, Signal

MOST_ERROR = 0.01  # of a response that is trusted
RELATED = 0.1  # chance alone gives a fit of unrelated signals more error than this
_TAIL = 8  # the last of so many parts of a response that has not died out stands for all that follows


@dataclass(frozen=True)
class Fit:
    extent: Extent
    model: Model
    noise: Noise
    covariance: Floats
    """The sums of the diagonals of the taps' covariance matrix."""
    freedom: float
    errors: dict[str, float]
    """The parts of the expected error by their cause, as energies."""
    problem: Problem | None = None
    """That of least squares, if the model is its solution."""
    method: str = "least squares"
    lasso: str = "not tried"
    change_row: int = 0

    @property
    def pair(self) -> Pair:
        return self.noise.pair

    @property
    def unit(self) -> float:
        """What turns the model's weights into units of output per unit of input."""
        return self.pair.d.level / self.pair.x.level

    @property
    def shares(self) -> dict[str, float]:
        energy = self.pair.energy(self.model.weights)
        return {cause: max(error, 0) / energy for cause, error in self.errors.items()}

    @property
    def error(self) -> float:
        return sum(self.shares.values())

    def with_errors(self, **errors: float) -> "Fit":
        return replace(self, errors=self.errors | errors)


def fit_pair(pair: Pair) -> Fit:
    """Least squares on the lags that the response needs."""
    extent = find_extent(pair)
    fit = fit_lags(extent, extent.lags)
    weights, chance = fit.model.weights, fit.errors["imprecise"]
    tail = pair.energy(weights[-len(weights) // _TAIL :]) - chance / _TAIL if extent.too_long else 0.0
    return fit.with_errors(imprecise=chance * (1 + extent.missed / fit.freedom), too_long=tail)


def fit_lags(extent: Extent, lags: Lags) -> Fit:
    problem = Problem(extent.problem.noise, lags, extent.trial)
    errors = {"imprecise": problem.pair.expected_energy(problem.covariance)}
    return Fit(extent, problem.solve(), problem.noise, problem.covariance, problem.freedom, errors, problem)


def fit_arrays(x: Floats, d: Floats) -> Fit | None:
    """For a question on the side. None if either is constant."""
    first, second = Signal(x), Signal(d)
    return None if first.is_constant or second.is_constant else fit_pair(Pair(first, second))


def with_length(whole: Fit, taps: int) -> Fit:
    lags = placed(whole.model, taps)
    fit = fit_lags(whole.extent, lags) if whole.problem else replace(whole, model=whole.model.on(lags))
    errors = whole.errors | {"imprecise": fit.errors["imprecise"]}
    if lags.joined(whole.model.lags) != lags:
        chance = abs(whole.errors["imprecise"] - errors["imprecise"])
        errors["cut_short"] = whole.pair.energy(whole.model.minus(fit.model)) - chance
    return replace(fit, errors=errors, change_row=whole.change_row)
