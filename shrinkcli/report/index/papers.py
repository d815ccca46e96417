"""A paper as the index shows it: its verdict, its claims over its readings, its printed numbers and its figures."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from shrinkcli.claims.claims import NOT_REPRODUCED, REPRODUCED
from shrinkcli.claims.grid import Grid
from shrinkcli.common.wording import counted, listed, percent
from shrinkcli.report.index.entries import Entry, Image
from shrinkcli.report.table import TextTable
from shrinkcli.report.views.sweep import best_table, only_searched, weight_of_match

_NEARLY_ALWAYS, _SETTINGS_NAMED = 0.9, 3


class ClaimRow(NamedTuple):
    stated: dict[str, Any]
    verdict: str
    """Over the readings if they were run, and else under the main settings."""
    share: float | None
    failing_share: float
    main_verdict: str
    """Under the main settings; empty if only the readings were run."""
    text: str
    curve: Image | None
    match: dict[str, Any] | None
    """For a printed number, the readings and the decoys that match."""


class Cell(NamedTuple):
    text: str
    weight: str = ""
    """Whether a match is evidence, in the words of `weight_of_match`."""


@dataclass
class Study:
    """One experiment of a paper, under its main settings, over its readings, or both."""

    main: Entry | None
    readings: Entry | None

    @property
    def first(self) -> Entry:
        entry = self.main or self.readings
        assert entry
        return entry

    @property
    def count(self) -> int:
        return len(self.readings.result.summary["points"]) if self.readings else 0

    @property
    def printed(self) -> dict[str, Any]:
        found = self.readings and self.readings.result.summary.get("printed")
        return found or {"numbers": [], "best": []}

    def rows(self) -> list[ClaimRow]:
        swept = {claim["says"]: (i, claim) for i, claim in enumerate(self.readings.claims if self.readings else [])}
        matches = {number["says"]: number for number in self.printed["numbers"]}
        rows = []
        for claim in self.first.claims:
            main = claim["verdict"] if self.main else ""
            if not (self.readings and claim["says"] in swept):
                rows.append(ClaimRow(claim, main, None, main == NOT_REPRODUCED, main, claim["measured"], None, None))
                continue
            index, over = swept[claim["says"]]
            failing = sum(point["verdict"] == NOT_REPRODUCED for point in over["points"]) / self.count
            curve = self.readings.images.get(f"specification_{index + 1}")
            match = matches.get(claim["says"])
            rows.append(ClaimRow(claim, over["verdict"], over["share"], failing, main, over["measured"], curve, match))
        return rows

    def headlines(self) -> list[ClaimRow]:
        return [row for row in self.rows() if row.stated.get("headline")]

    def lead_curve(self) -> Image | None:
        return next((row.curve for row in self.headlines() if row.curve), None)

    def statements(self) -> list[ClaimRow]:
        """The paper's claims, but for the cells of a published table."""
        return [row for row in self.rows() if not (row.stated.get("ours") or self._is_cell(row))]

    def table(self) -> list[list[Cell]]:
        """A published table as one grid, with its header first: a row for each method, and a column for each number."""
        cells = {
            (row.stated["method"][0], row.stated["rows"], row.stated["type"]): row
            for row in self.rows()
            if self._is_cell(row)
        }
        columns = sorted({key[1:] for key in cells}, key=lambda column: (column[0], column[1] == "near"))
        rows = {"all": "all rows", "clean": "no outliers"}
        header = [f"{'Error' if kind == 'near' else 'Set'}, {rows[fitted_on]}" for fitted_on, kind in columns]
        body = [
            [Cell(self.first.result.label(method)), *(self._cell(cells.get((method, *one))) for one in columns)]
            for method in dict.fromkeys(key[0] for key in cells)
        ]
        return [[Cell(name) for name in ["Method", *header]], *body] if cells else []

    def table_note(self) -> str:
        if not self.readings:
            return "A cell says whether the printed set of variables, or the printed error, is matched."
        star = " A star marks a match by our main settings." if self.main else ""
        return (
            f"A cell gives how many of the {self.count} readings match the printed set of variables or error, and in "
            f"brackets the share of its decoys that they match.{star} A match that is not in bold is no evidence, as "
            "half or more of its decoys are matched too."
        )

    def match_sentences(self) -> Iterator[str]:
        """The printed numbers that are not in a table, and those that nothing explains."""
        for row in self.rows():
            if row.match and row.match["points"] and not self._is_cell(row):
                rate = row.match["decoy_rate"]
                yield (
                    f"“{row.stated['says']}” This is matched in {len(row.match['points'])} of {self.count} readings. "
                    f"They also match {percent(rate or 0)} of its decoys, so the match is {weight_of_match(rate)}."
                )
        numbers = self.printed["numbers"]
        if self.readings and (searched := [one for one in numbers if only_searched(self.readings.result, one)]):
            yield f"Only readings that were found by a search match these: {_quoted(searched)}"
        if unexplained := [one for one in numbers if not one["points"]]:
            yield f"No reading explains {'these' if len(unexplained) > 1 else 'this'}: {_quoted(unexplained)}"

    def best(self) -> TextTable | None:
        if not (self.readings and self.printed["best"]):
            return None
        return replace(best_table(self.readings.result), note="")  # the page has the note once

    def _is_cell(self, row: ClaimRow) -> bool:
        """A published table has sets of variables, and median squared errors."""
        claim, has_table = row.stated, self.first.result.config.get("published")
        return bool(has_table and claim.get("printed") and claim.get("metric") in (None, "median_squared_error"))

    def _cell(self, row: ClaimRow | None) -> Cell:
        if row is None:
            return Cell("")
        if row.match is None:
            return Cell({REPRODUCED: "matched", NOT_REPRODUCED: "no"}.get(row.verdict, row.verdict))
        if not row.match["points"]:
            return Cell("none")
        rate = row.match["decoy_rate"]
        star = "*" * (row.main_verdict == REPRODUCED)
        return Cell(f"{len(row.match['points'])}{star} ({percent(rate or 0)})", weight_of_match(rate))


@dataclass
class Paper:
    title: str
    studies: list[Study]

    def verdict(self) -> str:
        """Up to three sentences, made from the numbers."""
        return " ".join([*self._claims_sentence(), *self._deciding_sentence(), *self._printed_sentences()])

    def figures(self) -> list[tuple[str, Image]]:
        """Under the paper's own numbers, and in their order."""
        found = [
            (number, study.main.images[name])
            for study in self.studies
            if study.main
            for name, number in study.main.result.config["paper"].get("figures", {}).items()
            if name in study.main.images
        ]
        return sorted(found, key=lambda figure: [int(digits) for digits in re.findall(r"\d+", figure[0])])

    def _claims_sentence(self) -> Iterator[str]:
        rows = [row for study in self.studies for row in study.statements() if not row.stated.get("printed")]
        holding = sum(row.verdict == REPRODUCED or (row.share or 0) >= _NEARLY_ALWAYS for row in rows)
        failing = sum(row.failing_share >= _NEARLY_ALWAYS for row in rows)
        count = sum(study.count for study in self.studies)
        how, rest = ("nearly always ", "depend{s} on the reading") if count else ("", "{are} undecided")
        parts = [(holding, how + "hold{s}"), (failing, how + "fail{s}"), (len(rows) - holding - failing, rest)]
        told = [f"{n} {verb.format(s='s' * (n == 1), are='is' if n == 1 else 'are')}" for n, verb in parts if n]
        under = "" if count else " under our main settings"
        if len(rows) == 1:
            yield f"Its one claim {told[0].removeprefix('1 ')}{under}."
        elif rows:
            yield f"Of its {counted(len(rows), 'claim')}, {listed(told)}{under}."

    def _deciding_sentence(self) -> Iterator[str]:
        names = Counter[str]()
        for readings in (study.readings for study in self.studies if study.readings):
            axes = {axis.key: axis.name for axis in Grid(readings.result.config).axes}
            own = [claim for claim in readings.claims if not claim["ours"]]
            names.update(axes[key] for claim in own for key in claim["deciding"]["settings"])
        if names:
            commonest = [name for name, _ in names.most_common(_SETTINGS_NAMED)]
            yield f"Most often, what decides is {listed(commonest, 'or')}."

    def _printed_sentences(self) -> Iterator[str]:
        rows = [row for study in self.studies for row in study.rows() if row.stated.get("printed")]
        kinds = {"printed set": "set_equals", "printed value": "near"}
        groups = {noun: own for noun, kind in kinds.items() if (own := [r for r in rows if r.stated["type"] == kind])}
        if groups:
            who = "Between them, the readings match" if any(row.match for row in rows) else "Our main settings match"
            yield f"{who} {', and '.join(_matches_text(own, noun) for noun, own in groups.items())}."


def _matches_text(rows: list[ClaimRow], noun: str) -> str:
    count = sum(bool(row.share) or row.verdict == REPRODUCED for row in rows)
    if count == len(rows):
        text = {1: f"its one {noun}", 2: f"both of its {noun}s"}.get(count, f"all {count} of its {noun}s")
    else:
        text = f"{count or 'none'} of its {counted(len(rows), noun)}"
    if not (count and (rates := [row.match["decoy_rate"] or 0 for row in rows if row.match])):
        return text
    rate = sum(rates) / len(rates)
    return f"{text} ({weight_of_match(rate)}: {percent(rate)} of decoys match too)"


def _quoted(numbers: list[dict[str, Any]]) -> str:
    return " ".join(f"“{number['says']}”" for number in numbers)
