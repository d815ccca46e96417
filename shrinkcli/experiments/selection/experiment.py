"""`kind: selection`: which variables of one table matter, and the model to use."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from shrinkcli.claims.evidence import HELD_OUT, Scope, Subject
from shrinkcli.common.errors import SettingError, blaming, require_known
from shrinkcli.config.settings import Choice, ChosenFrom
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.regression_methods import PAPER_METHODS, SMALL_TABLE, RegressionMethods
from shrinkcli.experiments.selection.analysis import Analysis
from shrinkcli.experiments.selection.outliers import OutlierRule
from shrinkcli.experiments.selection.tables import PublishedFit
from shrinkcli.inference.data import Data, refuse_extreme_sizes, with_log_target
from shrinkcli.inference.dependence import with_evident_groups, without_copies
from shrinkcli.runner.runner import Runner
from shrinkcli.sources.datasets import DATASETS, Dataset

RowSet = Literal["all", "clean"]

_LEAST_ROWS = 8
_LEAST_GROUPS = 4


class Selection(Experiment):
    """Which variables of one table matter, which each regressor selects, and how well it predicts."""

    kind: Literal["selection"]
    data: Annotated[Choice[Dataset], ChosenFrom(DATASETS)]
    """The table."""
    methods: RegressionMethods = Field(PAPER_METHODS, validate_default=True)
    """Regressors by name. Defaults to the paper's six, each tuning itself."""
    keep: list[str] = Field(default_factory=list)
    """Variables that are in every model of the built-in estimators, without a penalty."""
    log: bool = False
    """Fit the natural logarithm of the target."""
    dependence: Literal["auto", "none", "neighbours"] = "auto"
    """Whether neighbouring rows depend on each other, as in a time series. `auto` finds out, and also looks for
    subjects and for copied rows. A table with `groups` goes by those."""
    conclusion: bool | None = None
    """Say which variables are firm, and which model to use. Defaults to true, except with `published_sizes`."""
    outliers: OutlierRule = Field(dict[str, Any](), validate_default=True)
    """How outliers are found."""
    rows: list[RowSet] = Field(["all"], min_length=1)
    """Fit on `all` rows, on the `clean` ones that are not outliers, or on both."""
    published: dict[str, dict[RowSet, PublishedFit]] = Field(default_factory=dict)
    """A published table to compare with, by method and rows."""
    published_sizes: bool = False
    """Fit each published cell with at most its number of variables, in place of tuning."""
    folds: int = Field(5, ge=2, le=1000)
    """The folds of the cross-validation that gives the held-out error."""
    repeats: int = Field(1, ge=0, le=1000)
    """How often the cross-validation is repeated; 0 leaves it out."""
    subsamples: int | None = Field(None, ge=0, le=100_000)
    """How many halves of the rows are refitted, in complementary pairs, to see how often each variable is selected.
    For a conclusion, it defaults to 50, or to 20 on a table of more than 100,000 cells."""
    all_shares: bool = False
    """Refit every method on the halves, and not only Huber or the method that stands in for it."""
    paths: bool = True
    """Store and draw the coefficient paths."""
    correlated: float = Field(0.7, gt=0, le=1)
    """The size of correlation from which the report lists two variables as strongly correlated."""

    def scope(self) -> Scope:
        metrics = ["median_squared_error", "size", *(HELD_OUT if self.repeats else [])]
        return Scope(list(self.methods), metrics, self.rows, self._data.table.variables, list(self.published_cells))

    def check(self) -> None:
        table = self._data.table
        if len(table.y) < max(_LEAST_ROWS, self.folds if self.repeats else 0):
            raise SettingError(
                "data", f"{len(table.y)} complete rows are too few; it takes {_LEAST_ROWS}, and one for each fold"
            )
        if table.groups is not None and (count := len(np.unique(table.groups))) < _LEAST_GROUPS:
            raise SettingError(
                "data.groups",
                f"{count} are too few to resample; it takes {_LEAST_GROUPS}. Name the column in --keep instead",
            )
        refuse_extreme_sizes(table)
        if len(set(self.rows)) < len(self.rows):
            raise SettingError("rows", "names the same rows twice")
        require_known("published", self.published, list(self.methods))
        for (name, rows), cell in self.published_cells.items():
            require_known(f"published.{name}.{rows}.selected", cell.selected, table.variables)
            with blaming(f"published.{name}"):
                self.method_on(name, rows).build()
        super().check()

    def question(self) -> dict[str, str]:
        return {
            "target": self._data.table.target,
            "sheet": (self.data.arguments.get("sheet") or "").casefold(),
            "scale": "log" if self.log else "linear",
        }

    def holds_the_gil(self) -> bool:
        return self._cells <= SMALL_TABLE

    def bytes_needed(self, workers: int) -> float:
        return 2 * self._data.table.X.nbytes + 32 * workers * self._cells

    def run(self, runner: Runner) -> Outcome:
        return Analysis(self, self._data, runner).run()

    @property
    def concludes(self) -> bool:
        return not self.published_sizes if self.conclusion is None else self.conclusion

    @property
    def halves(self) -> int:
        if self.subsamples is not None:
            return self.subsamples + self.subsamples % 2
        return (50 if self._cells <= 100_000 else 20) if self.concludes else 0

    @property
    def published_cells(self) -> dict[Subject, PublishedFit]:
        return {(name, rows): cell for name in self.methods for rows, cell in self.published.get(name, {}).items()}

    def method_on(self, name: str, rows: str) -> Choice[Any]:
        """The method as it is fitted to these rows. One that cannot be held to a size is fitted as it is."""
        method, cell = self.methods[name], self.published_cells.get((name, rows))
        if not (self.published_sizes and cell and hasattr(method.build(), "max_features")):
            return method
        return replace(method, arguments=method.arguments | {"max_features": len(cell.selected)})

    @property
    def _cells(self) -> int:
        return len(self._data.y) * len(self._data.columns_of())

    @cached_property
    def _data(self) -> Data:
        table = self.data.build().load()
        if self.dependence == "auto":
            table = without_copies(with_evident_groups(table, keep=self.keep))
        return Data.of(with_log_target(table) if self.log else table, self.keep)
