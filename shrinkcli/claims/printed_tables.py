"""A paper's printed tables, with our number beside each cell and a verdict on the two.

Both are Monte Carlo estimates, so their gap, less the paper's rounding, is judged against the standard error of a
difference. A cell is reproduced within the 95 % limit. One in twenty lies beyond that by chance, so it is not
reproduced only beyond Bonferroni's limit for the whole table, and is undecided in between.

The paper's standard error is the printed one, or ours scaled to its number of runs if that is larger. A share or a
count that never varied in our runs still has a variance: at least f(1 − f), if f is the fraction in its pooled mean.
For shares, this gives the usual test of two proportions.
"""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from statistics import NormalDist
from typing import Any

from pydantic import Field

from shrinkcli.claims.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.claims.evidence import Row, Scope, beyond
from shrinkcli.claims.grid import OFF_GRID, Grid, Point, value_text
from shrinkcli.common.errors import SettingError, blaming, require_known
from shrinkcli.common.metrics import metric_of
from shrinkcli.common.wording import listed
from shrinkcli.config.settings import Name, Settings

SET = "selected"
_NUMBER = re.compile(r"(-?\d*\.?\d+(?:e[-+]?\d{1,2})?)(?: *\((\d*\.?\d+)\))?")
_Z_95, _MOST_READINGS_SHOWN = NormalDist().inv_cdf(0.975), 3


class PrintedColumn(Settings):
    """One column of a printed table."""

    label: Name
    """Its heading."""
    metric: str
    """A metric of `summary.json`, or `selected` for the set of variables in a selection."""
    method: str | None = None
    """The method, unless each row names its own."""
    rows: str = "all"
    """In a selection, the fit that is meant: on `all` rows, or on the `clean` ones."""


class PrintedTable(Settings):
    """A table as a paper prints it."""

    title: Name
    """What the paper calls it."""
    runs: int | None = Field(None, ge=1)
    """The paper's number of runs, which sets its Monte Carlo error."""
    by: list[str] = Field(default_factory=list)
    """What each row starts with: `method`, or an axis of the sweep by its first key. Any other axis gives readings."""
    columns: list[PrintedColumn] = Field(min_length=1)
    """What the cells of a row are."""
    rows: list[list[Any]] = Field(min_length=1)
    """Each has its values for `by`, as the sweep names them, and then its cells. A cell is a number, one with its
    standard error as in `0.414 (0.046)`, a list of variables, or null."""

    def check(self, grid: Grid, scope: Scope) -> None:
        axes = {axis.key: list(map(axis.value_name, range(len(axis.steps)))) for axis in grid.axes}
        known = axes | {"method": list(scope.methods)}
        require_known("by", self.by, known)
        for index, column in enumerate(self.columns):
            with blaming(f"columns.{index}"):
                require_known("metric", [column.metric], [*scope.columns, *[SET] * bool(scope.variables)])
                require_known("rows", [column.rows], scope.rows)
                if (column.method is None) != ("method" in self.by):
                    raise SettingError("method", "should be named either here or under 'by'")
                require_known("method", filter(None, [column.method]), scope.methods)
        for index, row in enumerate(self.rows):
            if len(row) != len(self.by) + len(self.columns):
                raise SettingError(f"rows.{index}", f"should have {len(self.by)} names and {len(self.columns)} cells")
            for key, name in zip(self.by, row, strict=False):
                require_known(f"rows.{index}", [value_text(name)], known[key])
            for column, cell in zip(self.columns, row[len(self.by) :], strict=True):
                if column.metric == SET and isinstance(cell, list):
                    require_known(f"rows.{index}", map(str, cell), scope.variables)
                elif cell is not None and (column.metric == SET or not _NUMBER.fullmatch(str(cell))):
                    wanted = "a list of variables" if column.metric == SET else "a number, as in 0.41 or 0.41 (0.05)"
                    raise SettingError(f"rows.{index}", f"{column.label} should be {wanted}, not {cell!r}")

    def compared(self, config: dict[str, Any], found: Sequence[list[Row]]) -> dict[str, Any]:
        """`found` has each point's rows of sweep.csv."""
        grid, cells = Grid(config), [row[len(self.by) :] for row in self.rows]
        points = grid.points()
        count = sum(cell is not None for row in cells for cell in row)
        far = NormalDist().inv_cdf(1 - 0.025 / max(count, 1))
        printed = zip(*map(_column_of_cells, zip(*cells, strict=True)), strict=True)
        rows = []
        for row, own in zip(self.rows, printed, strict=True):
            names = dict(zip(self.by, map(value_text, row), strict=False))
            readings = _readings(grid, points, names)
            shown = list(readings.values())[: None if len(readings) <= _MOST_READINGS_SHOWN else 1]
            for column, cell in zip(self.columns, own, strict=True):
                if cell:
                    cell |= {"method": column.method or names["method"], "rows": column.rows, "metric": column.metric}
                    cell |= _claim_on(cell, config["claims"])
                    runs = [points[index].settings.get("runs", config.get("runs", 1)) for index in readings]
                    ours = [self._ours(cell, found[index], n, far) for index, n in zip(readings, runs, strict=True)]
                    cell |= {"ours": ours[: len(shown)], "agreeing": sum(one["verdict"] == REPRODUCED for one in ours)}
            rows.append({"names": list(names.values()), "readings": len(readings), "shown": shown, "cells": list(own)})
        return {"title": self.title, "by": self.by, "columns": [one.label for one in self.columns], "rows": rows}

    def _ours(self, cell: dict[str, Any], rows: list[Row], runs: int, far: float) -> dict[str, Any]:
        metric, printed = cell["metric"], cell["printed"]
        own = (row for row in rows if (row["method"], row.get("fitted_on", "all")) == (cell["method"], cell["rows"]))
        row = next(own, {})
        value = row.get(metric)
        if value is None or value != value or row.get("failed", 0) > 0 or row.get("diverged", 0) > 0:
            return {"value": None, "verdict": UNDECIDED}
        if metric == SET:
            return {"value": value, "verdict": REPRODUCED if set(value) == set(printed) else NOT_REPRODUCED}
        high = row.get(f"{metric}_high", value)
        variance = ((high - value) / _Z_95) ** 2
        if high == high and runs > 1 and metric_of(metric).unit in ("share of runs", "count"):
            fraction = (value * runs + printed * (self.runs or runs)) / (runs + (self.runs or runs)) % 1
            variance = max(variance, fraction * (1 - fraction) / runs)
        theirs = max(cell["standard_error"] ** 2, variance * runs / self.runs if self.runs else 0)
        gap, error = beyond(abs(value - printed), cell["tolerance"]), math.sqrt(variance + theirs)
        verdict = REPRODUCED if gap <= _Z_95 * error else NOT_REPRODUCED if gap > far * error else UNDECIDED
        return {"value": value, "high": high, "verdict": verdict}


def printed_tables(config: dict[str, Any]) -> list[PrintedTable]:
    """Those under `paper`, and the one that a selection gives as `published`."""
    tables = [PrintedTable.model_validate(table) for table in (config["paper"] or {}).get("tables", [])]
    if published := config.get("published"):
        fits = {"all": "on all rows", "clean": "without outliers"}
        parts = [("selected", SET, "Variables"), ("error", "median_squared_error", "Error")]
        places = [(rows, *part) for rows in config["rows"] for part in parts]
        columns = [{"label": f"{noun} {fits[rows]}", "metric": one, "rows": rows} for rows, _, one, noun in places]
        cells = [[name, *(own.get(rows, {}).get(key) for rows, key, *_ in places)] for name, own in published.items()]
        table = {"title": "The published table", "by": ["method"], "columns": columns, "rows": cells}
        tables.append(PrintedTable.model_validate(table))
    return tables


def beside_ours(config: dict[str, Any], found: Sequence[list[Row]]) -> dict[str, Any]:
    """The entry for summary.json, if the config has a printed table."""
    tables = [table.compared(config, found) for table in printed_tables(config)]
    return {"printed_tables": tables} if tables else {}


def _column_of_cells(cells: Sequence[Any]) -> list[dict[str, Any]]:
    """YAML drops a number's last zeros, so each is taken to have as many decimals as any in its column."""
    numbers = {str(cell): match for cell in cells if (match := _NUMBER.fullmatch(str(cell)))}
    decimals = max([0, *(-int(Decimal(match[1]).as_tuple().exponent) for match in numbers.values())])
    rounding = {"decimals": decimals, "tolerance": 0.5 * 10.0**-decimals}
    return [
        {"printed": float(match[1]), "standard_error": float(match[2] or 0)} | rounding
        if (match := numbers.get(str(cell)))
        else ({} if cell is None else {"printed": list(map(str, cell))})
        for cell in cells
    ]


def _claim_on(cell: dict[str, Any], claims: list[dict[str, Any]]) -> dict[str, Any]:
    """A claim on the same printed number lends the cell its tolerance, so that the two agree."""
    for index, claim in enumerate(claims):
        if claim.get("printed") and (claim["method"], claim["rows"]) == ([cell["method"]], cell["rows"]):
            if claim["type"] == "set_equals" and cell["metric"] == SET:
                return {"claim": index}
            if (claim.get("metric"), claim.get("value")) == (cell["metric"], cell["printed"]):
                return {"claim": index, "tolerance": claim["tolerance"]}
    return {}


def _readings(grid: Grid, points: Sequence[Point], names: dict[str, str]) -> dict[int, str]:
    """The points that a row speaks of, each with what sets it apart. The nearest to the config's settings is first."""
    told = {}
    for index, point in enumerate(points):
        if all(grid.name_at(point, axis) == names[axis.key] for axis in grid.axes if axis.key in names):
            changes = grid.changes(point, [axis for axis in grid.axes if axis.key not in names])
            apart = len(changes) + (OFF_GRID in point.levels) * len(grid.axes)
            told[index] = apart, (point.name or listed(changes)) + ", found by a search" * point.searched
    return {index: told[index][1] for index in sorted(told, key=lambda index: told[index][0])}
