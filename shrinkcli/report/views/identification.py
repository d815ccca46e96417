"""The report of an impulse response found from two recordings."""

from collections.abc import Iterator

from shrinkcli.report.curves import curves_figure, weights_figure
from shrinkcli.report.result import Result
from shrinkcli.report.style import Plot
from shrinkcli.report.table import TextTable, methods_table


def notes(result: Result) -> Iterator[str]:
    yield from result.summary["notes"]
    methods = result.summary["methods"]
    yield from (f"{name} diverged, so it has no response." for name in methods if methods[name]["diverged"])
    if all((figures["erle_db"] or 0) < 3 for figures in methods.values()):
        yield "No method explains half of the output. Are the files in order, and is the delay within the taps?"


def tables(result: Result) -> Iterator[TextTable]:
    how = "ERLE over the last fifth of the time in which there is input; zeros at the end."
    yield methods_table("Result", result.summary["methods"], ["erle_db", "zeros"], how)


def plots(result: Result) -> Iterator[Plot]:
    table = result.tables["weights"]
    weights = {method: table[method].to_numpy(float) for method in result.config["methods"]}
    figure = weights_figure(table["tap"].to_numpy(), weights, "Tap (delay in samples)")
    yield Plot("impulse_responses", "The impulse response that each method ends with.", figure)
    curves, rate = result.by_method("curves"), result.summary["rate"]
    caption = "Echo return loss enhancement: the output's power over the residual's. Digital silence is a gap."
    yield Plot("erle", caption, curves_figure(curves, "erle_db", rate=rate))
    yield Plot("zero_counts", "The number of weights that are exactly 0.", curves_figure(curves, "zeros", rate=rate))
