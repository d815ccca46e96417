"""Rules that say which rows of a table are outliers."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from shrinkcli.common.errors import blaming
from shrinkcli.config.settings import Settings
from shrinkcli.inference.data import Data, Model
from shrinkcli.regression import cooks_distance
from shrinkcli.regression.sparse_lts import CUTOFF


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

    def screen(self, data: Data, rows: np.ndarray, resistant: Model | None) -> tuple[np.ndarray, np.ndarray, float]:
        """These rows' scores, which of them are flagged, and the cutoff. `lts` needs their `resistant` fit."""
        if self.rule == "cook":
            with blaming("outliers"):
                scores = cooks_distance(data.table.X[rows], data.y[rows])
        else:
            assert resistant
            scores = (data.y - resistant.fitted)[rows] / resistant.scale
        cutoff = self.cutoff or ("4/n" if self.rule == "cook" else CUTOFF)
        if isinstance(cutoff, str):
            factor = float(cutoff.replace("*", "/").partition("/")[0])
            cutoff = factor * float(np.abs(scores).mean()) if "*" in cutoff else factor / len(scores)
        return scores, np.abs(scores) > cutoff, cutoff
