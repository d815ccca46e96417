"""The report of an impulse response found from two recordings."""

from collections.abc import Iterator

from shrinkcli.experiments.storage.files import Stored
from shrinkcli.report.curves import curves_figure, weights_figure
from shrinkcli.report.style import Plot
from shrinkcli.report.table import Table, methods_table


def notes(stored: Stored) -> Iterator[str]:
    yield from stored.summary["notes"]
    methods = stored.summary["methods"]
    yield from (f"{name} diverged, so it has no response." for name in methods if methods[name]["diverged"])
    if all((figures["erle_db"] or 0) < 3 for figures in methods.values()):
        yield "No method explains half of the output. Are the files in order, and is the delay within the taps?"


def tables(stored: Stored) -> Iterator[Table]:
    how = "ERLE over the last fifth of the time in which there is input; zeros at the end."
    yield methods_table("Result", stored.summary["methods"], ["erle_db", "zeros"], how)


def plots(stored: Stored) -> Iterator[Plot]:
    table = stored.table("weights")
    weights = {method: table[method].to_numpy(float) for method in stored.config["methods"]}
    figure = weights_figure(table["tap"].to_numpy(), weights, "Tap (delay in samples)")
    yield Plot("impulse_responses", "The impulse response that each method ends with.", figure)
    curves, rate = stored.by_method("curves"), stored.summary["rate"]
    caption = "Echo return loss enhancement: the output's power over the residual's. Digital silence is a gap."
    yield Plot("erle", caption, curves_figure(curves, "erle_db", rate=rate))
    yield Plot("zero_counts", "The number of weights that are exactly 0.", curves_figure(curves, "zeros", rate=rate))
