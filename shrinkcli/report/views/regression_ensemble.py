"""The report of regressors on simulated tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from shrinkcli.report.table import TextTable, methods_table
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

_ERRORS = ["median_model_error", "model_error_db", "mean_absolute_error", "median_squared_error"]
_SELECTIONS = ["under_fit", "correct_fit", "over_fit", "true_selected", "false_selected"]
_DRAWN = ["median_model_error", "median_squared_error", "correct_fit", "false_selected"]


def notes(result: ResultData) -> Iterator[str]:
    yield "Model error is the mean squared distance from the noise-free response, on fresh rows without outliers."


def tables(result: ResultData) -> Iterator[TextTable]:
    how = f"With 95 % margins over {result.config['runs']:,} runs."
    how += " A run in which a method failed is left out." * bool(result.failures)
    yield methods_table("Errors", _by_label(result), _stored(result, _ERRORS), how)
    how = "A run is under-fitted if it misses a true variable, and over-fitted if it has them all and another."
    yield methods_table("Selections", _by_label(result), _stored(result, _SELECTIONS), how)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report.intervals import intervals_figure
    from shrinkcli.report.style import Plot

    figure = intervals_figure(_by_label(result), _stored(result, _DRAWN))
    yield Plot("methods", "Errors and selections, with 95 % intervals over runs.", figure)


def _stored(result: ResultData, metrics: list[str]) -> list[str]:
    """Earlier releases stored fewer."""
    return [name for name in metrics if any(name in own for own in result.summary["methods"].values())]


def _by_label(result: ResultData) -> dict[str, dict[str, Any]]:
    return {result.label(name): own for name, own in result.summary["methods"].items()}
