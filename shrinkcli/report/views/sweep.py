"""The report of a sweep, of any kind of experiment."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shrinkcli.experiments.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.experiments.sweep import axis_keys, cell, describe, leading_keys
from shrinkcli.report.result import Result
from shrinkcli.report.style import COLOURS, Plot, grid_of_names, label, legend, log_x, look, panels
from shrinkcli.report.table import TextTable, metric_label
from shrinkcli.text import one_line

_MOST_FIGURES, _MOST_TABLE_ROWS, _MOST_NAMED_POINTS = 12, 60, 24
_VERDICT_MARKS = {REPRODUCED: ("o", COLOURS[2]), NOT_REPRODUCED: ("X", COLOURS[3]), UNDECIDED: ("_", "#555555")}


def notes(result: Result) -> Iterator[str]:
    yield "Points with the same seed use the same random numbers. sweep.csv has every figure."
    table = result.tables["sweep"]
    if "diverged" in table:
        for method, own in table[table["diverged"] > 0].groupby("method", sort=False, observed=True):
            yield f"{method} diverged in {own['diverged'].sum():.0f} runs, at {len(own)} of the points."


def tables(result: Result) -> Iterator[TextTable]:
    table = result.tables["sweep"]
    metric, series = _metrics(result, table)[0], _series(table)
    values = pd.DataFrame({name: own.set_index("point")[metric] for name, own in series.items()})
    keys, points = leading_keys(result.config["sweep"]), result.summary["points"]
    rows = [
        [*(cell(points[point - 1][key]) for key in keys), *own]
        for point, own in values.head(_MOST_TABLE_ROWS).iterrows()
    ]
    cut = f"The first {_MOST_TABLE_ROWS} points." if len(values) > _MOST_TABLE_ROWS else ""
    yield TextTable(metric_label(metric), [*keys, *series], rows, cut)


def plots(result: Result) -> Iterator[Plot]:
    table, sweep, points = result.tables["sweep"], result.config["sweep"], result.summary["points"]
    # The longest axis runs along x, and each combination of the others gets a figure.
    x_axis = max(sweep, key=lambda axis: len(sweep[axis]))
    others = leading_keys(axis for axis in sweep if axis != x_axis)
    facets = [describe({key: point[key] for key in others}) for point in points]
    groups = list(table.groupby(np.array(facets)[table["point"] - 1], sort=False))
    on_methods = all(key.startswith("methods.") for key in axis_keys(x_axis))
    for number, (facet, own) in enumerate(groups[:_MOST_FIGURES], 1):
        suffix, where = (f"_{number}", f", at {facet} ({number} of {len(groups)})") if others else ("", "")
        if on_methods and "mse_db" in table and own.groupby("method", observed=True)["zeros"].nunique().max() > 1:
            caption = f"MSE against the number of zeros{where}. Lower at the same count is better."
            yield Plot(f"mse_against_zeros{suffix}", caption, _tradeoff_figure(own))
        x_key = axis_keys(x_axis)[0]
        x = {number: cell(point[x_key]) for number, point in enumerate(points, 1)}
        figure = _metrics_figure(own, _metrics(result, table), x, x_key + (f", at {facet}" if others else ""))
        yield Plot(f"metrics{suffix}", f"Each metric against {x_key}{where}. Bars are 95 % intervals.", figure)
    if result.summary["claims"]:
        yield Plot("verdicts", "The verdict on each claim at each point.", _verdicts_figure(result))


def _metrics(result: Result, table: pd.DataFrame) -> list[str]:
    labels = {"point", "method", "fitted_on", "diverged", *result.summary["points"][0]}
    return [name for name in table if name not in labels and not name.endswith(("_low", "_high"))]


def _series(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    names = table["method"].astype(str)
    if "fitted_on" in table and table["fitted_on"].nunique() > 1:
        names += " (" + table["fitted_on"] + ")"
    return dict(list(table.groupby(names, sort=False)))


def _metrics_figure(table: pd.DataFrame, metrics: Sequence[str], x: dict[int, object], x_label: str) -> Figure:
    figure, all_axes = panels(len(metrics), 2, 2.0, sharex=True)
    values = [x[point] for point in table["point"].unique()]
    numbers = [value for value in values if isinstance(value, int | float)]
    numeric = len(numbers) == len(values)
    place = dict(zip(table["point"].unique(), numbers if numeric else range(len(values)), strict=True))
    for axes, metric in zip(all_axes, metrics, strict=True):
        for index, (name, own) in enumerate(_series(table).items()):
            own = own.assign(place=own["point"].map(place)).sort_values("place", kind="stable")
            _draw_series(axes, index, name, own, "place", metric)
        axes.set_title(metric_label(metric), loc="left", pad=2)
        if not numeric:
            axes.set_xticks(range(len(values)), _ticks(values, place))
        elif min(numbers) > 0 and max(numbers) >= 30 * min(numbers):
            log_x(axes)
    figure.supxlabel(label(x_label, 90), fontsize=9)
    legend(figure, all_axes[0])
    return figure


def _ticks(values: Sequence[object], points: Iterable[int]) -> list[str]:
    """The values, unless they are too long to tell apart; sweep.csv says what each point is."""
    short = [label(value, 14) for value in values]
    return short if len(set(short)) == len(short) else [f"point {point}" for point in points]


def _tradeoff_figure(table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    for index, (name, own) in enumerate(_series(table).items()):
        _draw_series(axes, index, name, own.sort_values("zeros", kind="stable"), "zeros", "mse_db")
    axes.set(xlabel=metric_label("zeros"), ylabel=metric_label("mse_db"))
    legend(figure, axes)
    return figure


def _draw_series(axes: Axes, index: int, name: str, own: pd.DataFrame, x: str, metric: str) -> None:
    axes.plot(own[x], own[metric], gid=name, markevery=max(1, len(own) // 20), **look(index))
    if f"{metric}_low" in own:
        axes.vlines(own[x], own[f"{metric}_low"], own[f"{metric}_high"], color=look(index)["color"], linewidth=0.7)


def _verdicts_figure(result: Result) -> Figure:
    claims, points, keys = result.summary["claims"], result.summary["points"], leading_keys(result.config["sweep"])
    figure, (axes,) = panels(height=1.2 + 0.42 * len(claims))
    verdicts = np.array([[point["verdict"] for point in claim["points"]] for claim in claims])
    few = len(points) <= _MOST_NAMED_POINTS
    for verdict, (marker, colour) in _VERDICT_MARKS.items():
        rows, columns = np.nonzero(verdicts == verdict)
        axes.plot(columns, rows, marker, color=colour, markersize=8 if few else 3, gid=verdict)
    says = [textwrap.fill(one_line(claim["says"]), 44, max_lines=3, placeholder="…") for claim in claims]
    ticks = [", ".join(str(cell(point[key])) for key in keys) for point in points]
    if max(map(len, ticks)) > 30:
        ticks = _ticks(ticks, range(1, len(points) + 1))
    grid_of_names(axes, ticks, says, every=-(-len(points) // _MOST_NAMED_POINTS))
    axes.set_xlabel(",\n".join(label(key, 50) for key in keys))
    legend(figure, axes)
    return figure
