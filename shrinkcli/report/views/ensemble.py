"""The report of an ensemble of adaptive filters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from shrinkcli.common.metrics import FILTER_METRICS, column_of, level_of, metric_of
from shrinkcli.common.wording import counted, listed, metric_label
from shrinkcli.experiments.ensemble.paper_tables import Cells, main_errors, metrics_table, paper_tables, setting_text
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot


def notes(result: ResultData) -> Iterator[str]:
    methods, runs = result.summary["methods"], result.config["runs"]
    for name, own in methods.items():
        if count := own["diverged"]:
            rest = "; its numbers cover the other runs" if count < runs else ""
            yield f"{result.label(name)} diverged in {count} of {runs} runs{rest}."
    advice = "" if result.config.get("windows") else " Raise `samples`, or measure over named `windows`."
    if change := _late_change(result):
        yield f"The plant changes at sample {change:,}, within the last fifth, so that is no steady state." + advice
    for trend, words in {"falling": "still converging", "rising": "still getting worse"}.items():
        if names := [result.label(name) for name, own in methods.items() if own.get("trend") == trend]:
            yield (
                f"{listed(names)} {'is' if len(names) == 1 else 'are'} {words} in the last fifth of the samples, so "
                "that is no steady state." + advice
            )
    for name, own in methods.items():
        for key, side in own.get("tuned_at_edge", {}).items():
            yield (
                f"The best {key} ({setting_text(own['tuned'][key])}) of {result.label(name)} is at the edge of its "
                f"grid. A {'lower' if side == 'lowest' else 'higher'} one may be better; widen the grid."
            )
        if own.get("tuning_failed"):
            yield (
                f"Tuning found no good point for {result.label(name)}: each diverged, failed or missed its level. "
                "Try other values."
            )


def tables(result: ResultData) -> Iterator[TextTable]:
    methods, config, curves = result.summary["methods"], result.config, result.tables.get("curves", ())
    cells, errors = paper_tables(config, methods, curves), main_errors(curves)

    def labelled(title: str, own: Cells, note: str, **options: Any) -> TextTable:
        return TextTable(title, own.header, [[result.label(name), *row] for name, *row in own.rows], note, **options)

    intervals = f"with 95 % intervals over {counted(config['runs'], 'run')}"
    threshold = config.get("zero_threshold")
    zero = f" A weight counts as a zero up to a magnitude of {threshold:g}." if threshold else ""
    note = f"Means over the last fifth of the samples, {intervals}.{zero}"
    yield labelled("Last fifth of the samples", cells["steady_state"], note, file="steady_state")
    others = metrics_table(methods, [name for name in FILTER_METRICS if name not in (*errors, "zeros")], config["runs"])
    any_near = any(own["near_zeros"] for own in methods.values())
    near = f"A near-zero weight is smaller than {config['near_zero']:g}." if any_near else ""
    in_terminal = bool(set(config["extra_curves"]) - set(errors))
    yield labelled("Last fifth of the samples, other metrics", others, near, in_terminal=in_terminal)
    if windows := config.get("windows"):
        spans = listed([f"{first:,} to {last:,} ({name})" for name, (first, last) in windows.items()])
        for metric in errors:
            note, file = f"Means over samples {spans}, {intervals}.", f"windows_{column_of(metric)}"
            yield labelled(f"{metric_label(metric)} in each window", cells[file], note, file=file)
    if "levels" in cells:
        yield labelled("Samples to reach each level", cells["levels"], _levels_note(result, intervals), file="levels")
    if "tuned" in cells:
        yield labelled("Tuned settings", cells["tuned"], _tuning_note(result), file="tuned")


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report.views.ensemble_plots import ensemble_plots

    return ensemble_plots(result)


def _late_change(result: ResultData) -> int | None:
    return next((at for at in result.summary.get("changes", []) if at > result.config["samples"] * 4 // 5), None)


def _levels_note(result: ResultData, intervals: str) -> str:
    meanings = [
        f"For {name}, the {metric_of(level['metric']).noun} must be below {level['below']:g} dB"
        + (f", and the count starts after sample {level['after']:,}." if level["after"] else ".")
        for name, level in result.config["levels"].items()
    ]
    note = f"The samples that the mean curve needs to get below the level and stay there, {intervals}."
    return " ".join([note, *meanings])


def _tuning_note(result: ResultData) -> str:
    tuning = result.config["tuning"]
    over = f" over the window {tuning['window']}" if tuning["window"] else " over the last fifth of the samples"
    over = "" if level_of(tuning["metric"]) else over
    return (
        f"Each method took the best point of its grid by {metric_of(tuning['metric']).noun}"
        f"{over}, on {counted(result.summary['tuning_runs'], 'run')} "
        "of other draws. tuning.csv has the score of every point."
    )
