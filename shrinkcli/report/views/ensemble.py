"""The report of an ensemble of adaptive filters."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from shrinkcli.report.curves import curves_figure, span_of, weights_figure
from shrinkcli.report.result import Result
from shrinkcli.report.style import COLOURS, Plot, legend, look, panels, stems
from shrinkcli.report.table import TextTable, methods_table

_CURVES = {
    "mse_db": ("learning_curves", "Learning curves: the mean squared a priori error"),
    "zeros": ("zero_counts", "The mean number of weights that are exactly 0"),
    "misalignment_db": ("misalignment", "The mean squared distance from the plant, relative to its norm"),
    "erle_db": ("erle", "Echo return loss enhancement: the mean power of d over that of the error"),
    "support_recovery": ("support_recovery", "The mean share of taps that are 0 just where the plant is"),
}


def notes(result: Result) -> Iterator[str]:
    for name, figures in result.summary["methods"].items():
        if count := figures["diverged"]:
            rest = "; its figures cover the other runs" if count < result.config["runs"] else ""
            yield f"{name} diverged in {count} of {result.config['runs']} runs{rest}."


def tables(result: Result) -> Iterator[TextTable]:
    methods, config = result.summary["methods"], result.config
    how = f"Means over the last fifth of the samples, with 95 % intervals over {config['runs']:,} runs."
    yield methods_table("Steady state", methods, ["mse_db", "misalignment_db", "zeros"], how)
    near = f"A near-zero weight is smaller than {config['near_zero']:g}."
    others = ["erle_db", "support_recovery", "near_zeros", "zeroed_energy"]
    others += ["faulty_zeroed"] if result.summary["faulty"] else []
    yield methods_table("Steady state, other metrics", methods, others, near, in_terminal=bool(config["extra_curves"]))


def plots(result: Result) -> Iterator[Plot]:
    curves = result.by_method("curves")
    span = span_of(result.config["samples"])
    over = f"{result.config['runs']:,} runs" + (f" and spans of {span:,} samples" if span > 1 else "")
    for metric, (name, caption) in _CURVES.items():
        if metric in next(iter(curves.values())):
            theory = result.tables["theory"] if metric == "mse_db" and "theory" in result.tables else None
            caption = f"{caption}, over {over}. The start-up may leave the frame."
            yield Plot(name, caption, curves_figure(curves, metric, theory=theory))
    plant, taps = result.tables["plant"], result.by_method("taps")
    position = "Tap (delay in samples)" if result.summary["delay_line"] else "Sensor (number)"
    if result.summary["delay_line"]:
        name = "echo_path" if result.config["scenario"]["type"] == "g168" else "plant"
        yield Plot(
            name, "The impulse response to identify, at the end of the first run.", _plant_figure(plant, position)
        )
    else:
        caption = "How often each sensor's weight is exactly 0 at the end of a run."
        yield Plot("zeroed_sensors", caption, _zeroed_figure(taps, result.summary["faulty"], position))
    weights = {method: own["first_run_weight"].to_numpy() for method, own in taps.items()}
    figure = weights_figure(plant["tap"].to_numpy(), weights, position, plant["weight"].to_numpy())
    yield Plot("final_taps", "The weights at the end of the first run, over the plant.", figure)


def _plant_figure(plant: pd.DataFrame, position: str) -> Figure:
    figure, (axes,) = panels(height=2.4)
    stems(axes, plant["tap"], plant["weight"], COLOURS[2])
    axes.set(xlabel=position, ylabel="Weight (output per unit of input)")
    return figure


def _zeroed_figure(taps: dict[str, pd.DataFrame], faulty: list[int], position: str) -> Figure:
    figure, (axes,) = panels(height=2.8)
    for index, (method, own) in enumerate(taps.items()):
        axes.plot(own["tap"], 100 * own["zeroed_share"], gid=method, **look(index, linewidth=0.6, markersize=3.5))
    for sensor in faulty:
        name = "Faulty sensor" if sensor == faulty[0] else None
        axes.axvline(sensor, color="#d5d5d5", linewidth=6, zorder=1, solid_capstyle="butt", gid=name)
    axes.set(xlabel=position, ylabel="Runs in which it is zeroed (%)", ylim=(-4, 104))
    axes.grid(axis="x", visible=False)
    legend(figure, axes)
    return figure
