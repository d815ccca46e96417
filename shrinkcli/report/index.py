"""The verdicts of several results together, and the pages that show them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from shrinkcli.errors import InputError
from shrinkcli.experiments.claims import UNDECIDED
from shrinkcli.experiments.storage.files import FIGURES, Stored
from shrinkcli.experiments.sweep import name_points
from shrinkcli.report.pages import write_page
from shrinkcli.report.table import Table

_MARK = "<!-- Written by shrink index. Edits will be lost. -->"


class Entry(NamedTuple):
    stored: Stored
    claims: list[dict[str, Any]]
    figures: dict[Path, str]


def claims_with_flips(stored: Stored, results: Sequence[Stored]) -> list[dict[str, Any]]:
    """The claims of one result, each with the places where a sweep based on it gives the other verdict."""
    sweeps = [other for other in results if other.config["sweep"] and other.config["based_on"] == stored.config["name"]]
    return [claim | {"elsewhere": " ".join(_flips(claim, sweeps))} for claim in stored.summary["claims"]]


def _flips(claim: dict[str, Any], sweeps: list[Stored]) -> Iterator[str]:
    for sweep in sweeps:
        for swept in sweep.summary["claims"]:
            if swept["says"] == claim["says"]:
                judged = zip(sweep.summary["points"], swept["points"], strict=True)
                if where := [point for point, there in judged if there["verdict"] not in (claim["verdict"], UNDECIDED)]:
                    yield f"Flips in {sweep.config['name']} at {name_points(sweep.config['sweep'], where)}."


def verdicts_table(results: Sequence[Stored]) -> Table:
    """Each claim once: a sweep's verdicts on inherited claims show as flips of the original."""
    stated = {(stored.config["name"], claim["says"]) for stored in results for claim in stored.summary["claims"]}
    rows = [
        [stored.config["name"], claim["says"], claim["verdict"], f"{claim['measured']}  {claim['elsewhere']}".strip()]
        for stored in results
        for claim in claims_with_flips(stored, results)
        if stored.config["based_on"] == stored.config["name"]
        or not (stored.config["sweep"] and (stored.config["based_on"], claim["says"]) in stated)
    ]
    first = 0 if len(results) > 1 else 1
    header = ["Experiment", "Claim", "Verdict", "Measured [95 % interval]"]
    return Table("Verdicts", header[first:], [row[first:] for row in rows])


def write_index(folder: Path, results: Sequence[Stored]) -> None:
    pages = {"index.html": "index.html", "index.md": "README.md"}
    for path in (folder / name for name in pages.values()):
        if path.exists() and path.stat().st_size and _MARK.encode() not in path.read_bytes():
            raise InputError(f"{path}: not written by shrink, and in the way; move it")
    entries = [Entry(stored, claims_with_flips(stored, results), _figures(stored)) for stored in results]
    for template, name in pages.items():
        write_page(template, folder / name, mark=_MARK, entries=entries)


def in_reading_order(results: Sequence[Stored]) -> list[Stored]:
    """Papers before other experiments, and sweeps after what they vary."""
    return sorted(results, key=lambda s: (not s.config["paper"], bool(s.config["sweep"]), not s.summary["claims"]))


def _figures(stored: Stored) -> dict[Path, str]:
    described = json.loads((stored.folder / FIGURES).read_bytes())
    return {stored.folder / f"{Path(name).name}.png": figure["caption"] for name, figure in described.items()}
