"""The report of an ensemble of adaptive filters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from shrinkcli.common.metrics import FILTER_ERRORS, FILTER_METRICS, level_of
from shrinkcli.common.wording import counted, listed, metric_noun
from shrinkcli.report.table import TextTable, metric_label, with_interval
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

_TRENDS = {"falling": "still converging", "rising": "error still rising"}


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
                f"The best {key} ({_value(own['tuned'][key])}) of {result.label(name)} is at the edge of its grid. "
                f"A {'lower' if side == 'lowest' else 'higher'} one may be better; widen the grid."
            )
        if own.get("tuning_failed"):
            yield (
                f"Tuning found no good point for {result.label(name)}: each diverged, failed or missed its level. "
                "Try other values."
            )


def tables(result: ResultData) -> Iterator[TextTable]:
    methods, config = result.summary["methods"], result.config
    intervals = f"with 95 % intervals over {counted(config['runs'], 'run')}"
    title = "Last fifth of the samples"
    stored = result.tables.get("curves", ())
    errors = [name for name in FILTER_ERRORS if FILTER_METRICS[name].always_drawn or name in stored]
    threshold = config.get("zero_threshold")
    zero = f" A weight counts as a zero up to a magnitude of {threshold:g}." if threshold else ""
    note = f"Means over the last fifth of the samples, {intervals}.{zero}"
    yield _metrics_table(result, title, [*errors, "zeros"], note, file="steady_state")
    others = [metric for metric in FILTER_METRICS if metric not in (*errors, "zeros")]
    any_near = any(own["near_zeros"] for own in methods.values())
    near = f"A near-zero weight is smaller than {config['near_zero']:g}." if any_near else ""
    in_terminal = bool(set(config["extra_curves"]) - set(errors))
    yield _metrics_table(result, f"{title}, other metrics", others, near, in_terminal=in_terminal)
    if windows := config.get("windows"):
        spans = listed([f"{first:,} to {last:,} ({name})" for name, (first, last) in windows.items()])
        for metric in errors:
            rows = [
                [result.label(name), *(with_interval(own | own["windows"][window], metric) for window in windows)]
                for name, own in methods.items()
            ]
            note, file = f"Means over samples {spans}, {intervals}.", f"windows_{metric.removesuffix('_db')}"
            yield TextTable(f"{metric_label(metric)} in each window", ["Method", *windows], rows, note, file=file)
    if config.get("levels"):
        yield _levels_table(result, intervals)
    if any("tuned" in own for own in methods.values()):
        yield _tuning_table(result)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report.views.ensemble_plots import ensemble_plots

    return ensemble_plots(result)


def _late_change(result: ResultData) -> int | None:
    return next((at for at in result.summary.get("changes", []) if at > result.config["samples"] * 4 // 5), None)


def _metrics_table(result: ResultData, title: str, metrics: list[str], note: str, **options: Any) -> TextTable:
    """A column that would hold only zeros is left out, and so is support recovery where no filter has a zero."""
    methods = result.summary["methods"]

    def is_telling(metric: str) -> bool:
        values = [own.get("zeros" if metric == "support_recovery" else metric) for own in methods.values()]
        return all(metric in own for own in methods.values()) and (metric.endswith("_db") or any(values))

    shown = [metric for metric in metrics if is_telling(metric)]
    header = ["Method", *map(metric_label, shown)]
    rows = [[result.label(name), *(with_interval(own, metric) for metric in shown)] for name, own in methods.items()]
    remarks = [_remark(own, result.config["runs"]) for own in methods.values()]
    if any(remarks):
        header, rows = [*header, "Remark"], [[*row, remark] for row, remark in zip(rows, remarks, strict=True)]
    return TextTable(title, header, rows, note, **options)


def _remark(own: dict[str, Any], runs: int) -> str:
    lost = [f"{word} in {counted(own[word], 'run')}" for word in ("failed", "diverged") if 0 < own.get(word, 0) < runs]
    return ", ".join([*lost, *([_TRENDS[own["trend"]]] if "trend" in own else [])])


def _levels_table(result: ResultData, intervals: str) -> TextTable:
    levels = result.config["levels"]
    rows = [
        [result.label(name), *(_samples_needed(own, f"samples_to_{level}") for level in levels)]
        for name, own in result.summary["methods"].items()
    ]
    meanings = [
        f"For {name}, the {metric_noun(level['metric'])} must be below {level['below']:g} dB"
        + (f", and the count starts after sample {level['after']:,}." if level["after"] else ".")
        for name, level in levels.items()
    ]
    note = f"The samples that the mean curve needs to get below the level and stay there, {intervals}."
    note = " ".join([note, *meanings])
    return TextTable("Samples to reach each level", ["Method", *levels], rows, note, file="levels")


def _samples_needed(own: dict[str, Any], metric: str) -> str:
    return "never" if own[metric] is None and own["mse_db"] is not None else with_interval(own, metric)


def _tuning_table(result: ResultData) -> TextTable:
    tuning = result.config["tuning"]
    rows = [
        [result.label(name), key, _value(value), _grid(result.config["methods"][name][key]["tune"], own, key)]
        for name, own in result.summary["methods"].items()
        for key, value in own.get("tuned", {}).items()
    ]
    over = f" over the window {tuning['window']}" if tuning["window"] else " over the last fifth of the samples"
    over = "" if level_of(tuning["metric"]) else over
    note = (
        f"Each method took the best point of its grid by {metric_noun(tuning['metric'])}"
        f"{over}, on {counted(result.summary['tuning_runs'], 'run')} "
        "of other draws. tuning.csv has the score of every point."
    )
    return TextTable("Tuned settings", ["Method", "Setting", "Best", "Tried"], rows, note, file="tuned")


def _grid(values: list[Any], own: dict[str, Any], key: str) -> str:
    if all(type(value) in (int, float) for value in values):
        tried = f"{_value(min(values))} to {_value(max(values))}"
    else:
        tried = listed([_value(value) for value in values])
    return tried + " (edge)" * (key in own.get("tuned_at_edge", {}))


def _value(setting: Any) -> str:
    return f"{setting:.7g}" if isinstance(setting, float) else str(setting)
