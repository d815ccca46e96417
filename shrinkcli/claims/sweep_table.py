"""The layout of the table that a sweep writes for a paper. Its CSV file and its printed forms share it."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from shrinkcli.claims.evidence import Row
from shrinkcli.claims.grid import Grid, value_text
from shrinkcli.common.metrics import metric_of

_COUNTS = {"diverged", "failed", "converging"}


def metrics_in(sweep: pd.DataFrame, points: Sequence[dict[str, Any]]) -> list[str]:
    """The metrics among the columns of sweep.csv. `points` has the settings of each point."""
    others = {"point", *_COUNTS, *(key for point in points for key in point)}
    return [
        name
        for name in sweep.select_dtypes("number")
        if name not in others and not name.endswith(("_low", "_high", "_se")) and not name.startswith("tuned.")
    ]


def tabulated(grid: Grid, metrics: list[str]) -> list[str]:
    """The metrics of the table. Only a plain grid has one without being asked."""
    usual = [name for name in metrics if metric_of(name).tabulated] or metrics[:1]
    return grid.options.table or (usual if grid.is_plain else [])


def numbers_table(grid: Grid, points: Sequence[dict[str, Any]], sweep: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """table.csv, if there is one: plain numbers, under the names that scripts use."""

    def cells(row: Row, metric: str) -> dict[str, Any]:
        return {end: row.get(metric + end) for end in ("", "_low", "_high") if metric + end in sweep}

    if not (metrics := tabulated(grid, metrics_in(sweep, points))):
        return {}
    header, rows = laid_out(grid, points, by_subject(sweep), {name: name for name in metrics}, cells)
    return {"table": pd.DataFrame(rows, columns=header)}


def by_subject(sweep: pd.DataFrame, label: Callable[[str], str] = str) -> dict[str, pd.DataFrame]:
    """The rows of each method, and in a selection of each of its fits."""
    both = "fitted_on" in sweep and sweep["fitted_on"].nunique() > 1
    return {
        f"{label(str(key[0]))} ({key[1]})" if both else label(str(key[0])): own
        for key, own in sweep.groupby(["method", "fitted_on"][: 1 + both], sort=False, observed=True)
    }


def laid_out(
    grid: Grid,
    points: Sequence[dict[str, Any]],
    subjects: dict[str, pd.DataFrame],
    metrics: dict[str, str],
    cells: Callable[[Row, str], dict[str, Any]],
) -> tuple[list[str], list[list[Any]]]:
    """The header and the rows. Methods run across for one metric, and else down, with the metrics across.

    `metrics` has the heading of each. `cells` gives what stands for one number, by the ending of each heading.
    """
    settings: list[tuple[str, list[str]]] = []
    for axis in grid.axes:
        if axis.value_names:
            settings.append((axis.name, [grid.name_at(point, axis) for point in grid.points()]))
        for key in [] if axis.value_names else axis.differing_keys:
            values = [value_text(point[key]) if key in point else "" for point in points]
            settings.append((axis.name if key == axis.key else key, values))
    if grid.options.include:
        settings.append(("named point", [point.name or "" for point in grid.points()]))
    found = {name: {row["point"]: row for row in own.to_dict("records")} for name, own in subjects.items()}
    # For each line of a point: its method if it has one, and the heading, method and metric of each number.
    lines: list[tuple[list[str], list[tuple[str, str, str]]]]
    if len(metrics) == 1:
        lines = [([], [(name, name, metric) for name in subjects for metric in metrics])]
    else:
        lines = [([name], [(heading, name, metric) for metric, heading in metrics.items()]) for name in subjects]
    header = [heading for heading, _ in settings] + ["method"] * (len(metrics) > 1)
    header += [heading + ending for heading, _, metric in lines[0][1] for ending in cells({}, metric)]
    rows = [
        [values[index] for _, values in settings]
        + names
        + [cell for _, name, metric in line for cell in cells(found[name].get(index + 1, {}), metric).values()]
        for index in range(len(points))
        for names, line in lines
    ]
    return header, rows
