"""The report of regressors on simulated tables."""

from collections.abc import Iterator

from shrinkcli.report.intervals import intervals_figure
from shrinkcli.report.result import Result
from shrinkcli.report.style import Plot
from shrinkcli.report.table import TextTable, methods_table

_METRICS = ["model_error_db", "median_squared_error", "true_selected", "false_selected"]


def notes(result: Result) -> Iterator[str]:
    yield "Model error is the mean squared distance from the noise-free response, on fresh rows without outliers."


def tables(result: Result) -> Iterator[TextTable]:
    how = f"Means with 95 % intervals over {result.config['runs']:,} runs."
    yield methods_table("Errors and selections", result.summary["methods"], _METRICS, how)


def plots(result: Result) -> Iterator[Plot]:
    figure = intervals_figure(result.summary["methods"], _METRICS)
    yield Plot("methods", "Errors and selections, with 95 % intervals over runs.", figure)
