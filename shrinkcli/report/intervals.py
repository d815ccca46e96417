"""Methods side by side: a dot and its interval for each."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from shrinkcli.common.wording import metric_label
from shrinkcli.report.style import COLOURS, label, panels


def intervals_figure(methods: Mapping[str, Mapping[str, Any]], metrics: Sequence[str]) -> Figure:
    figure, all_axes = panels(len(metrics), 2, 0.6 + 0.2 * len(methods), sharey=True)
    places = np.arange(len(methods))
    for axes, metric in zip(all_axes, metrics, strict=True):
        rows = [[own.get(metric), *own.get(f"{metric}_ci", (None, None))] for own in methods.values()]
        values, lows, highs = np.array(rows, dtype=float).T
        axes.hlines(places, lows, highs, color=COLOURS[2])
        axes.plot(values, places, "o", color=COLOURS[2])
        axes.locator_params(axis="x", nbins=4)  # more labels of six digits would overlap
        axes.set_yticks(places, [label(name) for name in methods])
        axes.set(ylim=(len(methods) - 0.5, -0.5), xlabel=metric_label(metric))
    return figure
