"""The report of regressors on simulated tables."""

from collections.abc import Iterator

from shrinkcli.experiments.storage.files import Stored
from shrinkcli.report.intervals import intervals_figure
from shrinkcli.report.style import Plot
from shrinkcli.report.table import Table, methods_table

_METRICS = ["model_error_db", "median_squared_error", "true_selected", "false_selected"]


def notes(stored: Stored) -> Iterator[str]:
    yield "Model error is the mean squared distance from the noise-free response, on fresh rows without outliers."


def tables(stored: Stored) -> Iterator[Table]:
    how = f"Means with 95 % intervals over {stored.config['runs']:,} runs."
    yield methods_table("Errors and selections", stored.summary["methods"], _METRICS, how)


def plots(stored: Stored) -> Iterator[Plot]:
    figure = intervals_figure(stored.summary["methods"], _METRICS)
    yield Plot("methods", "Errors and selections, with 95 % intervals over runs.", figure)
