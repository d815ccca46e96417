"""What each method of a selection selects, as the paper shows it: the table and the coefficients."""

from typing import Any

import pandas as pd

from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

MOST_SHOWN = 40


def selection_table(result: ResultData) -> TextTable:
    stored, concludes = result.tables["selection"], "conclusion" in result.summary
    how = "Each method's own choice from one fit, with no test. " * concludes
    how += "Error is the median squared error on the rows that were fitted."
    if result.config["published_sizes"]:
        how += " Each model's size is taken from the published table; the set and the error are ours."
    rows = [[result.label(method), *cells] for method, *cells in cells_of(stored)]
    in_terminal = not (concludes or "printed_tables" in result.summary)
    return TextTable("Selection", list(stored), rows, how, file="selection", in_terminal=in_terminal)


def coefficients_table(result: ResultData) -> TextTable:
    how = "Each method's own, in the data's units. Columns that no method selects are left out."
    header, rows = ["Variable", *fits_by_label(result)], cells_of(result.tables["coefficients"])
    in_terminal = not (result.config["published"] or "conclusion" in result.summary)
    return TextTable("Coefficients", header, rows, how, file="coefficients", in_terminal=in_terminal)


def fits_by_label(result: ResultData) -> dict[str, dict[str, Any]]:
    return {fit_label(result, fit["method"], fit["rows"]): fit for fit in result.summary["fits"]}


def fit_label(result: ResultData, method: str, rows: str) -> str:
    """The lasso that is tuned by cross-validation joins the config's methods as a candidate for the model."""
    is_added = method.startswith("lasso_cv") and method not in result.config["methods"]
    label = "Cross-validated lasso" if is_added else result.label(method)
    return label if result.config["rows"] == ["all"] else f"{label} ({rows})"


def cells_of(table: pd.DataFrame) -> list[list[Any]]:
    return list(table.to_numpy(object, na_value=None).tolist())


def stored_table(result: ResultData, name: str, title: str, note: str, file: str = "") -> TextTable:
    table = result.tables[name]
    return TextTable(title, list(table), cells_of(table), note, file=file, in_terminal=False)
