"""What a run found, in the form that summaries, claims and sweeps use."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Self

import numpy as np

from shrinkcli.common.failures import Failure
from shrinkcli.common.metrics import level_of

# A method, and for a selection the rows that it was fitted on.
Subject = tuple[str, str]
# What was found about one of them, as in sweep.csv.
Row = dict[str, Any]

# What is measured on each fold of a selection, in the order that `Fitter.score` gives it.
HELD_OUT = ["held_out_median_squared_error", "held_out_mean_absolute_error", "held_out_mean_squared_error", "fold_size"]

_LEAST_POWER = 1e-40
# Results keep seven digits. What lies beyond them may be a solver's round-off, and decides nothing.
_ROUND_OFF = 1e-8


def beyond(value: float, bound: float) -> float:
    """How far a value lies above a bound; 0 if only round-off parts them."""
    return 0.0 if math.isclose(value, bound, rel_tol=_ROUND_OFF) else value - bound


def decibels(power: Any) -> Any:
    return 10 * np.log10(np.maximum(power, _LEAST_POWER))


@dataclass(frozen=True)
class Measure:
    """A number, with each run's share of its sampling error, so that differences are paired run by run."""

    value: float
    deviations: np.ndarray | None = None
    overlap: float = 0.0
    """Test rows over training rows, for folds that share data (Nadeau and Bengio, 2003)."""
    floor: float = -np.inf
    """Where an interval is cut off: a mean of errors or counts cannot be negative."""
    is_median: bool = False

    @classmethod
    def mean_of(cls, values: np.ndarray, overlap: float = 0.0) -> Self:
        mean = float(values.mean()) if len(values) else np.nan
        return cls(mean, values - mean, overlap, 0.0 if np.all(values >= 0) else -np.inf)

    @classmethod
    def median_of(cls, values: np.ndarray) -> Self:
        """Its standard error is the bootstrap's, in closed form (Maritz and Jarrett, 1978).

        A run's share of that error depends only on the side of the median on which it lies.
        """
        from scipy.special import betainc

        count, middle = len(values), (len(values) + 1) / 2
        median = float(np.median(values)) if count else np.nan
        sides = np.sign(values - median)
        if sides.any():
            weights, ordered = np.diff(betainc(middle, middle, np.linspace(0, 1, count + 1))), np.sort(values)
            sides *= np.sqrt(count * weights @ (ordered - weights @ ordered) ** 2) / sides.std(ddof=1)
        return cls(median, sides, floor=0.0 if np.all(values >= 0) else -np.inf, is_median=True)

    @classmethod
    def decibels_of(cls, powers: np.ndarray) -> Self:
        """The mean in dB; its deviations come from the delta method."""
        mean = cls.mean_of(powers).value
        return cls(float(decibels(mean)), 10 / np.log(10) * (powers - mean) / max(mean, _LEAST_POWER))

    def __sub__(self, other: "Measure") -> "Measure":
        value = beyond(self.value, other.value)
        if other.deviations is None:
            return Measure(value, self.deviations, self.overlap)
        if self.deviations is None:
            return Measure(value, -other.deviations, other.overlap)
        deviations = self.deviations - other.deviations
        size = abs(self.value) + np.abs(self.deviations).max(initial=0)
        if np.abs(deviations).max(initial=abs(value)) <= _ROUND_OFF * size:  # the same method by two routes
            return Measure(0.0, np.zeros_like(deviations))
        return Measure(value, deviations, self.overlap)

    @property
    def standard_error(self) -> float:
        """0 for an exact number, and NaN for a single run."""
        if self.deviations is None:
            return 0.0
        count = len(self.deviations)
        return float(self.deviations.std(ddof=1) * np.sqrt(1 / count + self.overlap)) if count > 1 else np.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Student's 95 % interval: a point for an exact number, and NaN for a single run."""
        if self.deviations is None:
            return self.value, self.value
        if len(self.deviations) < 2:
            return np.nan, np.nan
        from scipy.special import stdtrit  # here, so that drawing a stored result does not load SciPy

        half = float(stdtrit(len(self.deviations) - 1, 0.975) * self.standard_error)
        return max(self.value - half, self.floor), self.value + half


@dataclass(frozen=True)
class Scope:
    """The names that an experiment's evidence will have, known before it runs."""

    methods: Sequence[str]
    metrics: Sequence[str]
    rows: Sequence[str] = ("all",)
    variables: Sequence[str] = ()
    published: Sequence[Subject] = ()
    windows: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        """The metrics as sweep.csv names them, where those of a window start with its name."""
        over_windows = (f"{window}.{name}" for window in self.windows for name in self.metrics if not level_of(name))
        return [*self.metrics, *over_windows]


Measures = dict[Subject, dict[str, Measure]]


@dataclass
class Evidence:
    measures: Measures = field(default_factory=dict)
    diverged: dict[str, int] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """What verdicts call each method."""
    selected: dict[Subject, list[str]] = field(default_factory=dict)
    published: dict[Subject, list[str]] = field(default_factory=dict)
    correlation: Callable[[str, str], float] = lambda first, second: np.nan
    windows: dict[str, Measures] = field(default_factory=dict)
    """The measures over each named stretch of samples."""
    converging: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)
    """For each filter with no steady state in the last fifth: how far each metric may yet move, down and up."""
    tuned: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The value that tuning chose for each setting of a method."""

    def label(self, method: str) -> str:
        return self.labels.get(method, method)

    def summary_of(self, method: str, rows: str = "all") -> dict[str, Any]:
        subject = method, rows
        summary = _with_intervals(self.measures.get(subject, {}))
        if method in self.diverged:
            summary["diverged"] = self.diverged[method]
        if count := sum(failure.method == method for failure in self.failures):
            summary["failed"] = count
        if method in self.diverged or method in self.converging:
            summary["converging"] = method in self.converging
        if self.windows:
            summary["windows"] = {name: _with_intervals(own.get(subject, {})) for name, own in self.windows.items()}
        return summary

    def rows(self, scope: Scope) -> list[Row]:
        found = []
        for rows, method in product(scope.rows, scope.methods):
            summary = self.summary_of(method, rows)
            row: Row = {"method": method} | ({"fitted_on": rows} if scope.variables else {})
            for window, measured in [("", summary), *summary.pop("windows", {}).items()]:
                row |= _columns(measured, f"{window}." if window else "")
            found.append(row | ({"selected": self.selected[method, rows]} if (method, rows) in self.selected else {}))
        return found

    def take(self, method: str, other: "Evidence") -> None:
        """Add all that another run, on the same draws, found about one method."""

        def own(found: dict[Subject, Any]) -> dict[Subject, Any]:
            return {subject: value for subject, value in found.items() if subject[0] == method}

        self.measures |= own(other.measures)
        self.selected |= own(other.selected)
        self.published |= own(other.published)
        for name, measures in other.windows.items():
            self.windows.setdefault(name, {}).update(own(measures))
        for by_method in "diverged", "converging", "tuned":
            if method in getattr(other, by_method):
                getattr(self, by_method)[method] = getattr(other, by_method)[method]
        self.failures += [failure for failure in other.failures if failure.method == method]
        self.correlation = other.correlation


def _with_intervals(measures: dict[str, Measure]) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for metric, measure in measures.items():
        summary[metric] = measure.value
        if measure.deviations is not None:
            summary[f"{metric}_ci"] = list(measure.interval)
        if measure.is_median:
            summary[f"{metric}_se"] = measure.standard_error
    return summary


def _columns(measured: dict[str, Any], prefix: str) -> Row:
    columns: Row = {}
    for name, value in measured.items():
        if name.endswith("_ci"):
            columns |= {f"{prefix}{name[:-3]}_low": value[0], f"{prefix}{name[:-3]}_high": value[1]}
        else:
            columns[prefix + name] = int(value) if isinstance(value, bool) else value
    return columns
