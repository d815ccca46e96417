"""Curves over time and impulse responses, as ensembles and recordings both draw them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.figure import Figure

from shrinkcli.common.maths import as_label
from shrinkcli.common.metrics import metric_of
from shrinkcli.common.wording import counted, metric_label
from shrinkcli.report.style import COLOURS, legend, look, panels, stems, title

_MOST_POINTS, _THINNED_POINTS = 1000, 250


def curves_figure(
    curves: Mapping[str, pd.DataFrame],
    metric: str,
    *,
    rate: int | None = None,
    theory: pd.DataFrame | None = None,
    span: int | None = None,
    changes: Sequence[int] = (),
    looks: Sequence[int] | None = None,
) -> Figure:
    """`curves` are keyed by their legend entries. `looks` picks each one's colour and marker; by default, its place."""
    figure, (axes,) = panels()
    width, size = rcParams["lines.linewidth"], rcParams["lines.markersize"]
    drawn = []
    for place, (method, curve) in enumerate(curves.items()):
        index = place if looks is None else looks[place]
        x, y = thinned(curve, metric, span, changes)
        step = max(1, len(x) // 8)
        # Noise hides dashes, so markers tell the lines apart, staggered to show lines that coincide.
        marked = slice(step * (place + 1) // (len(curves) + 1), None, step)
        x = x / (rate or 1)
        name = as_label(method).followed_by(" (no result)") if np.isnan(y).all() else method
        axes.plot(x, y, gid=name, **look(index, linestyle="-", linewidth=width * 7 / 11, markevery=[]))
        axes.plot(x[marked], y[marked], **look(index, linestyle="", markersize=size * 11 / 9, zorder=3))
        drawn.append(y)
    if theory is not None and len(theory):
        x, y = thinned(theory, metric, span)
        axes.plot(x, y, "--", color="#777777", linewidth=width * 16 / 11, zorder=2.5, gid="RLS theory")
    axes.set(xlabel="Time (s)" if rate else "Time (samples)", ylabel=metric_label(metric))
    axes.set_xlim(0, curve["sample"].iloc[-1] / (rate or 1))
    if limits := _limits(np.array(drawn), least_room=6 if metric.endswith("_db") else 2):
        axes.set_ylim(limits)
    legend(figure, axes)
    return figure


def weights_figure(
    taps: np.ndarray,
    weights: Mapping[str, np.ndarray],
    x_label: str,
    plant: np.ndarray | None = None,
    zero_threshold: float = 0.0,
    y_label: str = "Weight (output / input)",
) -> Figure:
    figure, all_axes = panels(len(weights), 1 if len(weights) <= 5 else 2, 1.15, sharex=True, sharey=True)
    any_zero = any((np.abs(values) <= zero_threshold).any() for values in weights.values())
    for axes, (method, values) in zip(all_axes, weights.items(), strict=True):
        zero = np.abs(values) <= zero_threshold
        if plant is not None:
            axes.plot(taps, plant, color="#999999", linewidth=0.9, drawstyle="steps-mid", gid="Plant")
        stems(axes, taps[~zero], values[~zero], COLOURS[2], "Weight")
        if any_zero:
            name = f"Within {zero_threshold:g} of 0" if zero_threshold else "Exactly 0"
            size = 4 if len(taps) <= 128 else 2
            axes.plot(taps[zero], values[zero], "x", color=COLOURS[3], markersize=size, gid=name)
        zeros = counted(int(zero.sum()), "zero")
        if np.isnan(values).all():
            title(axes, method, ": no result")
        else:  # a label may give the count itself
            title(axes, method, f": {zeros}" if any_zero and f" {zeros}" not in f" {method}" else "")
    figure.supxlabel(x_label, fontsize="medium")
    figure.supylabel(y_label, fontsize="medium")
    legend(figure, all_axes[0])
    return figure


def span_of(samples: int) -> int:
    """How many samples make one point, so that a long curve stays legible."""
    return 1 if samples <= _MOST_POINTS else -(-samples // _THINNED_POINTS)


def thinned(
    curve: pd.DataFrame, metric: str, span: int | None = None, changes: Sequence[int] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """The means of the sample numbers and of the metric over spans of rows. No span reaches across a change."""
    x, y = curve["sample"].to_numpy(float), curve[metric].to_numpy(float)
    edges = np.unique([0, *x.searchsorted(changes), len(x)])
    starts = np.concatenate([np.arange(*ends, span or span_of(len(x))) for ends in pairwise(edges)])
    counts = np.diff(starts, append=len(x))

    def means(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.add.reduceat(values, starts) / counts)

    if not metric.endswith("_db"):
        return means(x), means(y)
    # A mean of decibels would read too low, so average the error's power.
    sign = -1 if metric_of(metric).over else 1
    return means(x), sign * 10 * np.log10(means(10 ** (sign * y / 10)))


def _limits(curves: np.ndarray, least_room: float) -> tuple[float, float] | None:
    """Show all of the last three quarters, and as much of the start-up as leaves them half the height."""
    settled = curves[:, curves.shape[1] // 4 :]
    settled, everything = settled[np.isfinite(settled)], curves[np.isfinite(curves)]
    if not len(settled):
        return None
    room = max(0.8 * np.ptp(settled), least_room)
    low, high = max(everything.min(), settled.min() - room), min(everything.max(), settled.max() + room)
    margin = 0.04 * (high - low) or 0.5
    return low - margin, high + margin
