"""Claims as typed data, and their verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from annotated_types import Ge, Le, Len

from shrinkcli.claims.evidence import Evidence, Measure, Scope, Subject
from shrinkcli.common.errors import SettingError, require_known
from shrinkcli.common.wording import amount, counted, level_of, listed, metric_noun, number
from shrinkcli.config.registry import Registry
from shrinkcli.config.settings import Names

REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "undecided"
DEPENDS = "depends"  # only a sweep has this verdict
Rows = Literal["all", "clean", "both"]
Pair = Annotated[list[str], Len(2, 2)]

_MOST_PARTS_TOLD = 4


class Finding(NamedTuple):
    """One part of a claim. `holds` is None where the run cannot tell."""

    holds: bool | None
    text: str
    measure: Measure | None = None


class Effect(NamedTuple):
    """The number that a claim is about, and the range of it in which the claim holds."""

    name: str
    low: float
    high: float

    def shortfall(self, value: float) -> float:
        """How far a value lies outside the range; negative inside it."""
        return max(self.low - value, value - self.high)

    def holds(self, start: float, end: float) -> bool | None:
        """Does this whole interval lie inside the range, or outside it?"""
        if self.low <= start and end <= self.high:
            return True
        return False if end < self.low or start > self.high else None


@dataclass(kw_only=True)
class Claim:
    says: str
    """The claim in words."""
    headline: bool = False
    """It is one of the paper's main claims, with which the index opens."""
    ours: bool = False
    """The paper does not make this claim, so the index lists it apart from the paper's."""

    def check(self, scope: Scope) -> None:
        raise NotImplementedError

    def effect(self) -> Effect:
        raise NotImplementedError

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        raise NotImplementedError

    def judge(self, evidence: Evidence) -> dict[str, Any]:
        """A claim of several parts is reproduced if all hold, and not if any fails."""
        findings = list(self.findings(evidence))
        failed = [finding for finding in findings if finding.holds is False]
        unsure = [finding for finding in findings if finding.holds is None]
        deciding = failed or unsure or findings
        # The least favourable parts come first, as only a few are told.
        shortfall = self.effect().shortfall
        deciding.sort(key=lambda finding: -round(shortfall(finding.measure.value), 9) if finding.measure else -np.inf)
        texts = list(dict.fromkeys(finding.text for finding in deciding))
        if len(texts) > _MOST_PARTS_TOLD:
            texts[_MOST_PARTS_TOLD - 1 :] = [f"There are {len(texts) - _MOST_PARTS_TOLD + 1} more such cases."]
        if len(deciding) < len(findings):
            texts.insert(0, f"It {'fails' if failed else 'is open'} in {len(deciding)} of {len(findings)} cases.")
        verdict = NOT_REPRODUCED if failed else UNDECIDED if unsure else REPRODUCED
        judged: dict[str, Any] = {"says": self.says, "verdict": verdict, "measured": " ".join(texts)}
        if worst := next((finding.measure for finding in deciding if finding.measure), None):
            judged |= {"value": worst.value, "ci": None if worst.deviations is None else list(worst.interval)}
        return judged


@dataclass(kw_only=True)
class MethodClaim(Claim):
    method: Names
    """A method's name, or several: the claim is then made of each."""
    rows: Rows = "all"
    """In a selection, the fits that are meant: on `all` rows, on the `clean` ones, or `both`."""

    def check(self, scope: Scope) -> None:
        require_known("method", self.method, scope.methods)
        require_known("rows", {rows for _, rows in self.subjects()}, scope.rows)

    def subjects(self) -> list[Subject]:
        return list(product(self.method, ["all", "clean"] if self.rows == "both" else [self.rows]))

    def label(self, evidence: Evidence, subject: Subject) -> str:
        rows = {"all": " on all rows", "clean": " without outliers"}[subject[1]]
        return evidence.label(subject[0]) + (rows if self.rows == "both" else "")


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
        return measures.get(subject, {}).get(metric, Measure(np.nan))

    def finding(self, evidence: Evidence, subject: Subject, other: str | None, ending: str = "") -> Finding:
        """Judge the metric of one method, less that of the other if there is one."""
        names = [subject[0]] if other is None else [subject[0], other]
        if unjudged := _unjudged(evidence, names):
            return unjudged
        label, noun, level = self.label(evidence, subject), metric_noun(self.metric), level_of(self.metric)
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
            text = _difference_text(self.metric, label, _inside(evidence.label(other)), measure)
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
        for label, measure in zip([labels[0], *map(_inside, labels[1:])], measures, strict=True):
            if measure.value < np.inf:
                texts.append(f"{label} needs {amount(self.metric, measure.value, measure.interval)}")
                bounds.append(measure.interval)
            else:
                texts.append(f"{label} never gets there")
                bounds.append((np.nan, np.nan) if np.isnan(measure.interval[0]) else (measure.floor, np.inf))
        (start, end), (least, most) = [*bounds, (0.0, 0.0)][:2]
        text = f"For the level {level_of(self.metric)}, {_inside(', and '.join(texts))}{ending}."
        return Finding(self.effect().holds(start - most, end - least), text)

    def effect_name(self, is_difference: bool) -> str:
        noun = metric_noun(self.metric) + (" (dB)" if self.metric.endswith("_db") else "")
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
                close = abs(own - theirs) <= self.if_zeros_within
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


@dataclass(kw_only=True)
class Selected(MethodClaim):
    """A variable is selected."""

    variable: Names
    """A variable, or several: the claim is then made of each."""
    share: Annotated[float, Ge(0), Le(1)] = 1.0
    """The least share of the named fits that must select it."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("variable", self.variable, scope.variables)

    def effect(self) -> Effect:
        return Effect("the share of fits that select the variable", self.share, np.inf)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        subjects = self.subjects()
        if unjudged := _unjudged(evidence, self.method):
            yield unjudged
            return
        for variable in self.variable:
            without = [_inside(self.label(evidence, one)) for one in subjects if variable not in evidence.selected[one]]
            count = len(subjects) - len(without)
            text = f"{count} of {len(subjects)} fits select {variable}"
            text += f"; {listed(without)} {'does' if len(without) == 1 else 'do'} not." if without else "."
            yield Finding(count / len(subjects) >= self.share, text, Measure(count / len(subjects)))


@dataclass(kw_only=True)
class SetEquals(MethodClaim):
    """The selected set equals the published one."""

    variables: list[str] | None = None
    """The set. Defaults to the one under `published`."""
    printed: bool = False
    """The paper prints this set. A sweep then says which points match it, and how often they match decoys."""

    def __post_init__(self) -> None:
        if self.printed and len(self.subjects()) > 1:
            raise SettingError("printed", "needs one method on one set of rows")

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("variables", self.variables or [], scope.variables)
        if not scope.variables or (self.variables is None and not set(self.subjects()) <= set(scope.published)):
            raise SettingError("variables", "missing; give the set here or under 'published' of a selection")

    def effect(self) -> Effect:
        return Effect("the number of variables that differ", -np.inf, 0.0)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for subject in self.subjects():
            if unjudged := _unjudged(evidence, [subject[0]]):
                yield unjudged
                continue
            expected = evidence.published[subject] if self.variables is None else self.variables
            difference = set_difference(evidence.selected[subject], expected)
            text = f"{self.label(evidence, subject)} {difference or 'selects the same set'}."
            yield Finding(not difference, text, Measure(len(set(expected) ^ set(evidence.selected[subject]))))


@dataclass(kw_only=True)
class Correlated(Claim):
    """Two columns are correlated."""

    pairs: Annotated[list[Pair], Len(1)]
    """Pairs of variables; the claim is made of each."""
    at_least: Annotated[float, Ge(0), Le(1)] = 0.7
    """The least size of Pearson's correlation."""

    def check(self, scope: Scope) -> None:
        require_known("pairs", [name for pair in self.pairs for name in pair], scope.variables)

    def effect(self) -> Effect:
        return Effect("the size of the correlation", self.at_least, np.inf)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for first, second in self.pairs:
            r = evidence.correlation(first, second)
            text = f"The correlation of {first} and {second} is {number(r)}."
            yield Finding(bool(abs(r) >= self.at_least), text, Measure(r if len(self.pairs) == 1 else abs(r)))


@dataclass(kw_only=True)
class NotBothSelected(MethodClaim):
    """Two columns are not both selected."""

    pairs: Annotated[list[Pair], Len(1)]
    """Pairs of variables; the claim is made of each."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("pairs", [name for pair in self.pairs for name in pair], scope.variables)

    def effect(self) -> Effect:
        return Effect("the number of pairs that a fit keeps", -np.inf, 0.0)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for subject in self.subjects():
            if unjudged := _unjudged(evidence, [subject[0]]):
                yield unjudged
                continue
            kept = [" with ".join(pair) for pair in self.pairs if set(pair) <= set(evidence.selected[subject])]
            text = f"{self.label(evidence, subject)} keeps {listed(kept) or 'no pair'}."
            yield Finding(not kept, text, Measure(len(kept)))


CLAIMS = Registry[Claim](
    "claim",
    {
        "below": Below,
        "near": Near,
        "selected": Selected,
        "set_equals": SetEquals,
        "correlated": Correlated,
        "not_both_selected": NotBothSelected,
    },
)


def set_difference(ours: Sequence[str], theirs: Sequence[str]) -> str:
    extra, lacking = ([name for name in ours if name not in theirs], [name for name in theirs if name not in ours])
    return " and ".join(f"{verb} {', '.join(names)}" for verb, names in [("adds", extra), ("lacks", lacking)] if names)


def _unjudged(evidence: Evidence, methods: Iterable[str]) -> Finding | None:
    """The runs or folds that a method survived are no fair sample, so nothing is judged on them."""
    for name in methods:
        if failure := next((failure for failure in evidence.failures if failure.method == name), None):
            return Finding(None, f"{evidence.label(name)} failed in {failure.place}.")
        if runs := evidence.diverged.get(name):
            return Finding(None, f"{evidence.label(name)} diverged in {counted(runs, 'run')}.")
    return None


def _value_text(metric: str, label: str, measure: Measure) -> str:
    size = amount(metric, measure.value, measure.interval)
    if metric == "zeros":
        return f"{label} has {size} zeros"
    if level := level_of(metric):
        return f"To reach the level {level}, {_inside(label)} needs {size}"
    return f"For {_inside(label)}, the {metric_noun(metric).removeprefix('the ')} is {size}"


def _difference_text(metric: str, label: str, than: str, difference: Measure) -> str:
    sign, fewer, below = (-1, "fewer", "below") if difference.value < 0 else (1, "more", "above")
    size = amount(metric, sign * difference.value, sorted(sign * end for end in difference.interval))
    if metric == "zeros":
        return f"{label} has {size} {fewer} zeros than {than}"
    if level := level_of(metric):
        return f"To reach the level {level}, {_inside(label)} needs {size} {fewer} than {than}"
    return f"In {metric_noun(metric)}, {_inside(label)} is {size} {below} {than}"


def _movement(evidence: Evidence, method: str) -> str:
    is_rising = evidence.converging[method].get("msd_db", (0.0, 0.0))[1] > 0
    return f"{_inside(evidence.label(method))} is still {'getting worse' if is_rising else 'converging'}"


def _inside(label: str) -> str:
    """A label inside a sentence. Only an article is lowered, as any other word may be a name."""
    return f"t{label[1:]}" if label.startswith("The ") else label
