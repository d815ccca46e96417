"""The table of metrics. Configs, summaries, claims, tables and figures all read it, so a new metric is one entry here.

It imports nothing, since views use it.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple


class Metric(NamedTuple):
    label: str
    """Its name at the head of a column or on an axis."""
    noun: str
    """Its name in a sentence."""
    unit: str = ""
    """With "dB", powers are averaged over samples and runs, and their mean is put in dB."""
    measure: Callable[[Any], Any] | None = None
    """What is averaged, from what the experiment saw."""
    column: str = ""
    """The name of that in runs.csv, if not the metric's own without `_db` or the `median_` of its average."""
    over: str = ""
    """A metric in dB that is subtracted, which makes this one a ratio of two means."""
    better: Literal["lower", "higher", ""] = ""
    """Filters can be tuned by a metric that has a better side, and be timed to a level if that is the lower."""
    figure: str = ""
    """The file that shows it over time."""
    caption: str = ""
    always_drawn: bool = False
    """Whether that curve is stored without being asked for."""
    of_support: bool = False
    """Whether that curve needs the slow readings of the support, which are otherwise taken only in the windows."""
    only_if_named: bool = False
    """Whether a sweep leaves it out of its figures unless the config names it."""
    median: bool = False
    """Whether the runs are summed up by their median, and not by their mean."""
    tabulated: bool = False
    """Whether the table of a study has it without being asked."""


def power(values: Any) -> Any:
    """The squared magnitudes of an array of real or complex numbers."""
    return (values * values.conj()).real if values.dtype.kind == "c" else values * values


# Each `measure` gives a value for each sample, from the `Samples` of experiments/ensemble/measuring.py.
FILTER_METRICS = {
    "mse_db": Metric(
        "MSE",
        "MSE",
        "dB",
        lambda seen: power(seen.error),
        better="lower",
        figure="learning_curves",
        caption="Learning curves: the mean squared a priori error",
        always_drawn=True,
    ),
    "zeros": Metric(
        "Zero weights",
        "the number of zeros",
        "count",
        lambda seen: seen.zeros,
        figure="zero_counts",
        caption="The mean number of weights that are {zero}",
        always_drawn=True,
    ),
    "misalignment_db": Metric(
        "Misalignment",
        "misalignment",
        "dB",
        lambda seen: seen.readings.deviation / seen.plant_energy,
        better="lower",
        figure="misalignment",
        caption="The mean squared distance from the plant, relative to its norm",
        always_drawn=True,
    ),
    "erle_db": Metric(
        "ERLE",
        "ERLE",
        "dB",
        lambda seen: power(seen.desired),
        column="signal_power",
        over="mse_db",
        better="higher",
        figure="erle",
        caption="Echo return loss enhancement: the mean power of d over that of the error",
    ),
    "support_recovery": Metric(
        "Support recovery",
        "support recovery",
        "share of taps",
        lambda seen: seen.readings.agreeing / seen.taps,
        better="higher",
        figure="support_recovery",
        caption="The mean share of taps that are {zero} just where the plant is",
        of_support=True,
        only_if_named=True,
    ),
    "near_zeros": Metric(
        "Near-zero weights", "the number of near-zero weights", "count", lambda seen: seen.readings.near_zeros
    ),
    "zeroed_energy": Metric(
        "Plant energy on zeroed taps",
        "the share of the plant's energy on zeroed taps",
        "share",
        lambda seen: seen.readings.zeroed_energy / seen.plant_energy,
    ),
    "msd_db": Metric(
        "MSD",
        "mean square deviation",
        "dB",
        lambda seen: seen.readings.deviation,
        better="lower",
        figure="msd",
        caption="The mean square deviation: the mean squared distance from the plant",
        only_if_named=True,
    ),
    "excess_mse_db": Metric(
        "Excess MSE",
        "excess MSE",
        "dB",
        lambda seen: power(seen.error - seen.noise),
        better="lower",
        figure="excess_mse",
        caption="The excess MSE: the mean square of the a priori error without the noise",
        only_if_named=True,
    ),
    "faulty_zeroed": Metric(
        "Faulty sensors zeroed",
        "the share of faulty sensors that are zeroed",
        "share",
        lambda seen: seen.readings.faulty_zeroed,
    ),
}


def _extra(label: str, measure: Callable[[Any], Any], unit: str = "", **more: Any) -> Metric:
    """A metric that is drawn only if named, and whose label serves in a sentence too."""
    return Metric(label, label.lower(), unit, measure, only_if_named=True)._replace(**more)


# Each `measure` gives a value for one run, from the `Fit` of experiments/regression_ensemble.py.
_RUNS, _USUAL = "share of runs", {"only_if_named": False, "tabulated": True}
REGRESSION_METRICS = {
    "model_error_db": Metric("Model error", "model error", "dB", lambda fit: fit.model_error),
    "median_squared_error": Metric("Median squared error", "median squared error", "", lambda fit: fit.median_square),
    "true_selected": Metric(
        "True variables selected", "the number of true variables selected", "", lambda fit: fit.true_selected
    ),
    "false_selected": Metric(
        "False variables selected", "the number of false variables selected", "", lambda fit: fit.false_selected
    ),
    "model_error": _extra("Model error", lambda fit: fit.model_error),
    "median_model_error": _extra("Median model error", lambda fit: fit.model_error, "", median=True, **_USUAL),
    "median_relative_model_error": _extra("Median model error over σ²", lambda fit: fit.relative_error, median=True),
    # The model error without its constant part, which is (b − β)ᵀV(b − β) for columns of covariance V.
    "median_slope_error": _extra("Median error of the slopes", lambda fit: fit.missed.var(), median=True),
    "under_fit": _extra("Under-fit rate", lambda fit: fit.wrong_zeros > 0, _RUNS),
    "correct_fit": _extra("Correct-fit rate", lambda fit: fit.wrong_zeros == 0 == fit.false_selected, _RUNS, **_USUAL),
    "over_fit": _extra("Over-fit rate", lambda fit: fit.wrong_zeros == 0 < fit.false_selected, _RUNS),
    "mean_absolute_error": _extra("Mean absolute error", lambda fit: abs(fit.errors).mean(), "", **_USUAL),
    "mean_squared_error": _extra("Mean squared error", lambda fit: power(fit.errors).mean()),
    "zeros": FILTER_METRICS["zeros"],
    "wrong_zeros": _extra("Number of wrong zeros", lambda fit: fit.wrong_zeros, "count"),
    "right_zeros": _extra("Number of right zeros", lambda fit: fit.zeros - fit.wrong_zeros, "count"),
}

METRICS = {
    **FILTER_METRICS,
    **REGRESSION_METRICS,
    "size": Metric("Variables selected", "the number of variables"),
    "fold_size": Metric("Variables selected in a fold", "the number of variables in a fold"),
    "diverged": Metric("Diverged runs", "diverged"),
}
CURVE_FIGURES = {metric.figure: name for name, metric in METRICS.items() if metric.figure}
FILTER_ERRORS = tuple(name for name, metric in FILTER_METRICS.items() if metric.better == "lower")


def column_of(name: str) -> str:
    metric = metric_of(name)
    return metric.column or name.removesuffix("_db").removeprefix("median_" * metric.median)


def level_of(name: str) -> str:
    """The name of the level if the metric counts the samples to reach one, and else empty."""
    return name.removeprefix("samples_to_") if name.startswith("samples_to_") else ""


def metric_of(name: str) -> Metric:
    """A metric that needs no entry is worded from its name."""
    if level := level_of(name):
        return Metric(f"Samples to reach the level {level}", f"the time to reach the level {level}", better="lower")
    words = name.replace("held_out", "held-out").replace("_", " ")
    return METRICS.get(name) or Metric(words.capitalize(), words)
