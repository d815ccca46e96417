"""The metrics and the methods in sweep.csv, as a sweep's tables and figures take them."""

import pandas as pd

from shrinkcli.results.data import ResultData

_COUNTS = {"diverged", "failed", "converging"}


def metrics(result: ResultData) -> list[str]:
    table = result.tables["sweep"]
    others = {"point", *_COUNTS, *(key for point in result.summary["points"] for key in point)}
    return [
        name
        for name in table.select_dtypes("number")
        if name not in others and not name.endswith(("_low", "_high")) and not name.startswith("tuned.")
    ]


def series(result: ResultData, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each method, by its label."""
    both = "fitted_on" in table and table["fitted_on"].nunique() > 1
    return {
        f"{result.label(str(key[0]))} ({key[1]})" if both else result.label(str(key[0])): own
        for key, own in table.groupby(["method", "fitted_on"][: 1 + both], sort=False, observed=True)
    }
