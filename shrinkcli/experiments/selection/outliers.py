"""Rules that say which rows of a table are outliers."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from shrinkcli.common.errors import blaming
from shrinkcli.common.failures import Failure
from shrinkcli.config.settings import Choice, Settings
from shrinkcli.experiments.selection.fitting import ALL_ROWS, FitTask, Fitter
from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.statistics import resolution, robust_scale
from shrinkcli.regression import SparseLTS, cooks_distance
from shrinkcli.regression.sparse_lts import CUTOFF

DEFAULT_LTS: Choice[Any] = Choice("sparse_lts", SparseLTS, {})
SEARCH = "The search for outliers"


class Screening(NamedTuple):
    scores: np.ndarray
    flagged: np.ndarray
    cutoff: float


class ResistantFit(NamedTuple):
    """The unshrunken fit of the default sparse LTS, which outliers in neither y nor the columns can move."""

    model: Model
    scale: float
    residuals: np.ndarray  # of every row, in units of the scale
    failures: list[Failure]


class OutlierRule(Settings):
    """How outliers are found."""

    rule: Literal["lts", "cook"] = "lts"
    """`lts`: the residual of an unshrunken sparse LTS fit, in robust scales; it works for wide tables too. `cook`:
    Cook's distance in the full least-squares fit."""
    cutoff: Annotated[float, Field(gt=0)] | Annotated[str, Field(pattern=r"^\d+(\.\d+)? ?(/ ?n|\* ?mean)$")] | None = (
        None
    )
    """The score past which a row is an outlier: a number, a number over the rows as in `4/n`, or a multiple of the
    mean score as in `3*mean`. Defaults to 2.24 for `lts` and `4/n` for `cook`."""

    def screen(self, fitter: Fitter, rows: np.ndarray, resistant: ResistantFit | None = None) -> Screening:
        """Score these rows by what they alone show. `resistant` is their resistant fit, if that is known."""
        if self.rule == "cook":
            with blaming("outliers"):
                scores = cooks_distance(fitter.data.table.X[rows], fitter.data.y[rows])
        else:
            scores = (resistant or resistant_fit(fitter, rows)).residuals[rows]
        cutoff = self.cutoff or ("4/n" if self.rule == "cook" else CUTOFF)
        if isinstance(cutoff, str):
            factor = float(cutoff.replace("*", "/").partition("/")[0])
            cutoff = factor * float(np.abs(scores).mean()) if "*" in cutoff else factor / len(scores)
        return Screening(scores, np.abs(scores) > cutoff, cutoff)


def resistant_fit(fitter: Fitter, rows: np.ndarray, place: str = ALL_ROWS) -> ResistantFit:
    """If the search fails, the median stands in for the fit."""
    y, model = fitter.data.y, fitter.relaxed_fit(FitTask(SEARCH, DEFAULT_LTS, rows, place))
    failures = [model] if isinstance(model, Failure) else []
    if isinstance(model, Failure):
        model = _median_model(fitter.data, rows)
    scale = model.scale or 0.0
    if scale <= resolution(y[rows]):  # the fit is exact, and a row that is off by y's last digit is no outlier
        scale = max(_last_digit(y[rows]) / 2, resolution(y[rows]))
    return ResistantFit(model, scale, (y - model.fitted) / scale, failures)


def _last_digit(y: np.ndarray) -> float:
    """The step to which y was rounded, such as 0.01, or else 0."""
    return next((10.0**-decimals for decimals in range(9) if np.array_equal(y.round(decimals), y)), 0.0)


def _median_model(data: Data, rows: np.ndarray) -> Model:
    median, nothing = float(np.median(data.y[rows])), np.zeros_like(data.is_kept)
    coef, fitted = np.zeros(len(data.table.columns)), np.full(len(rows), median)
    return Model(coef, median, fitted, nothing, scale=robust_scale(data.y[rows]))
