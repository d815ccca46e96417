"""Claims on the variables of a table: which are selected, and which are correlated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, Len

from shrinkcli.claims.claims import Claim, Effect, Finding, MethodClaim, in_sentence, set_difference, unjudged_part
from shrinkcli.claims.evidence import Evidence, Measure, Scope
from shrinkcli.common.errors import SettingError, require_known
from shrinkcli.common.wording import listed, number
from shrinkcli.config.settings import Names

Pair = Annotated[list[str], Len(2, 2)]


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
        if unjudged := unjudged_part(evidence, self.method):
            yield unjudged
            return
        for variable in self.variable:
            without = [
                in_sentence(self.label(evidence, one)) for one in subjects if variable not in evidence.selected[one]
            ]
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
            if unjudged := unjudged_part(evidence, [subject[0]]):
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
            yield Finding(bool(self.effect().holds(abs(r), abs(r))), text, Measure(abs(r)))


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
            if unjudged := unjudged_part(evidence, [subject[0]]):
                yield unjudged
                continue
            kept = [" with ".join(pair) for pair in self.pairs if set(pair) <= set(evidence.selected[subject])]
            text = f"{self.label(evidence, subject)} keeps {listed(kept) or 'no pair'}."
            yield Finding(not kept, text, Measure(len(kept)))
