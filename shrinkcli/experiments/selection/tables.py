"""The paper's two tables: what each method selects, and its coefficients. Methods go by name, for scripts."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from shrinkcli.claims.claims import set_difference
from shrinkcli.claims.evidence import Subject

if TYPE_CHECKING:
    from shrinkcli.experiments.selection.experiment import PublishedFit


def selection_table(fits: list[dict[str, Any]], published: dict[Subject, "PublishedFit"]) -> pd.DataFrame:
    rows = []
    for fit in fits:
        failed, selected = fit.get("fit_failed"), fit["selected"]
        own = [None, "failed", None] if failed else [len(selected), ", ".join(selected), fit["median_squared_error"]]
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
