"""The figures of a sweep with few axes: metrics against the longest axis, learning curves and verdicts."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shrinkcli.claims.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.claims.grid import OFF_GRID, Axis, Grid, Point, value_text
from shrinkcli.claims.sweep_table import by_subject, metrics_in
from shrinkcli.common.metrics import CURVE_FIGURES, metric_of
from shrinkcli.common.text import one_line
from shrinkcli.common.wording import metric_label
from shrinkcli.report.curves import thinned
from shrinkcli.report.style import COLOURS, Plot, grid_of_names, label, legend, log_x, look, panels, title
from shrinkcli.results.data import ResultData

VERDICT_MARKS = {REPRODUCED: ("o", COLOURS[2]), NOT_REPRODUCED: ("X", COLOURS[3]), UNDECIDED: ("_", "#555555")}
_MOST_FIGURES, _MOST_PANELS, _MOST_NAMED_POINTS, _MOST_CURVES, _CURVE_POINTS = 12, 12, 24, 7, 200


def plots(result: ResultData, grid: Grid) -> Iterator[Plot]:
    table, points = result.tables["sweep"], grid.points()
    # The longest axis runs along x, and each combination of the others gets a figure.
    along = max(range(len(grid.axes)), key=lambda index: len(grid.axes[index].steps))
    axis, others = grid.axes[along], grid.axes[:along] + grid.axes[along + 1 :]
    facets: dict[str, dict[int, int]] = {}
    for number, point in enumerate(points, 1):
        if OFF_GRID not in point.levels:
            facets.setdefault(grid.describe(point, others), {})[number] = point.levels[along]
    on_methods = all(key.startswith("methods.") for key in axis.keys)
    shown = _drawn_metrics(result, grid)
    for count, (facet, levels) in enumerate(list(facets.items())[:_MOST_FIGURES], 1):
        own = table[table["point"].isin(levels)]
        suffix, where = (f"_{count}", f", at {facet} ({count} of {len(facets)})") if others else ("", "")
        if (
            on_methods
            and {"mse_db", "zeros"} <= {*own}
            and own.groupby("method", observed=True)["zeros"].nunique().max() > 1
        ):
            caption = f"MSE against the number of zeros{where}. Lower at the same count is better."
            yield Plot(f"mse_against_zeros{suffix}", caption, _tradeoff_figure(result, own))
        if shown:
            figure = _metrics_figure(result, own, shown, axis, levels, f", at {facet}" if others else "")
            yield Plot(f"metrics{suffix}", f"Metrics against {axis.name}{where}. Bars are 95 % intervals.", figure)
        if "curves" in result.tables:
            caption = f"The learning curves of each method, by {axis.name}{where}."
            caption += f" At most {_MOST_CURVES} values are drawn; curves.csv has all." * (len(levels) > _MOST_CURVES)
            yield Plot(f"learning_curves{suffix}", caption, _curves_figure(result, axis, levels))
    if result.summary["claims"]:
        yield Plot("verdicts", "The verdict on each claim at each point.", _verdicts_figure(result, grid, points))


def _drawn_metrics(result: ResultData, grid: Grid) -> list[str]:
    """Those of the claims come first. One that mostly repeats another is drawn only if the config names it."""
    config, table = result.config, result.tables["sweep"]
    claimed = {".".join(filter(None, [one.get("window"), one.get("metric")])) for one in config["claims"]}
    named = {*claimed, *config.get("extra_curves", []), *map(CURVE_FIGURES.get, config.get("figures", {}))}
    metrics = metrics_in(table, result.summary["points"])
    # A window's metric has a dot.
    usual = grid.options.table or [name for name in metrics if "." not in name and not metric_of(name).only_if_named]
    drawn = [name for name in metrics if name in {*usual, *named} and table[name].fillna(0).any()]
    return sorted(drawn, key=lambda name: name not in claimed)[:_MOST_PANELS]


def _metrics_figure(
    result: ResultData, table: pd.DataFrame, names: Sequence[str], axis: Axis, levels: dict[int, int], where: str
) -> Figure:
    figure, all_axes = panels(len(names), 2, 2.0, sharex=True)
    heading, steps = named_steps(axis, levels, 14)
    # Joined keys have no common scale, so their steps are named unless there are too many.
    numbers = None if len(axis.differing_keys) > 1 and len(levels) <= _MOST_CURVES else axis.numbers
    place = {point: numbers[level] if numbers else level for point, level in levels.items()}
    for axes, metric in zip(all_axes, names, strict=True):
        for index, (name, own) in enumerate(by_subject(table, result.label).items()):
            drawn = own.filter([metric, f"{metric}_low", f"{metric}_high"])
            own = drawn.assign(place=own["point"].map(place)).sort_values("place", kind="stable")
            _draw_series(axes, index, name, own, "place", metric)
        window, _, plain = metric.rpartition(".")
        axes.set_title(metric_label(plain) + (f", {label(window, 20)}" if window else ""), loc="left", pad=2)
        if metric.endswith("error") and table[metric].max() >= 30 * table[metric].min() > 0:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
        if numbers and min(numbers) > 0 and max(numbers) >= 30 * min(numbers):
            log_x(axes)
        if not numbers:
            axes.set_xticks(list(place.values()), ["\n".join(steps[point]) for point in place])
    figure.supxlabel("\n".join(heading[: 1 if numbers else None]) + label(where, 70), fontsize="medium")
    legend(figure, all_axes[0])
    return figure


def named_steps(axis: Axis, levels: dict[int, int], longest: int) -> tuple[list[str], dict[int, tuple[str, ...]]]:
    """The axis's keys, and each point's values. If they are too long to tell apart, sweep.csv says what a point is."""
    keys = [axis.key] if axis.value_names else axis.differing_keys
    steps = {}
    for point, level in levels.items():
        values = [axis.value_name(level)] if axis.value_names else [value_text(axis.steps[level][key]) for key in keys]
        steps[point] = tuple(label(value, longest) for value in values)
    if len(set(steps.values())) < len(steps):
        steps = {point: (f"point {point}",) for point in steps}
    return [label(key, 90) for key in [axis.name, *keys[1:]]], steps


def _tradeoff_figure(result: ResultData, table: pd.DataFrame) -> Figure:
    figure, (axes,) = panels()
    for index, (name, own) in enumerate(by_subject(table, result.label).items()):
        _draw_series(axes, index, name, own.sort_values("zeros", kind="stable"), "zeros", "mse_db")
    axes.set(xlabel=metric_label("zeros"), ylabel=metric_label("mse_db"))
    legend(figure, axes)
    return figure


def _draw_series(axes: Axes, index: int, name: str, own: pd.DataFrame, x: str, metric: str) -> None:
    axes.plot(own[x], own[metric], gid=name, markevery=max(1, len(own) // 20), **look(index))
    if f"{metric}_low" in own:
        axes.vlines(own[x], own[f"{metric}_low"], own[f"{metric}_high"], color=look(index)["color"], linewidth=0.7)


def _curves_figure(result: ResultData, axis: Axis, levels: dict[int, int]) -> Figure:
    chosen = list(levels)[:: -(-len(levels) // _MOST_CURVES)]
    curves = result.tables["curves"]
    by_method = list(curves[curves["point"].isin(chosen)].groupby("method", sort=False, observed=True))[:_MOST_PANELS]
    figure, all_axes = panels(len(by_method), 2, 2.2, sharex=True, sharey=True)
    heading, steps = named_steps(axis, levels, 30)
    for axes, (method, table) in zip(all_axes, by_method, strict=True):
        for index, point in enumerate(chosen):
            if len(curve := table[table["point"] == point]):
                x, y = thinned(curve, "mse_db", -(-len(curve) // _CURVE_POINTS))
                marked = slice(len(x) * (index + 1) // (5 * len(chosen) + 5), None, max(1, len(x) // 5))
                style = look(index, linestyle="-", linewidth=0.8, markevery=marked)
                axes.plot(x, y, gid=", ".join(steps[point]), **style)
        title(axes, result.label(str(method)))
    figure.supxlabel("Time (samples)", fontsize="medium")
    figure.supylabel(metric_label("mse_db"), fontsize="medium")
    legend(figure, max(all_axes, key=lambda axes: len(axes.lines)))
    figure.legends[0].set_title(label(", ".join(heading), 90))
    return figure


def _verdicts_figure(result: ResultData, grid: Grid, points: list[Point]) -> Figure:
    claims = result.summary["claims"]
    figure, (axes,) = panels(height=1.2 + 0.42 * len(claims))
    verdicts = np.array([[point["verdict"] for point in claim["points"]] for claim in claims])
    few = len(points) <= _MOST_NAMED_POINTS
    for verdict, (marker, colour) in VERDICT_MARKS.items():
        rows, columns = np.nonzero(verdicts == verdict)
        axes.plot(columns, rows, marker, color=colour, markersize=8 if few else 3, gid=verdict)
    says = [textwrap.fill(one_line(claim["says"]), 44, max_lines=3, placeholder="…") for claim in claims]
    ticks = [
        point.name or ", ".join(axis.value_name(level) for axis, level in zip(grid.axes, point.levels, strict=True))
        for point in points
    ]
    if len({label(tick, 30) for tick in ticks}) < len(ticks):
        ticks = [f"point {number}" for number in range(1, len(points) + 1)]
    grid_of_names(axes, ticks, says, every=-(-len(points) // _MOST_NAMED_POINTS))
    axes.set_xlabel(",\n".join(label(axis.name, 50) for axis in grid.axes))
    legend(figure, axes)
    return figure
