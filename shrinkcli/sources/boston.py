"""The table of the regression paper."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shrinkcli.sources.tables.table import Table, read_table

# The form in which the columns enter Harrison and Rubinfeld's own equation.
_TRANSFORMS = {"nox": np.square, "rm": np.square, "dis": np.log, "rad": np.log, "lstat": np.log}


@dataclass
class Boston:
    """Boston housing (Harrison and Rubinfeld, 1978): 506 tracts, 13 predictors, and the target `medv`."""

    transforms: bool = False
    """Square `nox` and `rm`, and take logarithms of `dis`, `rad` and `lstat`, as Harrison and Rubinfeld did."""
    log_target: bool = False
    """Predict the logarithm of `medv`."""
    unit_range: bool = False
    """Scale each predictor to run from 0 to 1, after any transform."""

    def load(self) -> Table:
        table = _as_published()
        X = table.X.copy(order="K")
        for name, transform in _TRANSFORMS.items() if self.transforms else ():
            column = table.columns.index(name)
            X[:, column] = transform(X[:, column])
        if self.unit_range:
            X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
        return replace(table, X=X, y=np.log(table.y) if self.log_target else table.y.copy())


@functools.cache
def _as_published() -> Table:
    return read_table(Path(__file__).with_name("data") / "boston.csv", "medv", encoding="utf-8")
