"""One result as the index shows it, and the sweeps that vary it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from shrinkcli.experiments.claims import DEPENDS, NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.experiments.storage.files import FIGURE_RECORD, read_json
from shrinkcli.experiments.wording import counted, listed
from shrinkcli.report.result import Result


class Image(NamedTuple):
    path: Path
    url: str
    caption: str


@dataclass(frozen=True, eq=False)
class Entry:
    result: Result
    others: Sequence[Result]
    """All the results of the index."""

    @property
    def name(self) -> str:
        return name_of(self.result)

    def url(self, file: str) -> str:
        return f"./{quote(self.name, errors='surrogateescape')}/{quote(file)}"

    @property
    def has_report(self) -> bool:
        return bool(self.result.folder and (self.result.folder / "report.html").exists())

    @cached_property
    def images(self) -> dict[str, Image]:
        """By the figure's name. A result that was run without figures has none."""
        folder = self.result.folder
        assert folder
        described = read_json(folder / FIGURE_RECORD) or {}
        paths = {name: folder / f"{Path(name).name}.png" for name in described}
        return {
            name: Image(path, self.url(path.name), described[name]["caption"])
            for name, path in paths.items()
            if path.exists()
        }

    @cached_property
    def claims(self) -> list[dict[str, Any]]:
        """Each claim as the config states it, with its verdict and what sweeps say of it."""
        judged = claims_with_flips(self.result, self.others)
        return [stated | found for stated, found in zip(self.result.config["claims"], judged, strict=True)]

    @property
    def own_claims(self) -> list[dict[str, Any]]:
        """Without those that a sweep inherits, which the index gives beside the original."""
        base = base_of(self.result, self.others)
        inherited = {claim["says"] for claim in base.summary["claims"]} if base else set()
        return [claim for claim in self.claims if claim["says"] not in inherited]

    @cached_property
    def gist(self) -> str:
        """What the result found, in a sentence or two."""
        if counts := Counter(claim["verdict"] for claim in self.claims):
            told = [f"{counts[one]} {one}" for one in (REPRODUCED, NOT_REPRODUCED, UNDECIDED) if counts[one]]
            told += [f"{counts[DEPENDS]} that depend{'s' * (counts[DEPENDS] == 1)} on the settings"] * bool(
                counts[DEPENDS]
            )
            return f"It has {counted(counts.total(), 'claim')}: {listed(told)}."
        if axes := self.result.config["sweep"]:
            return f"It sweeps {listed(list(axes))} over {counted(len(self.result.summary['points']), 'point')}."
        parts = [*self.result.conclusion(), *self.result.notes()]
        return next((part for part in parts if isinstance(part, str)), "")


def name_of(result: Result) -> str:
    """Two results may have one config name, but not one folder."""
    return result.folder.name if result.folder else str(result.config["name"])


def base_of(sweep: Result, results: Sequence[Result]) -> Result | None:
    """The result that a sweep varies. Of several with that config name, only a folder of that name is certain."""
    name = sweep.config["sweep"] and sweep.config["based_on"]
    named = [one for one in results if one.config["name"] == name and one is not sweep and not one.config["sweep"]]
    return named[0] if len(named) == 1 else next((one for one in named if name_of(one) == name), None)


def claims_with_flips(result: Result, results: Sequence[Result]) -> list[dict[str, Any]]:
    """The claims of one result, each with `elsewhere`: what the sweeps that vary it say, where that differs."""
    sweeps = [other for other in results if base_of(other, results) is result]
    return [
        claim | {"elsewhere": " ".join(filter(None, (_elsewhere(claim, sweep) for sweep in sweeps)))}
        for claim in result.summary["claims"]
    ]


def _elsewhere(claim: dict[str, Any], sweep: Result) -> str:
    for swept in sweep.summary["claims"]:
        verdicts = {point["verdict"] for point in swept["points"]}
        if swept["says"] == claim["says"] and verdicts - {claim["verdict"], UNDECIDED}:
            return f"In {name_of(sweep)}: {swept['measured']}"
    return ""
