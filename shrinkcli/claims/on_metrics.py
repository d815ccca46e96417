"""Claims on the value of a metric: below another method's, or near a number."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
from annotated_types import Ge

from shrinkcli.claims.claims import Effect, Finding, MethodClaim, in_sentence, unjudged_part
from shrinkcli.claims.evidence import Evidence, Measure, Scope, Subject, beyond
from shrinkcli.common.errors import SettingError, require_known
from shrinkcli.common.metrics import level_of, metric_of
from shrinkcli.common.wording import amount, listed
from shrinkcli.config.settings import Names

# Without noise, an error falls until it is all round-off, near −300 dB. Any two below this count as equal.
_EXACT_DB = -250.0


@dataclass(kw_only=True)
class MetricClaim(MethodClaim):
    metric: str
    """A metric of `summary.json`, such as `mse_db`, `zeros` or `median_squared_error`."""
    window: str | None = None
    """In an ensemble, the one of its `windows` that is meant. Defaults to the last fifth of the samples."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("metric", [self.metric], scope.metrics)
        if self.window is not None and level_of(self.metric):
            raise SettingError("window", "a level has its own stretch of samples; remove this key")
        if self.window is not None and not scope.windows:
            raise SettingError("window", "the experiment has no 'windows'")
        require_known("window", [] if self.window is None else [self.window], scope.windows)

    def measure(self, evidence: Evidence, subject: Subject, metric: str) -> Measure:
        measures = evidence.measures if self.window is None else evidence.windows[self.window]
        measure = measures.get(subject, {}).get(metric, Measure(np.nan))
        if metric == "erle_db":  # the one level at which higher is better
            return Measure(-_EXACT_DB) if measure.value > -_EXACT_DB else measure
        return Measure(_EXACT_DB) if metric.endswith("_db") and measure.value < _EXACT_DB else measure

    def finding(self, evidence: Evidence, subject: Subject, other: str | None, ending: str = "") -> Finding:
        """Judge the metric of one method, less that of the other if there is one."""
        names = [subject[0]] if other is None else [subject[0], other]
        if unjudged := unjudged_part(evidence, names):
            return unjudged
        label, noun, level = self.label(evidence, subject), metric_of(self.metric).noun, level_of(self.metric)
        measures = [self.measure(evidence, (name, subject[1]), self.metric) for name in names]
        for name, measure in zip(names, measures, strict=True):
            if not (np.isfinite(measure.value) or (measure.value == np.inf and level)):
                return Finding(None, f"{evidence.label(name)} has no value for {noun}.")
        if any(measure.value == np.inf for measure in measures):
            return self._level_missed([evidence.label(name) for name in names], measures, ending)
        if other is None:
            measure = measures[0]
            text = _value_text(self.metric, label, measure)
        else:
            measure = measures[0] - measures[1]
            text = _difference_text(self.metric, label, in_sentence(evidence.label(other)), measure)
        text += ("" if self.window is None else f", over the window {self.window}") + f"{ending}."
        start, end = measure.interval
        # A filter that is still converging may yet move, so the verdict must hold wherever it ends.
        if moving := [name for name in names if self.metric in evidence.converging.get(name, {}) and not self.window]:
            for name in moving:
                down, up = evidence.converging[name][self.metric]
                start, end = (start + down, end + up) if name == subject[0] else (start - up, end - down)
            text += f" That is no steady state: {listed([_movement(evidence, name) for name in moving])}."
        return Finding(self.effect().holds(start, end), text, measure)

    def _level_missed(self, labels: list[str], measures: list[Measure], ending: str) -> Finding:
        """A filter that never reaches a level needs more samples than its `floor`, and that may settle the claim."""
        texts, bounds = [], []
        for label, measure in zip([labels[0], *map(in_sentence, labels[1:])], measures, strict=True):
            if measure.value < np.inf:
                texts.append(f"{label} needs {amount(self.metric, measure.value, measure.interval)}")
                bounds.append(measure.interval)
            else:
                texts.append(f"{label} never gets there")
                bounds.append((np.nan, np.nan) if np.isnan(measure.interval[0]) else (measure.floor, np.inf))
        (start, end), (least, most) = [*bounds, (0.0, 0.0)][:2]
        text = f"For the level {level_of(self.metric)}, {in_sentence(', and '.join(texts))}{ending}."
        return Finding(self.effect().holds(start - most, end - least), text)

    def effect_name(self, is_difference: bool) -> str:
        noun = metric_of(self.metric).noun + (" (dB)" if self.metric.endswith("_db") else "")
        return f"the difference in {noun.removeprefix('the ')}" if is_difference else noun


@dataclass(kw_only=True)
class Below(MetricClaim):
    """One method's metric is below another's."""

    than: Names
    """The method, or methods, with the higher value."""
    if_zeros_within: Annotated[float, Ge(0)] | None = None
    """Leave the claim undecided unless the two mean counts of zeros are this close."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("than", self.than, scope.methods)
        if self.if_zeros_within is not None:
            require_known("if_zeros_within", ["zeros"], scope.metrics)

    def effect(self) -> Effect:
        return Effect(self.effect_name(True), -np.inf, -float(np.finfo(float).tiny))

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for subject, other in product(self.subjects(), self.than):
            finding = self.finding(evidence, subject, other)
            if self.if_zeros_within is not None and (finding.measure or finding.holds is not None):
                own, theirs = (self.measure(evidence, (one, subject[1]), "zeros").value for one in (subject[0], other))
                close = beyond(abs(beyond(own, theirs)), self.if_zeros_within) <= 0
                counts = f"They have {own:.1f} and {theirs:.1f} zeros{'' if close else ', too far apart to compare'}."
                finding = finding._replace(holds=finding.holds if close else None, text=f"{finding.text} {counts}")
            yield finding


@dataclass(kw_only=True)
class Near(MetricClaim):
    """A metric is near a published value, or near another method's."""

    tolerance: Annotated[float, Ge(0)]
    """How far off still counts, in the metric's unit."""
    value: float | None = None
    """The published value."""
    to: str | None = None
    """The other method, in place of `value`."""
    printed: bool = False
    """The paper prints this value. A sweep then says which points match it, and how often they match decoys."""

    def __post_init__(self) -> None:
        if (self.value is None) == (self.to is None):
            raise ValueError("give either 'value' or 'to'")
        if self.printed and (self.value is None or len(self.subjects()) > 1):
            raise SettingError("printed", "needs a 'value', and one method on one set of rows")

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("to", [] if self.to is None else [self.to], scope.methods)

    def effect(self) -> Effect:
        centre = self.value or 0.0
        return Effect(self.effect_name(self.to is not None), centre - self.tolerance, centre + self.tolerance)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        allowed = f"allows {self.tolerance:g}" if self.value is None else f"is {self.value:g} ± {self.tolerance:g}"
        for subject in self.subjects():
            yield self.finding(evidence, subject, self.to, f"; the claim {allowed}")


def _value_text(metric: str, label: str, measure: Measure) -> str:
    size = amount(metric, measure.value, measure.interval)
    if metric == "zeros":
        return f"{label} has {size} zeros"
    if level := level_of(metric):
        return f"To reach the level {level}, {in_sentence(label)} needs {size}"
    return f"For {in_sentence(label)}, the {metric_of(metric).noun.removeprefix('the ')} is {size}"


def _difference_text(metric: str, label: str, than: str, difference: Measure) -> str:
    sign, fewer, below = (-1, "fewer", "below") if difference.value < 0 else (1, "more", "above")
    size = amount(metric, sign * difference.value, sorted(sign * end for end in difference.interval))
    if metric == "zeros":
        return f"{label} has {size} {fewer} zeros than {than}"
    if level := level_of(metric):
        return f"To reach the level {level}, {in_sentence(label)} needs {size} {fewer} than {than}"
    return f"In {metric_of(metric).noun}, {in_sentence(label)} is {size} {below} {than}"


def _movement(evidence: Evidence, method: str) -> str:
    is_rising = evidence.converging[method].get("msd_db", (0.0, 0.0))[1] > 0
    return f"{in_sentence(evidence.label(method))} is still {'getting worse' if is_rising else 'converging'}"
