"""One result as the index shows it, and the sweeps that vary it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from shrinkcli.claims.claims import UNDECIDED
from shrinkcli.claims.grid import Grid
from shrinkcli.common.wording import counted, listed
from shrinkcli.report import contents
from shrinkcli.report.printed_tables import printed_tables
from shrinkcli.report.table import TextTable
from shrinkcli.report.views.sweep import decoy_tables
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import FIGURE_RECORD, read_json


class Image(NamedTuple):
    path: Path
    url: str
    caption: str
    number: str = ""
    """What its paper calls it."""


@dataclass(eq=False)
class Entry:
    result: ResultData
    folder: Path
    base: "Entry | None" = None
    """For a sweep, the result that it varies."""
    sweeps: list["Entry"] = field(default_factory=list)
    """The sweeps that vary this result."""

    @property
    def name(self) -> str:
        """Two results may have one config name, but not one folder."""
        return self.folder.name

    @property
    def anchor(self) -> str:
        return quote(self.name, errors="surrogateescape")

    def url(self, file: str) -> str:
        return f"./{self.anchor}/{quote(file)}"

    @property
    def has_report(self) -> bool:
        return (self.folder / "report.html").exists()

    @cached_property
    def images(self) -> dict[str, Image]:
        """By the figure's name. A result that was run without figures has none."""
        described = read_json(self.folder / FIGURE_RECORD) or {}
        paths = {name: self.folder / f"{Path(name).name}.png" for name in described}
        return {
            name: Image(path, self.url(path.name), described[name]["caption"])
            for name, path in paths.items()
            if path.exists()
        }

    @cached_property
    def claims(self) -> list[dict[str, Any]]:
        """Each claim as the config states it, with its verdict and, as `elsewhere`, what sweeps say against that."""
        return [
            stated | found | {"elsewhere": " ".join(text for one in self.sweeps for text in one.dissent_from(found))}
            for stated, found in zip(self.result.config["claims"], self.result.summary["claims"], strict=True)
        ]

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        """Those of its paper's printed tables."""
        tables = self.result.summary.get("printed_tables", [])
        return [cell for table in tables for row in table["rows"] for cell in row["cells"] if cell]

    @property
    def tables(self) -> list[TextTable]:
        return list(printed_tables(self.result))

    @property
    def decoy_tables(self) -> list[TextTable]:
        return list(decoy_tables(self.result))

    @cached_property
    def statements(self) -> list[dict[str, Any]]:
        """Its paper's claims, but for those that a printed table shows."""
        in_tables = {cell.get("claim") for cell in self.cells}
        return [claim for index, claim in enumerate(self.claims) if not (claim.get("ours") or index in in_tables)]

    @property
    def main_claims(self) -> list[dict[str, Any]]:
        return [claim for claim in self.statements if claim.get("headline")] or self.statements

    @cached_property
    def _axis_names(self) -> dict[str, str]:
        return {axis.key: axis.name for axis in Grid(self.result.config).axes}

    def deciding(self, claim: dict[str, Any]) -> list[str]:
        """The names of the settings that decide a claim of this sweep. Format 1 did not store them."""
        return [self._axis_names[key] for key in claim.get("deciding", {}).get("settings", [])]

    def dissent_from(self, claim: dict[str, Any]) -> Iterator[str]:
        """What this sweep says of an inherited claim, if some point has the opposite verdict."""
        for swept in self.result.summary["claims"]:
            if swept["says"] == claim["says"] and any(
                point["verdict"] not in (claim["verdict"], UNDECIDED) for point in swept["points"]
            ):
                yield f"In {self.name}: {swept['measured']}"

    @property
    def own_claims(self) -> list[dict[str, Any]]:
        """Without those that a sweep inherits, which the index gives beside the original."""
        inherited = {claim["says"] for claim in self.base.claims} if self.base else set()
        return [claim for claim in self.claims if claim["says"] not in inherited]

    @cached_property
    def gist(self) -> str:
        """What the result found, in a sentence or two."""
        if self.result.config["sweep"]:
            points = counted(len(self.result.summary["points"]), "point")
            return f"It sweeps {listed(list(self._axis_names.values()))} over {points}."
        if counts := Counter(claim["verdict"] for claim in self.claims):
            told = [f"{count} {verdict}" for verdict, count in counts.most_common()]
            return f"It has {counted(counts.total(), 'claim')}: {listed(told)}."
        parts = [*contents.conclusion(self.result), *contents.notes(self.result)]
        return next((part for part in parts if isinstance(part, str)), "")


def linked_entries(results: Iterable[ResultData]) -> list[Entry]:
    """A result in the folder of its own name comes before a namesake, and a variation after what it varies."""
    entries = [Entry(result, result.folder) for result in results if result.folder]
    entries.sort(key=lambda one: (*_kinship(one), one.name != one.result.config["name"], one.name))
    by_name = defaultdict[str, list[Entry]](list)
    for entry in entries:
        config = entry.result.config
        if not config["sweep"]:
            by_name[config["name"]].append(entry)
        # Of several results with that config name, only the one in a folder of that name is certain.
        elif (named := by_name[config["based_on"]]) and (len(named) == 1 or named[0].name == config["based_on"]):
            entry.base = named[0]
            entry.base.sweeps.append(entry)
    return entries


def _kinship(entry: Entry) -> tuple[bool, bool]:
    return bool(entry.result.config["sweep"]), bool(entry.result.config["based_on"])
