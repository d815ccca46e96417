"""Rules that say which rows of a table are outliers."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from shrinkcli.errors import blaming
from shrinkcli.regression import SparseLTS, cooks_distance
from shrinkcli.regression.sparse_lts import CUTOFF
from shrinkcli.settings import Settings


class Screening(NamedTuple):
    scores: np.ndarray
    flagged: np.ndarray
    cutoff: float


class OutlierRule(Settings):
    """How outliers are found."""

    rule: Literal["lts", "cook"] = "lts"
    """`lts`: the residual of a default sparse LTS fit, in robust scales; it works for wide tables too. `cook`:
    Cook's distance in the full least-squares fit."""
    cutoff: Annotated[float, Field(gt=0)] | Annotated[str, Field(pattern=r"^\d+(\.\d+)? ?/ ?n$")] | None = None
    """The score past which a row is an outlier: a number, or a number over the rows, as in `4/n`. Defaults to
    2.24 for `lts` and `4/n` for `cook`."""

    def screen(self, X: np.ndarray, y: np.ndarray, fitted: tuple[Any, ...] = ()) -> Screening:
        """Score each row. If the default LTS is among the `fitted` regressors, it is not fitted again."""
        with blaming("outliers"):
            scores = cooks_distance(X, y) if self.rule == "cook" else _lts_scores(X, y, fitted)
        given = self.cutoff or ("4/n" if self.rule == "cook" else CUTOFF)
        cutoff = float(given.partition("/")[0]) / len(y) if isinstance(given, str) else given
        return Screening(scores, np.abs(scores) > cutoff, cutoff)


def _lts_scores(X: np.ndarray, y: np.ndarray, fitted: tuple[Any, ...]) -> np.ndarray:
    default = SparseLTS()
    same = (other for other in fitted if type(other) is SparseLTS and other.get_params() == default.get_params())
    lts = next(same, None) or default.fit(X, y)
    # An exact fit has scale 0, and its rounding errors are no outliers.
    least_scale = max(1e-9 * float(np.median(np.abs(y)) or np.abs(y).max()), np.finfo(float).tiny)
    scores: np.ndarray = (y - lts.predict(X)) / max(lts.scale_, least_scale)
    return scores
