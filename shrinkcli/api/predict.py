"""Predictions for new rows, from the model that a selection concluded with."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shrinkcli.api.result import Result, load
from shrinkcli.common.errors import InputError
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.results.tables import write_csv
from shrinkcli.sources.tables.coding import column_names
from shrinkcli.sources.tables.new_rows import read_new_rows

_HEADERS = [b"row,prediction", b"row,name,prediction"]


class Predictions(NamedTuple):
    table: pd.DataFrame
    notes: list[str]


def predict(
    result: Result | str | os.PathLike[str],
    table: pd.DataFrame | str | os.PathLike[str],
    *,
    missing: str | float | Sequence[str | float] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.Series:
    """Predict the target for each row of a DataFrame or file, with the model of a selection or of its folder.

    A row that lacks a value which the model needs gets NaN. A missing column or an unseen level raises `ValueError`.
    """
    source = Path(table) if isinstance(table, str | os.PathLike) else table
    reading: dict[str, Any] = {"missing": missing if pd.api.types.is_list_like(missing) else [missing]}
    reading |= {"sheet": sheet, "decimal": decimal, "encoding": encoding}
    with callers_warning_filters:
        found = predictions(result if isinstance(result, Result) else load(result), source, reading).table["prediction"]
    return found if isinstance(source, Path) else found.set_axis(source.index)


def predictions(result: Result, source: pd.DataFrame | Path, reading: dict[str, Any]) -> Predictions:
    if "model" not in result.summary.get("conclusion", {}):
        raise InputError(f"{result.folder or result.title}: this result has no model; `shrink select` makes one")
    model = result.summary["conclusion"]["model"]
    rows = read_new_rows(source, model["coding"], needed=model["variables"], **reading)
    columns = [column for variable in model["coding"]["variables"] for column in column_names(variable)]
    predicted = rows.X @ np.array([model["coef"].get(column, 0.0) for column in columns]) + model["intercept"]
    if result.config["log"]:
        with np.errstate(over="ignore"):
            predicted = np.exp(predicted)
    names = {"name": rows.row_names} if rows.row_names else {}
    return Predictions(
        pd.DataFrame({"row": np.arange(1, len(predicted) + 1), **names, "prediction": predicted}), rows.notes
    )


def write_predictions(table: pd.DataFrame, out: Path) -> None:
    """Only a file of earlier predictions is written over."""
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"{out}: predictions are written as CSV; give --out a name that ends in .csv")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if file.readline(100).strip() not in _HEADERS:
                raise InputError(f"{out}: this file holds something other than predictions; choose another --out")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(table, out)
