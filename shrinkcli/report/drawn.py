"""What a figure draws, read from the figure itself, in a form that does not depend on fonts or releases."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator

_MOST_MEANS = 25


def describe(figure: Figure) -> dict[str, Any]:
    return {
        "legend": [
            {"label": text.get_text(), "look": _look(handle)}
            for legend in figure.legends
            for text, handle in zip(legend.texts, legend.legend_handles, strict=True)
            if isinstance(handle, Line2D)
        ],
        "labels": [text.get_text() for text in figure.texts],
        "panels": [_panel(axes) for axes in figure.axes],
    }


def _panel(axes: Axes) -> dict[str, Any]:
    panel: dict[str, Any] = {"title": axes.get_title("left"), "texts": [text.get_text() for text in axes.texts]}
    for name, axis, limits in [("x", axes.xaxis, axes.get_xlim()), ("y", axes.yaxis, axes.get_ylim())]:
        panel[name] = {"label": axis.get_label_text(), "scale": axis.get_scale(), "limits": _rounded(limits)}
        if isinstance(axis.get_major_locator(), FixedLocator):
            panel[name]["ticks"] = [text.get_text() for text in axis.get_ticklabels()]
    panel["series"] = [
        {"label": line.get_gid(), "look": _look(line), "x": _means(line.get_xdata()), "y": _means(line.get_ydata())}
        for line in axes.lines
    ]
    return panel


def _look(line: Line2D) -> str:
    return f"{to_hex(line.get_color())} {line.get_linestyle()} {line.get_marker()}"


def _means(data: Any) -> list[float]:
    """A long series is described by its means over equal spans; the CSV files have every point."""
    values = np.asarray(data, dtype=float)
    spans = np.array_split(values, min(len(values), _MOST_MEANS)) if len(values) else []
    return _rounded([finite.mean() if len(finite := span[np.isfinite(span)]) else np.nan for span in spans])


def _rounded(values: Any) -> list[float]:
    return [float(f"{value:.9g}") for value in values]
