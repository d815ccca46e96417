"""The figures of an ensemble of adaptive filters."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from shrinkcli.common.metrics import CURVE_FIGURES, METRICS
from shrinkcli.common.wording import counted
from shrinkcli.experiments.ensemble.figure_settings import FigureSettings
from shrinkcli.report.curves import curves_figure, span_of, weights_figure
from shrinkcli.report.style import COLOURS, Plot, legend, look, panels, stems
from shrinkcli.results.data import ResultData


def ensemble_plots(result: ResultData) -> Iterator[Plot]:
    for name, caption, figure in _plots(result):
        settings = _settings(result, name)
        for axes in figure.axes:
            axes.set(**settings.model_dump(include={"xlim", "ylim"}, exclude_none=True))
        yield Plot(name, caption, figure)


def _plots(result: ResultData) -> Iterator[Plot]:
    """A figure that would show only zeros is left out, unless `figures` names it."""
    named, threshold = result.config.get("figures", {}), result.config.get("zero_threshold", 0)
    zero = f"within {threshold:g} of 0" if threshold else "exactly 0"
    curves, plant, delay_line = result.tables["curves"], result.tables["plant"], result.summary["delay_line"]
    # A tap that the input has not yet reached is 0 in any filter.
    any_zeros = curves["zeros"][curves["sample"] >= min(len(plant) * delay_line, result.config["samples"])].any()
    for name, metric in CURVE_FIGURES.items():
        if metric in curves and (metric != "zeros" or any_zeros or name in named):
            yield _curves_plot(result, name, METRICS[metric].caption.format(zero=zero))
    position = "Tap (delay in samples)" if delay_line else "Sensor (number)"
    y_label = "Magnitude (output / input)" if "phase" in plant else "Weight (output / input)"
    if delay_line:
        name = "echo_path" if result.config["scenario"]["type"] == "g168" else "plant"
        caption = "The impulse response to identify, at the end of the first run."
        yield Plot(name, caption, _plant_figure(plant, position, y_label))
    elif result.tables["taps"]["zeroed_share"].any() or "zeroed_sensors" in named:
        caption = f"How often each sensor's weight is {zero} at the end of a run."
        yield Plot("zeroed_sensors", caption, _zeroed_figure(result, position))
    taps, _ = _chosen(result, "final_taps", "taps")
    weights = {method: own["first_run_weight"].to_numpy() for method, own in taps.items()}
    figure = weights_figure(plant["tap"].to_numpy(), weights, position, plant["weight"].to_numpy(), threshold, y_label)
    yield Plot("final_taps", "The weights at the end of the first run, over the plant.", figure)


def _settings(result: ResultData, figure: str) -> FigureSettings:
    return FigureSettings.model_construct(**result.config.get("figures", {}).get(figure, {}))


def _chosen(result: ResultData, figure: str, table: str) -> tuple[dict[str, pd.DataFrame], list[int]]:
    """The rows of the methods that a figure draws, by label, and the look of each.

    A method keeps its look from figure to figure, if there are colours enough for all.
    """
    rows = result.by_method(table)
    names = list(dict.fromkeys(_settings(result, figure).methods or rows))
    order = list(rows) if len(rows) <= len(COLOURS) else names
    return {result.label(name): rows[name] for name in names}, [order.index(name) for name in names]


def _curves_plot(result: ResultData, name: str, caption: str) -> Plot:
    settings, metric, samples = _settings(result, name), CURVE_FIGURES[name], result.config["samples"]
    curves, looks = _chosen(result, name, "curves")
    drawn = settings.methods or result.config["methods"]
    theory = result.tables.get("theory") if metric == "mse_db" and result.config["theory"] in drawn else None
    if settings.xlim:  # the smoothing, the markers and the vertical axis follow what is in view
        curves = {method: own[own["sample"].between(*settings.xlim)] for method, own in curves.items()}
        samples = len(next(iter(curves.values())))
    span = settings.smooth or span_of(samples)
    over = counted(result.config["runs"], "run") + (f" and spans of {span:,} samples" if span > 1 else "")
    frame = "" if settings.ylim else " The start-up may leave the frame."
    changes = result.summary.get("changes", [])
    figure = curves_figure(curves, metric, theory=theory, span=span, changes=changes, looks=looks)
    return Plot(name, f"{caption}, over {over}.{frame}", figure)


def _plant_figure(plant: pd.DataFrame, position: str, y_label: str) -> Figure:
    figure, (axes,) = panels(height=2.4)
    stems(axes, plant["tap"], plant["weight"], COLOURS[2])
    axes.set(xlabel=position, ylabel=y_label)
    return figure


def _zeroed_figure(result: ResultData, position: str) -> Figure:
    figure, (axes,) = panels(height=2.8)
    taps, looks = _chosen(result, "zeroed_sensors", "taps")
    for index, (method, own) in zip(looks, taps.items(), strict=True):
        axes.plot(own["tap"], 100 * own["zeroed_share"], gid=method, **look(index, linewidth=0.6, markersize=3.5))
    for place, sensor in enumerate(result.summary["faulty"]):
        name = None if place else "Faulty sensor"
        axes.axvline(sensor, color="#d5d5d5", linewidth=6, zorder=1, solid_capstyle="butt", gid=name)
    axes.set(xlabel=position, ylabel="Runs in which it is zeroed (%)", ylim=(-4, 104))
    axes.grid(axis="x", visible=False)
    legend(figure, axes)
    return figure
