"""Specification curves (Simonsohn, Simmons and Nelson, 2020): an effect over sorted points, and their settings."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shrinkcli.claims.claims import DEPENDS, UNDECIDED
from shrinkcli.claims.grid import Grid
from shrinkcli.claims.sweep_table import by_subject, metrics_in
from shrinkcli.common.text import one_line
from shrinkcli.common.wording import metric_label
from shrinkcli.experiments.sweep.reuse import needed_by
from shrinkcli.report.style import COLOURS, Plot, label, legend, panels
from shrinkcli.report.views.sweep_figures import VERDICT_MARKS
from shrinkcli.results.data import ResultData

_MOST_CURVES, _MOST_ROWS_PER_AXIS, _ROW_HEIGHT, _EFFECT_HEIGHT = 6, 12, 0.115, 2.0
_EFFECT_NOTE = "The claim holds in the shaded range. Of a claim with several parts, the least favourable is drawn."
_UNDECIDED_NOTE = " It is undecided if its interval crosses a bound, or the methods cannot be compared there."
_GRID_NOTE = "Below, a column's marks are its settings"


def plots(result: ResultData, grid: Grid) -> Iterator[Plot]:
    levels = np.array([point.levels for point in grid.points()])
    judged, stated = result.summary["claims"], result.config["claims"]
    # A result from before claims had effects has no specification curves.
    drawable = [i for i, claim in enumerate(judged) if "effect" in claim and len(levels) > 1]
    drawable = [i for i in drawable if len({point.get("value") for point in judged[i]["points"]} - {None}) > 1]
    if grid.is_plain:  # its other figures show all that there is to a claim with one verdict
        drawable = [i for i in drawable if judged[i]["verdict"] == DEPENDS]
    drawable = [i for i in drawable if stated[i]["headline"]] or drawable
    drawable.sort(key=lambda i: judged[i]["verdict"] != DEPENDS)
    for index in sorted(drawable[:_MOST_CURVES]):
        claim, effect = judged[index], judged[index]["effect"]
        figure = _figure(
            grid,
            levels,
            claim["points"],
            effect,
            _axes_that_reach(result, grid, stated[index]),
            claim["deciding"]["settings"],
        )
        figure.axes[0].set_title(textwrap.fill(one_line(claim["says"]), 62, max_lines=3, placeholder="…"), loc="left")
        bold = ", with the deciding ones in bold" * bool(claim["deciding"]["settings"])
        why = _UNDECIDED_NOTE * any(point["verdict"] == UNDECIDED for point in claim["points"])
        caption = f"“{claim['says']}” {claim['measured']} {_EFFECT_NOTE}{why} {_GRID_NOTE}{bold}."
        yield Plot(f"specification_{index + 1}", caption, figure)
    sweep = result.tables["sweep"]
    if not (judged or grid.is_plain) and (names := grid.options.table or metrics_in(sweep, result.summary["points"])):
        for number, (name, own) in enumerate(list(by_subject(sweep, result.label).items())[:_MOST_CURVES], 1):
            rows = own.set_index("point").reindex(range(1, len(levels) + 1)).to_dict("records")
            points = [
                {"value": row[names[0]], "ci": [row.get(f"{names[0]}_{end}") for end in ("low", "high")]}
                for row in rows
            ]
            figure = _figure(grid, levels, points, {"name": metric_label(names[0])}, range(len(grid.axes)), [])
            figure.axes[0].set_title(label(name, 62), loc="left")
            yield Plot(f"specification_{number}", f"{name}, over the sorted {grid.noun}s. {_GRID_NOTE}.", figure)


def _axes_that_reach(result: ResultData, grid: Grid, claim: dict[str, Any]) -> list[int]:
    """Leave out the axes that change only methods of which the claim does not speak."""
    methods = result.config.get("methods", {})
    named = {*claim.get("method", []), *claim.get("than", []), claim.get("to") or ""}
    others = set(methods) - {one for name in named if name in methods for one in needed_by(name, methods)}
    prefixes = tuple(f"methods.{name}." for name in others if not any(one.startswith(f"{name}.") for one in named))
    reaching = [i for i, axis in enumerate(grid.axes) if not all(f"{key}.".startswith(prefixes) for key in axis.keys)]
    return reaching or list(range(len(grid.axes)))


def _figure(
    grid: Grid,
    levels: np.ndarray,
    points: list[dict[str, Any]],
    effect: dict[str, Any],
    shown: Sequence[int],
    deciding: list[str],
) -> Figure:
    values = np.array([point.get("value") for point in points], dtype=float)
    ends = np.array([point.get("ci") or [None, None] for point in points], dtype=float)
    # Rounded, so that the last digit does not reorder points that are the same in all that matters here.
    order = np.argsort([float(f"{value:.4g}") for value in values], kind="stable")[: np.isfinite(values).sum()]
    verdicts = np.array([point.get("verdict", "") for point in points])[order]
    rows = sum(min(len(grid.axes[index].steps), _MOST_ROWS_PER_AXIS) for index in shown)
    height = _ROW_HEIGHT * rows + 0.1
    figure, (above, below) = panels(
        2, 1, (_EFFECT_HEIGHT + height + 0.6) / 2, sharex=True, height_ratios=[_EFFECT_HEIGHT, height]
    )
    size = float(np.clip(260 / max(len(order), 1), 1.8, 6))
    colours = (
        {verdict: colour for verdict, (_, colour) in VERDICT_MARKS.items()} if "holds" in effect else {"": COLOURS[0]}
    )
    groups = [(verdict, colour, np.flatnonzero(verdicts == verdict)) for verdict, colour in colours.items()]
    for verdict, colour, x in groups:
        above.vlines(x + 1, *ends[order[x]].T, color=colour, linewidth=0.7)
        above.plot(x + 1, values[order[x]], "o", color=colour, markersize=size, gid=verdict if len(x) else None)
    if "holds" in effect:
        _shade(above, *effect["holds"])
    if np.array_equal(values[order], np.round(values[order])):
        above.yaxis.set_major_locator(MaxNLocator(integer=True))
    name = effect["name"]
    above.set_ylabel(textwrap.fill(name[0].upper() + name[1:], 28))
    above.grid(axis="x", visible=False)
    _draw_settings(below, grid, levels[order], shown, deciding, [(colour, x) for _, colour, x in groups], size)
    below.set_xlabel(f"{grid.noun.capitalize()}s, sorted by the value above")
    below.xaxis.set_major_locator(MaxNLocator(integer=True))
    below.set_xlim(0.2, len(order) + 0.8)
    legend(figure, above)
    return figure


def _shade(axes: Axes, low: float | None, high: float | None) -> None:
    """Shade the range in which the claim holds, and keep its bounds in view."""
    for bound in low, high:
        if bound is not None:
            axes.axhline(bound, color=COLOURS[2], linewidth=0.6)
    bottom, top = axes.get_ylim()
    axes.axhspan(
        bottom if low is None else low, top if high is None else high, color=COLOURS[2], alpha=0.1, linewidth=0
    )
    axes.set_ylim(bottom, top)


def _draw_settings(
    axes: Axes,
    grid: Grid,
    levels: np.ndarray,
    shown: Sequence[int],
    deciding: list[str],
    groups: list[tuple[str, np.ndarray]],
    size: float,
) -> None:
    names: list[str] = []
    bold, rows = [], np.full((len(levels), len(shown)), np.nan)
    for column, index in enumerate(shown):
        axis, first = grid.axes[index], len(names)
        step = -(-len(axis.steps) // _MOST_ROWS_PER_AXIS)  # an axis with many values has several in a row
        rising = np.argsort(axis.numbers or range(len(axis.steps)))
        rows[:, column] = np.where(levels[:, index] < 0, np.nan, first + np.argsort(rising)[levels[:, index]] // step)
        names += [label(axis.value_name(level), 24) + " …" * (step > 1) for level in rising[::step]]
        names[first] = f"{label(axis.name.removeprefix('the '), 32)}:  {names[first]}"
        bold += [axis.key in deciding] * (len(names) - first)
        if column % 2 == 0:
            axes.axhspan(first - 0.5, len(names) - 0.5, color="#f0f0f0", linewidth=0)
    for colour, x in groups:
        x_of_marks = np.repeat(x + 1, len(shown))
        axes.plot(x_of_marks, rows[x].ravel(), "|", color=colour, markersize=5.5, markeredgewidth=0.75 * size)
    axes.set_yticks(range(len(names)), names, fontsize="x-small")
    for tick, is_deciding in zip(axes.get_yticklabels(), bold, strict=True):
        tick.set_fontweight("bold" if is_deciding else "normal")
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(visible=False)
