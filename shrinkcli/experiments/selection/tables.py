"""Stored tables: what each method selects, its coefficients, and how columns were read. Methods go by name."""

from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.claims.claims import set_difference
from shrinkcli.claims.evidence import Subject
from shrinkcli.config.settings import Settings
from shrinkcli.sources.tables.table import Table


class PublishedFit(Settings):
    """One cell of a published table."""

    selected: list[str]
    """The variables that it lists."""
    error: float | None = None
    """The median squared error that it gives."""


def selection_table(fits: list[dict[str, Any]], published: dict[Subject, PublishedFit]) -> pd.DataFrame:
    rows = []
    for fit in fits:
        failed, selected = fit.get("fit_failed"), fit["selected"]
        own: list[Any] = [len(selected), ", ".join(selected), fit["median_squared_error"]]
        if failed:
            own = [None, "failed", None]
        if cell := published.get((fit["method"], fit["rows"])):
            difference = "" if failed else set_difference(selected, cell.selected) or "same"
            own += [", ".join(cell.selected), cell.error, difference]
        rows.append([fit["method"], fit["rows"], *own])
    header = ["Method", "Rows", "Size", "Selected", "Error", "Published", "Its error", "Ours against it"]
    return pd.DataFrame(rows, columns=header if published else header[:5])


def coefficients_table(fits: list[dict[str, Any]]) -> pd.DataFrame:
    """Columns that no method selects are left out."""
    on_all_rows = all(fit["rows"] == "all" for fit in fits)
    header = [fit["method"] if on_all_rows else f"{fit['method']} ({fit['rows']})" for fit in fits]
    rows = [
        [column, *(None if fit.get("fit_failed") else fit["coef"].get(column, 0.0) for fit in fits)]
        for column in dict.fromkeys(column for fit in fits for column in fit["coef"])
    ]
    rows.append(["(intercept)", *(fit["intercept"] for fit in fits)])
    return pd.DataFrame(rows, columns=["Variable", *header])


def columns_table(table: Table, is_log: bool) -> pd.DataFrame:
    """The target and each variable, with their ranges or levels in the rows that were used."""
    rows, firsts = [], table.variable_of.searchsorted(range(len(table.variables)))
    y = np.exp(table.y) if is_log else table.y
    lows, highs = [y.min(), *table.X.min(axis=0)[firsts]], [y.max(), *table.X.max(axis=0)[firsts]]
    for own, low, high in zip([table.coding["target"], *table.coding["variables"]], lows, highs, strict=True):
        read = [low, high, ""]
        if own["kind"] == "category":
            levels = [own["baseline"], *own["levels"]]
            read = [None, None, f"{len(levels):,}: {', '.join(levels[:12])}{', ...' * (len(levels) > 12)}"]
        rows.append([own["name"], own["kind"], own.get("unit"), *read, table.missing.get(own["name"], 0)])
    return pd.DataFrame(rows, columns=["Column", "Type", "Unit", "Lowest", "Highest", "Levels", "Missing"])
