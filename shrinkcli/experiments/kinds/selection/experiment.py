"""`kind: selection`: which variables of one table each regressor selects, and how well it predicts."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from shrinkcli.errors import SettingError, blaming, require_known
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.evidence import HELD_OUT, Evidence, Measure, Scope, Subject
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.experiments.kinds.regression_methods import (
    PAPER_METHODS,
    SMALL_TABLE,
    RegressionMethods,
    coefficients,
    predictions,
    warm_up,
)
from shrinkcli.experiments.kinds.selection.correlation import correlated_groups, correlation
from shrinkcli.experiments.kinds.selection.fitting import Fit, Fitter
from shrinkcli.experiments.kinds.selection.outliers import OutlierRule
from shrinkcli.experiments.kinds.selection.refits import Refits
from shrinkcli.regression import ShrinkageRegressor
from shrinkcli.settings import Choice, ChosenFrom, Settings
from shrinkcli.sources.datasets import DATASETS, Dataset
from shrinkcli.sources.tables.table import Table

RowSet = Literal["all", "clean"]

_LEAST_ROWS = 8


class PublishedFit(Settings):
    """One cell of a published table."""

    selected: list[str]
    """The variables that it lists."""
    error: float | None = None
    """The median squared error that it gives."""


class Selection(Experiment):
    """Which variables of one table each regressor selects, and how well it predicts."""

    kind: Literal["selection"]
    data: Annotated[Choice[Dataset], ChosenFrom(DATASETS)]
    """The table."""
    methods: RegressionMethods = Field(PAPER_METHODS, validate_default=True)
    """Regressors by name. Defaults to the paper's six, each tuning itself."""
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
    subsamples: int = Field(50, ge=0, le=100_000)
    """How many halves of the rows are refitted, to see how often each variable is selected."""
    paths: bool = True
    """Store and draw the coefficient paths."""
    correlated: float = Field(0.7, gt=0, le=1)
    """The size of correlation that joins two variables in a group."""

    def scope(self) -> Scope:
        metrics = ["median_squared_error", "size", *(HELD_OUT if self.repeats else [])]
        return Scope(list(self.methods), metrics, self.rows, self._table.variables, list(self._published))

    def check(self) -> None:
        count = len(self._table.y)
        if count < max(_LEAST_ROWS, self.folds if self.repeats else 0):
            raise SettingError(
                "data", f"{count} complete rows are too few; it takes {_LEAST_ROWS}, and one for each fold"
            )
        if len(set(self.rows)) < len(self.rows):
            raise SettingError("rows", "names the same rows twice")
        require_known("published", self.published, list(self.methods))
        for (name, rows), cell in self._published.items():
            require_known(f"published.{name}.{rows}.selected", cell.selected, self._table.variables)
            with blaming(f"published.{name}"):
                self._method(name, rows).build()
        super().check()

    def question(self) -> dict[str, str]:
        return {"target": self._table.target, "sheet": self.data.arguments.get("sheet") or ""}

    def holds_the_gil(self) -> bool:
        return self._table.X.size <= SMALL_TABLE

    def warm_up(self) -> None:
        warm_up(self.methods)

    def bytes_needed(self, workers: int) -> float:
        return self._table.X.nbytes * (2 + 4 * workers)

    def run(self, runner: Runner) -> Outcome:
        table, fitter = self._table, Fitter(self._table, self.seed)
        fits = self._fits("all", np.ones(len(table.y), dtype=bool))
        fitted = list(runner.map("Fits", fitter.fit, list(fits.values())))
        screening = self.outliers.screen(table.X, table.y, tuple(fitted))
        fits |= (clean_fits := self._fits("clean", ~screening.flagged))
        fitted += runner.map("Fits without outliers", fitter.fit, list(clean_fits.values()))
        regressors = dict(zip(fits, fitted, strict=True))

        evidence = Evidence(correlation=partial(correlation, table))
        evidence.published = {subject: cell.selected for subject, cell in self._published.items()}
        records = {subject: _record(fitter, subject, fits[subject], regressors[subject], evidence) for subject in fits}
        summary = {
            "target": table.target,
            "row_count": len(table.y),
            "variables": table.variables,
            "notes": table.notes + _target_notes(table),
            "outliers": table.row_numbers[screening.flagged].tolist(),
            "outlier_lines": table.lines[screening.flagged].tolist(),
            "outlier_cutoff": screening.cutoff,
            "correlated": correlated_groups(table, self.correlated),
            "fits": list(records.values()),
        }
        scores = {"row": table.row_numbers, "line": table.lines, "score": screening.scores}
        result = Outcome(
            summary, {"outliers": pd.DataFrame(scores | {"outlier": screening.flagged.astype(int)})}, evidence
        )
        runner.watcher.preview(self.to_data(), summary)

        refits = Refits(runner, fitter, fits, regressors)
        if self.paths and runner.details and (paths := refits.paths(self.rows[0])):
            result.tables["paths"] = pd.concat(paths)
        if self.repeats:
            result.tables["folds"] = folds = refits.cross_validate(self.folds, self.repeats, self.outliers)
            for subject, errors in zip(fits, np.split(folds[HELD_OUT].to_numpy(), len(fits)), strict=True):
                for metric, values in zip(HELD_OUT, errors.T.copy(), strict=True):
                    evidence.measures[subject][metric] = Measure.mean_of(values, overlap=1 / (self.folds - 1))
        if self.subsamples and runner.details:
            result.tables["stability"] = refits.stability(self.subsamples)
        for subject, record in records.items():
            record |= evidence.summary_of(*subject)
        return result

    @cached_property
    def _table(self) -> Table:
        return self.data.build().load()

    @property
    def _published(self) -> dict[Subject, PublishedFit]:
        return {(name, rows): cell for name, cells in self.published.items() for rows, cell in cells.items()}

    def _method(self, name: str, rows: str) -> Choice[Any]:
        method, cell = self.methods[name], self._published.get((name, rows))
        if not (self.published_sizes and cell):
            return method
        if not isinstance(method.build(), ShrinkageRegressor):
            raise ValueError("only a built-in estimator can be fitted at a published size")
        return replace(method, arguments=method.arguments | {"max_features": len(cell.selected)})

    def _fits(self, rows: str, mask: np.ndarray) -> dict[Subject, Fit]:
        return {(name, rows): Fit(name, self._method(name, rows), mask) for name in self.methods if rows in self.rows}


def _target_notes(table: Table) -> list[str]:
    values, counts = np.unique(table.y, return_counts=True)
    if len(values) == 1 or 2 * counts.max() <= len(table.y):
        return []
    return [
        f"{counts.max() / len(table.y):.0%} of the target is {values[counts.argmax()]:g}. The robust methods take that "
        "for the rule and the other rows for outliers, so of the six only the lasso suits this target."
    ]


def _record(fitter: Fitter, subject: Subject, fit: Fit, regressor: Any, evidence: Evidence) -> dict[str, Any]:
    """Describe a fit for the summary, and add it to the evidence."""
    table, (X, y) = fitter.table, fitter.part(fit.rows)
    coef, predicted = coefficients(regressor, X.shape[1]), predictions(regressor, X)
    selected = [name for name, chosen in zip(table.variables, fitter.selected(regressor), strict=True) if chosen]
    error = float(np.median((y - predicted) ** 2))
    evidence.selected[subject] = selected
    evidence.measures[subject] = {"median_squared_error": Measure(error), "size": Measure(len(selected))}
    return {
        "method": subject[0],
        "rows": subject[1],
        "alpha": getattr(regressor, "alpha_", None),
        "selected": selected,
        "coef": {name: value for name, value in zip(table.columns, coef.tolist(), strict=True) if value != 0},
        # Not `intercept_`, which in some regressors belongs to centred columns.
        "intercept": float(np.median(predicted - X @ coef)),
        "median_squared_error": error,
    }
