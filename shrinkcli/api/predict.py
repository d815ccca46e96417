"""Predictions for new rows, from the model that a selection concluded with."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.api.result import Result, load
from shrinkcli.common.errors import InputError
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.common.wording import counted
from shrinkcli.results.tables import write_csv
from shrinkcli.sources.tables.coding import column_names
from shrinkcli.sources.tables.new_rows import read_new_rows

_HEADER = re.compile(rb"row,(name,)?prediction(,low,high,outside)?")
_FAR_OUTSIDE = 0.5  # of the width of the fitted range


def predict(
    result: Result | str | os.PathLike[str],
    table: pd.DataFrame | str | os.PathLike[str],
    *,
    intervals: bool = False,
    missing: str | float | Sequence[str | float] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.Series | pd.DataFrame:
    """Predict the target for each row of a DataFrame or file, with the model of a selection or of its folder.

    A row that lacks a value which the model needs gets NaN. A missing column or an unseen level raises `ValueError`.
    With `intervals`, the result is a DataFrame: `prediction`, the ends `low` and `high` of a 95 % interval, and
    `outside`, which names the row's variables that lie far outside the fitted range.
    """
    source = Path(table) if isinstance(table, str | os.PathLike) else table
    reading: dict[str, Any] = {"missing": missing if pd.api.types.is_list_like(missing) else [missing]}
    reading |= {"sheet": sheet, "decimal": decimal, "encoding": encoding}
    with callers_warning_filters:
        found, _ = predictions(result if isinstance(result, Result) else load(result), source, reading)
    found = found if isinstance(source, Path) else found.set_axis(source.index)
    return found[["prediction", "low", "high", "outside"]] if intervals else found["prediction"]


def predictions(result: Result, source: pd.DataFrame | Path, reading: dict[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    if "model" not in result.summary.get("conclusion", {}):
        raise InputError(f"{result.folder or result.title}: this result has no model; `shrink select` makes one")
    model = result.summary["conclusion"]["model"]
    rows = read_new_rows(source, model["coding"], needed=model["variables"], **reading)
    columns = [column for variable in model["coding"]["variables"] for column in column_names(variable)]
    predicted = rows.X @ np.array([model["coef"].get(column, 0.0) for column in columns]) + model["intercept"]
    table = _with_intervals(predicted, model)
    if result.config["log"]:
        with np.errstate(over="ignore"):
            table[:] = np.exp(table)
    if rows.row_names:
        table.insert(0, "name", rows.row_names)
    table.insert(0, "row", np.arange(1, len(table) + 1))
    table["outside"] = _outside(pd.DataFrame(rows.X, columns=columns, copy=False), model.get("ranges", {}))
    far = table["row"][table["outside"] != ""]
    note = f"Far outside the fitted range, so not to be trusted: {counted(len(far), 'row')}, from row {far.min()}."
    return table, [*rows.notes, *[note] * bool(len(far))]


def _with_intervals(predicted: np.ndarray, model: dict[str, Any]) -> pd.DataFrame:
    """Of two outcomes, an interval keeps the nearer, and the other if it is within its margin: a conformal set."""
    below, above = np.broadcast_to(np.array(model.get("margin"), float), 2)
    low, high = predicted - below, predicted + above
    if outcomes := model.get("outcomes"):
        (no, yes), middle = outcomes, np.mean(outcomes)
        low = np.select([np.isnan(low), (low <= no) | (predicted < middle)], [np.nan, no], yes)
        high = np.select([np.isnan(high), (high >= yes) | (predicted >= middle)], [np.nan, yes], no)
        predicted = predicted.clip(no, yes)
    return pd.DataFrame({"prediction": predicted, "low": low, "high": high})


def _outside(values: pd.DataFrame, ranges: dict[str, list[float]]) -> pd.Series:
    names = pd.Series("", values.index)
    for name, (low, high) in ranges.items():
        reach = _FAR_OUTSIDE * (high - low)
        names[(values[name] < low - reach) | (values[name] > high + reach)] += f", {name}"
    return names.str.removeprefix(", ")


def write_predictions(table: pd.DataFrame, out: Path) -> None:
    """Only a file of earlier predictions is written over."""
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"{out}: predictions are written as CSV; give --out a name that ends in .csv")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if not _HEADER.fullmatch(file.readline(100).strip()):
                raise InputError(f"{out}: this file holds something other than predictions; choose another --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(table, out)
