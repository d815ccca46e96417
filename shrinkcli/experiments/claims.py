"""Claims as typed data, and their verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from annotated_types import Ge, Le, Len

from shrinkcli.errors import SettingError, require_known
from shrinkcli.experiments.evidence import Evidence, Measure, Scope, Subject
from shrinkcli.registry import Registry
from shrinkcli.settings import Names

REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "undecided"
Rows = Literal["all", "clean", "both"]
Pair = Annotated[list[str], Len(2, 2)]


class Finding(NamedTuple):
    """One part of a claim. `holds` is None where the run cannot tell."""

    holds: bool | None
    text: str
    measure: Measure | None = None


@dataclass(kw_only=True)
class Claim:
    says: str
    """The claim in words."""

    def check(self, scope: Scope) -> None:
        raise NotImplementedError

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        raise NotImplementedError

    def judge(self, evidence: Evidence) -> dict[str, Any]:
        """A claim of several parts is reproduced if all hold, and not if any fails."""
        findings = list(self.findings(evidence))
        failed = [finding for finding in findings if finding.holds is False]
        unsure = [finding for finding in findings if finding.holds is None]
        deciding = failed or unsure or findings
        measured = "; ".join(finding.text for finding in deciding)
        if len(deciding) < len(findings):
            measured = f"{'fails' if failed else 'open'} in {len(deciding)} of {len(findings)} cases: {measured}"
        verdict = NOT_REPRODUCED if failed else UNDECIDED if unsure else REPRODUCED
        judged: dict[str, Any] = {"says": self.says, "verdict": verdict, "measured": measured}
        if len(findings) == 1 and (measure := findings[0].measure):
            judged |= {"value": measure.value, "ci": None if measure.deviations is None else list(measure.interval)}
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

    def subjects(self) -> Iterable[Subject]:
        return product(self.method, ["all", "clean"] if self.rows == "both" else [self.rows])

    def label(self, subject: Subject) -> str:
        return f"{subject[0]} ({subject[1]} rows)" if self.rows == "both" else subject[0]


@dataclass(kw_only=True)
class MetricClaim(MethodClaim):
    metric: str
    """A figure of `summary.json`, such as `mse_db`, `zeros` or `median_squared_error`."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("metric", [self.metric], scope.metrics)

    def within(self, evidence: Evidence, subject: Subject, other: str | None, low: float, high: float) -> Finding:
        """Does the whole interval of the metric, less the other method's, lie from low to high?"""
        for name in (subject[0], other):
            if runs := evidence.diverged.get(name or ""):
                return Finding(None, f"{name} diverged in {runs} runs")
        measure, label = evidence.measures[subject][self.metric], self.label(subject)
        if other is not None:
            measure, label = measure - evidence.measures[other, subject[1]][self.metric], f"{label} − {other}"
        start, end = measure.interval
        holds = True if low <= start and end <= high else False if end < low or start > high else None
        unit = " dB" if self.metric.endswith("_db") else " zeros" if self.metric.endswith("zeros") else ""
        spread = f" [{_figure(start)}, {_figure(end)}]" if end - start > 1e-9 else ""
        return Finding(holds, f"{label}: {_figure(measure.value)}{unit}{spread}", measure)


@dataclass(kw_only=True)
class Below(MetricClaim):
    """One method's metric is below another's."""

    than: Names
    """The method, or methods, with the higher figure."""
    if_zeros_within: Annotated[float, Ge(0)] | None = None
    """Leave the claim undecided unless the two mean counts of zeros are this close."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("than", self.than, scope.methods)
        if self.if_zeros_within is not None:
            require_known("if_zeros_within", ["zeros"], scope.metrics)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for subject, other in product(self.subjects(), self.than):
            finding = self.within(evidence, subject, other, -np.inf, -np.finfo(float).tiny)
            if self.if_zeros_within is not None:
                ours, theirs = (evidence.measures[name, subject[1]]["zeros"].value for name in (subject[0], other))
                finding = finding._replace(
                    holds=finding.holds if abs(ours - theirs) <= self.if_zeros_within else None,
                    text=f"{finding.text}, with {ours:.1f} and {theirs:.1f} zeros",
                )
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

    def __post_init__(self) -> None:
        if (self.value is None) == (self.to is None):
            raise ValueError("give either 'value' or 'to'")

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("to", [] if self.to is None else [self.to], scope.methods)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        centre = self.value or 0.0
        for subject in self.subjects():
            finding = self.within(evidence, subject, self.to, centre - self.tolerance, centre + self.tolerance)
            yield finding._replace(text=f"{finding.text}, against {centre:g} ± {self.tolerance:g}")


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

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        subjects = list(self.subjects())
        for variable in self.variable:
            without = [self.label(subject) for subject in subjects if variable not in evidence.selected[subject]]
            count = len(subjects) - len(without)
            text = f"{variable} is in {count} of {len(subjects)} fits" + (
                f", not {', '.join(without)}" if without else ""
            )
            yield Finding(count / len(subjects) >= self.share, text, Measure(count / len(subjects)))


@dataclass(kw_only=True)
class SetEquals(MethodClaim):
    """The selected set equals the published one."""

    variables: list[str] | None = None
    """The set. Defaults to the one under `published`."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("variables", self.variables or [], scope.variables)
        if not scope.variables or (self.variables is None and not set(self.subjects()) <= set(scope.published)):
            raise SettingError("variables", "missing; give the set here or under 'published' of a selection")

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for subject in self.subjects():
            expected = evidence.published[subject] if self.variables is None else self.variables
            difference = set_difference(evidence.selected[subject], expected)
            yield Finding(not difference, f"{self.label(subject)}: {difference or 'the same set'}")


@dataclass(kw_only=True)
class Correlated(Claim):
    """Two columns are correlated."""

    pairs: Annotated[list[Pair], Len(1)]
    """Pairs of variables; the claim is made of each."""
    at_least: Annotated[float, Ge(0), Le(1)] = 0.7
    """The least size of Pearson's correlation."""

    def check(self, scope: Scope) -> None:
        require_known("pairs", [name for pair in self.pairs for name in pair], scope.variables)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for first, second in self.pairs:
            r = evidence.correlation(first, second)
            yield Finding(bool(abs(r) >= self.at_least), f"{first}, {second}: r = {_figure(r)}", Measure(r))


@dataclass(kw_only=True)
class NotBothSelected(MethodClaim):
    """Two columns are not both selected."""

    pairs: Annotated[list[Pair], Len(1)]
    """Pairs of variables; the claim is made of each."""

    def check(self, scope: Scope) -> None:
        super().check(scope)
        require_known("pairs", [name for pair in self.pairs for name in pair], scope.variables)

    def findings(self, evidence: Evidence) -> Iterator[Finding]:
        for subject in self.subjects():
            kept = [" with ".join(pair) for pair in self.pairs if set(pair) <= set(evidence.selected[subject])]
            yield Finding(not kept, f"{self.label(subject)} keeps {', '.join(kept) or 'no pair'}")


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


def _figure(value: float) -> str:
    value = round(value, 12) + 0.0  # no negative zero
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"
