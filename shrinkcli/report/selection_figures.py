"""The figures of a selection."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from shrinkcli.report.style import COLOURS, grid_of_names, label, legend, log_x, look, panels

_MOST_DOTS = 2000


def selection_map(variables: Sequence[str], ours: Mapping[str, list[str]], theirs: Mapping[str, list[str]]) -> Figure:
    figure, (axes,) = panels(height=0.7 + 0.26 * len(ours))
    size = min(1.0, 24 / len(variables))
    marks: list[tuple[str, Mapping[str, list[str]], dict[str, Any]]] = [
        ("Selected here", ours, {"marker": "o", "markersize": 7 * size, "color": COLOURS[2]}),
        (
            "In the published set",
            theirs,
            {"marker": "s", "markersize": 12 * size, "color": "black", "fillstyle": "none"},
        ),
    ]
    for name, sets, style in marks:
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


def paths_figure(paths: Mapping[str, pd.DataFrame], alphas: Mapping[str, float], target: str) -> Figure:
    figure, all_axes = panels(len(paths), 2, 1.9, sharey=True)
    for axes, (method, own) in zip(all_axes, paths.items(), strict=True):
        for index, (variable, path) in enumerate(own[own["alpha"] > 0].groupby("variable", sort=False, observed=True)):
            marks = {"markevery": (index * 2 % len(path), max(1, len(path) // 3)), "markersize": 3.5, "linewidth": 0.9}
            axes.plot(path["alpha"], path["effect"], gid=variable, **look(index, **marks))
        if axes.lines:
            axes.axvline(alphas[method] or np.nan, color="#bbbbbb", linewidth=3, zorder=1, gid="Fitted alpha")
            log_x(axes)
        axes.set_title(label(method), loc="left", pad=2)
    figure.supxlabel("Penalty (alpha)", fontsize=9)
    figure.supylabel(f"Change in {label(target)} per standard deviation", fontsize=9)
    legend(figure, all_axes[0])
    return figure


def outliers_figure(scores: pd.DataFrame, cutoff: float, y_label: str, signed: bool, place: str) -> Figure:
    figure, (axes,) = panels(height=2.6)
    for flagged, name, marker, colour in [(0, "Other rows", ".", "#888888"), (1, "Outliers", "x", COLOURS[3])]:
        own = scores[scores["outlier"] == flagged]
        dots: dict[str, Any] = {
            "markersize": 4 if len(scores) <= _MOST_DOTS else 1.5,
            "rasterized": len(scores) > _MOST_DOTS,
        }
        axes.plot(own[place], own["score"], marker, color=colour, gid=name, **dots)
    for level in (cutoff, -cutoff)[: 1 + signed]:
        axes.axhline(
            level, color="black", linestyle="--", linewidth=0.8, gid=f"Cut-off, {cutoff:.3g}" if level > 0 else None
        )
    axes.set(xlabel="Line in the file" if place == "line" else "Row", ylabel=y_label)
    legend(figure, axes)
    return figure
