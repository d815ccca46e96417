"""An ensemble's tables as a paper would print them, from its config and its stored summary. Methods go by name."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from shrinkcli.common.metrics import FILTER_ERRORS, FILTER_METRICS, column_of
from shrinkcli.common.wording import counted, listed, metric_label, with_interval

Summaries = dict[str, dict[str, Any]]

_TRENDS = {"falling": "still converging", "rising": "error still rising"}


class Cells(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def paper_tables(config: dict[str, Any], methods: Summaries, curves: Collection[str]) -> dict[str, Cells]:
    """By file name. `curves` are the metrics that are stored for each sample."""
    tables = {"steady_state": metrics_table(methods, [*main_errors(curves), "zeros"], config["runs"])}
    if windows := config.get("windows"):
        for metric in main_errors(curves):
            rows = [
                [name, *(with_interval(own | own["windows"][window], metric) for window in windows)]
                for name, own in methods.items()
            ]
            tables[f"windows_{column_of(metric)}"] = Cells(["Method", *windows], rows)
    if levels := config.get("levels"):
        rows = [[name, *(_samples_needed(own, level) for level in levels)] for name, own in methods.items()]
        tables["levels"] = Cells(["Method", *levels], rows)
    tuned = [
        [name, key, setting_text(value), _grid(config["methods"][name][key]["tune"], own, key)]
        for name, own in methods.items()
        for key, value in own.get("tuned", {}).items()
    ]
    return tables | ({"tuned": Cells(["Method", "Setting", "Best", "Tried"], tuned)} if tuned else {})


def main_errors(curves: Collection[str]) -> list[str]:
    return [name for name in FILTER_ERRORS if FILTER_METRICS[name].always_drawn or name in curves]


def metrics_table(methods: Summaries, metrics: Sequence[str], runs: int) -> Cells:
    """A column that would hold only zeros is left out, and so is support recovery where no filter has a zero."""

    def is_telling(metric: str) -> bool:
        values = [own.get("zeros" if metric == "support_recovery" else metric) for own in methods.values()]
        return all(metric in own for own in methods.values()) and (metric.endswith("_db") or any(values))

    shown = [metric for metric in metrics if is_telling(metric)]
    header = ["Method", *map(metric_label, shown)]
    rows = [[name, *(with_interval(own, metric) for metric in shown)] for name, own in methods.items()]
    remarks = [_remark(own, runs) for own in methods.values()]
    if any(remarks):
        header, rows = [*header, "Remark"], [[*row, remark] for row, remark in zip(rows, remarks, strict=True)]
    return Cells(header, rows)


def setting_text(setting: Any) -> str:
    return f"{setting:.7g}" if isinstance(setting, float) else str(setting)


def _remark(own: dict[str, Any], runs: int) -> str:
    lost = [f"{word} in {counted(own[word], 'run')}" for word in ("failed", "diverged") if 0 < own.get(word, 0) < runs]
    return ", ".join([*lost, *([_TRENDS[own["trend"]]] if "trend" in own else [])])


def _samples_needed(own: dict[str, Any], level: str) -> str:
    metric = f"samples_to_{level}"
    return "never" if own[metric] is None and own["mse_db"] is not None else with_interval(own, metric)


def _grid(values: list[Any], own: dict[str, Any], key: str) -> str:
    if all(type(value) in (int, float) for value in values):
        tried = f"{setting_text(min(values))} to {setting_text(max(values))}"
    else:
        tried = listed([setting_text(value) for value in values])
    return tried + " (edge)" * (key in own.get("tuned_at_edge", {}))
