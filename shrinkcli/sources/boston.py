"""The table of the regression paper."""

from dataclasses import dataclass
from pathlib import Path

from shrinkcli.sources.tables.table import Table, read_table


@dataclass
class Boston:
    """Boston housing (Harrison and Rubinfeld, 1978): 506 tracts, 13 predictors, and the target `medv`."""

    def load(self) -> Table:
        return read_table(Path(__file__).with_name("data") / "boston.csv", "medv")
