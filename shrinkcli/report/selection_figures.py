"""The figures of a selection. In a table of rows, `place` is the number by which a user finds one, called `word`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from shrinkcli.report.style import COLOURS, grid_of_names, label, legend, log_x, look, panels, title

_MOST_DOTS = 1000
_MOST_NAMED = 5
_WORTH_NAMING = 3  # in robust standard deviations
_LINEAR_REACH = 30  # past it, an axis turns logarithmic, so that the other rows stay apart
_RESIDUAL = "Residual (robust SDs)"
_GREY = "#888888"
_DASHED: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 0.8}


def selection_map(variables: Sequence[str], ours: Mapping[str, list[str]], theirs: Mapping[str, list[str]]) -> Figure:
    figure, (axes,) = panels(height=0.7 + 0.26 * len(ours))
    size = min(1.0, 24 / len(variables))
    dot: dict[str, Any] = {"marker": "o", "markersize": 7 * size, "color": COLOURS[2]}
    box: dict[str, Any] = {"marker": "s", "markersize": 12 * size, "color": "black", "fillstyle": "none"}
    for name, sets, style in ("Selected here", ours, dot), ("In the published set", theirs, box):
        if sets:
            chosen = np.array([[variable in sets.get(fit, []) for variable in variables] for fit in ours])
            rows, columns = np.nonzero(chosen)
            axes.plot(columns, rows, linestyle="", gid=name, **style)
    grid_of_names(axes, variables, [label(fit) for fit in ours])
    legend(figure, axes)
    return figure


def stability_map(shares: pd.DataFrame) -> Figure:
    """Variables in rows and fits in columns."""
    figure, (axes,) = panels(height=0.6 + 0.22 * len(shares))
    values = shares.to_numpy()
    row_edges, column_edges = (np.arange(count + 1) - 0.5 for count in values.shape)
    axes.pcolormesh(column_edges, row_edges, values, cmap="Blues", vmin=0, vmax=1.15, edgecolor="white")
    for (row, column), share in np.ndenumerate(values):
        colour = "white" if share > 0.6 else "black"
        axes.text(column, row, f"{100 * share:.0f} %", ha="center", va="center", color=colour, fontsize=8)
    grid_of_names(axes, list(shares.columns), [label(name) for name in shares.index])
    axes.grid(visible=False)
    return figure


def paths_figure(paths: Mapping[str, tuple[pd.DataFrame, float | None]], target: str) -> Figure:
    """Each method's path, and the alpha that it was fitted at."""
    peaks = [own["effect"].abs().max() for own, _ in paths.values()]
    figure, all_axes = panels(len(paths), 2, 1.9, sharey=bool(max(peaks) <= 10 * min(peaks)))
    for axes, (method, (own, alpha)) in zip(all_axes, paths.items(), strict=True):
        for index, (variable, path) in enumerate(own[own["alpha"] > 0].groupby("variable", sort=False, observed=True)):
            marks = {"markevery": (index * 2 % len(path), max(1, len(path) // 3)), "markersize": 3.5, "linewidth": 0.9}
            axes.plot(path["alpha"].to_numpy(), path["effect"].to_numpy(), gid=variable, **look(index, **marks))
        if axes.lines:
            axes.axvline(alpha or np.nan, color="#bbbbbb", linewidth=3, zorder=1, gid="Fitted alpha")
            log_x(axes)
            _few_plain_ticks(axes.xaxis)
            axes.minorticks_off()  # hundreds of them would take longer to draw than the paths
        title(axes, method)
    figure.supxlabel("Penalty (alpha)", fontsize="medium")
    figure.supylabel(f"Change in {label(target)} per standard deviation", fontsize="medium")
    legend(figure, all_axes[0])
    return figure


def outliers_figure(rows: pd.DataFrame, cutoff: float, by_lts: bool, word: str) -> Figure:
    figure, axes = _scatter(rows, "place", "score")
    for level in (cutoff, -cutoff)[: 1 + by_lts]:
        axes.axhline(level, **_DASHED, gid=f"Cut-off, {cutoff:.3g}" if level > 0 else None)
    axes.set_xlabel("Line in the file" if word == "line" else word.capitalize())
    axes.set_ylabel(_RESIDUAL if by_lts else "Cook's distance")
    legend(figure, axes)
    return figure


def residuals_figure(rows: pd.DataFrame, target: str, word: str, is_log: bool) -> Figure:
    figure, axes = _scatter(rows, "fitted", "residual")
    if is_log and rows["fitted"].max() > 30 * rows["fitted"].min():  # a shorter axis would have one label, or none
        log_x(axes)
    return _with_names(figure, rows, "fitted", f"Fitted {label(target)}", word)


def leverage_figure(rows: pd.DataFrame, cutoff: float, word: str) -> Figure:
    figure, axes = _scatter(rows, "distance", "residual")
    axes.axvline(cutoff, color="black", linestyle=":", linewidth=1, gid="97.5 % of normal rows")
    if rows["distance"].max() > 3 * _LINEAR_REACH:
        axes.set_xscale("symlog", linthresh=10)
        _few_plain_ticks(axes.xaxis)
    axes.set_xlim(left=0)
    return _with_names(figure, rows, "distance", "Robust distance", word)


def _scatter(rows: pd.DataFrame, x: str, y: str) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(height=2.6)
    for flagged, name, marker, colour in [(0, "Other rows", ".", _GREY), (1, "Outliers", "x", COLOURS[3])]:
        own = rows[rows["outlier"] == flagged]
        if (step := len(own) // _MOST_DOTS + 1) > 1:  # the farthest all stay, as they may be named
            shown = np.r_[:_MOST_NAMED, _MOST_NAMED : len(own) : step]
            own, name = own.sort_values(y, key=abs, ascending=False).iloc[shown], f"{name} (1 in {step})"
        axes.plot(own[x].to_numpy(float), own[y].to_numpy(float), marker, color=colour, gid=name, markersize=4)
    if rows[y].abs().max() > _LINEAR_REACH:
        axes.set_yscale("symlog", linthresh=10, linscale=max(1.0, np.log10(float(rows[y].abs().max())) / 2))
        _few_plain_ticks(axes.yaxis)
    return figure, axes


def _few_plain_ticks(axis: Axis) -> None:
    axis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
    axis.set_major_formatter("{x:g}")


def _with_names(figure: Figure, rows: pd.DataFrame, x: str, x_label: str, word: str) -> Figure:
    """Finish a plot of residuals. It names the farthest outliers, but none whose name would cover another's."""
    (axes,) = figure.axes
    axes.axhline(0, **_DASHED)
    axes.set(xlabel=x_label, ylabel=_RESIDUAL)
    flagged = rows[(rows["outlier"] == 1) & (rows["residual"].abs() > _WORTH_NAMING)]
    worst = flagged.loc[flagged["residual"].abs().sort_values(ascending=False, kind="stable").index[:_MOST_NAMED]]
    axes.autoscale_view()
    to_panel, taken = axes.transScale + axes.transLimits, list[tuple[float, float]]()
    for row in worst.to_dict("records"):
        across, up = to_panel.transform((row[x], row["residual"]))
        if all(abs(across - other[0]) > 0.3 or abs(up - other[1]) > 0.07 for other in taken):
            taken.append((across, up))
            name = label(row["name"], 24) if isinstance(row.get("name"), str) else f"{word} {row['place']}"
            side: dict[str, Any] = {"xytext": (-5, 0), "ha": "right"} if across > 0.6 else {"xytext": (5, 0)}
            axes.annotate(name, (row[x], row["residual"]), textcoords="offset points", va="center", size=8, **side)
    legend(figure, axes)
    return figure
