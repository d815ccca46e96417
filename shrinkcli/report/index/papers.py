"""A paper as the index shows it: its experiments, each under our settings, over its readings and at its closest."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from shrinkcli.report.index.entries import Entry, Image


class ClaimRow(NamedTuple):
    """One claim. Each side is None if it was not run."""

    says: str
    ours: dict[str, Any] | None
    readings: dict[str, Any] | None
    curve: Image | None


@dataclass
class Study:
    """One experiment of a paper."""

    first: Entry
    """The result under our settings, or the readings if only they were run."""
    readings: Entry | None = None
    closest: Entry | None = None

    @property
    def reading_count(self) -> int:
        return len(self.readings.result.summary["points"]) if self.readings else 0

    def main_claims(self) -> list[ClaimRow]:
        return [self._row(claim) for claim in self.first.main_claims]

    def other_claims(self) -> list[ClaimRow]:
        return [self._row(claim) for claim in self.first.statements if claim not in self.first.main_claims]

    def our_claims(self) -> list[ClaimRow]:
        return [self._row(claim) for claim in self.first.claims if claim.get("ours")]

    def figures(self) -> list[Image]:
        return _numbered(self.first)

    def closest_figures(self) -> list[Image]:
        """Those that the reading changes, or its first if the paper has no figures."""
        assert self.closest
        shown = {image.path.read_bytes() for image in self.figures()}
        changed = [image for image in _numbered(self.closest) if image.path.read_bytes() not in shown]
        return changed or list(self.closest.images.values())[:1]

    def _row(self, claim: dict[str, Any]) -> ClaimRow:
        ours = None if self.first is self.readings else claim
        for number, swept in enumerate(self.readings.claims if self.readings else [], 1):
            if self.readings and swept["says"] == claim["says"]:
                return ClaimRow(claim["says"], ours, swept, self.readings.images.get(f"specification_{number}"))
        return ClaimRow(claim["says"], ours, None, None)


@dataclass
class Paper:
    title: str
    studies: list[Study]

    @property
    def readings(self) -> list[Entry]:
        return [study.readings for study in self.studies if study.readings]

    def illustrated(self) -> list[Study]:
        """The experiments that have figures, in the paper's order."""
        return sorted((one for one in self.studies if one.figures()), key=lambda one: _place_of(one.figures()[0]))


def _numbered(entry: Entry) -> list[Image]:
    numbers = entry.result.config["paper"].get("figures", {})
    found = (image._replace(number=numbers[name]) for name, image in entry.images.items() if name in numbers)
    return sorted(found, key=_place_of)


def _place_of(image: Image) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", image.number)]
