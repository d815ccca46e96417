"""What every claim shares: its parts, the range in which each holds, and the verdict on them all."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from shrinkcli.claims.evidence import Evidence, Measure, Scope, Subject, beyond
from shrinkcli.common.errors import require_known
from shrinkcli.common.wording import counted
from shrinkcli.config.settings import Names

REPRODUCED, NOT_REPRODUCED, UNDECIDED = "reproduced", "not reproduced", "undecided"
DEPENDS = "depends"  # only a sweep has this verdict
Rows = Literal["all", "clean", "both"]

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
        if beyond(start, self.low) >= 0 >= beyond(end, self.high):
            return True
        return False if beyond(end, self.low) < 0 or beyond(start, self.high) > 0 else None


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


def set_difference(ours: Sequence[str], theirs: Sequence[str]) -> str:
    extra, lacking = ([name for name in ours if name not in theirs], [name for name in theirs if name not in ours])
    return " and ".join(f"{verb} {', '.join(names)}" for verb, names in [("adds", extra), ("lacks", lacking)] if names)


def unjudged_part(evidence: Evidence, methods: Iterable[str]) -> Finding | None:
    """The runs or folds that a method survived are no fair sample, so nothing is judged on them."""
    for name in methods:
        if failure := next((failure for failure in evidence.failures if failure.method == name), None):
            return Finding(None, f"{evidence.label(name)} failed in {failure.place}.")
        if runs := evidence.diverged.get(name):
            return Finding(None, f"{evidence.label(name)} diverged in {counted(runs, 'run')}.")
    return None


def in_sentence(label: str) -> str:
    """A label inside a sentence. Only an article is lowered, as any other word may be a name."""
    return f"t{label[1:]}" if label.startswith("The ") else label
