"""The report of regressors on simulated tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from shrinkcli.report.table import TextTable, methods_table
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

_METRICS = ["model_error_db", "median_squared_error", "true_selected", "false_selected"]


def notes(result: ResultData) -> Iterator[str]:
    yield "Model error is the mean squared distance from the noise-free response, on fresh rows without outliers."


def tables(result: ResultData) -> Iterator[TextTable]:
    how = f"Means with 95 % intervals over {result.config['runs']:,} runs."
    how += " A run in which a method failed is left out of its means." * bool(result.failures)
    yield methods_table("Errors and selections", _by_label(result), _METRICS, how)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report.intervals import intervals_figure
    from shrinkcli.report.style import Plot

    figure = intervals_figure(_by_label(result), _METRICS)
    yield Plot("methods", "Errors and selections, with 95 % intervals over runs.", figure)


def _by_label(result: ResultData) -> dict[str, dict[str, Any]]:
    return {result.label(name): own for name, own in result.summary["methods"].items()}
