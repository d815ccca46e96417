"""The verdicts of several results together, and the pages that show them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from shrinkcli.errors import InputError
from shrinkcli.experiments.claims import UNDECIDED
from shrinkcli.experiments.storage.files import FIGURE_RECORD, read_json
from shrinkcli.experiments.sweep import name_points
from shrinkcli.report.pages import write_page
from shrinkcli.report.result import Result
from shrinkcli.report.table import TextTable

_MARK = "<!-- Written by shrink index. Edits will be lost. -->"


class Entry(NamedTuple):
    result: Result
    claims: list[dict[str, Any]]
    figures: dict[Path, str]


def claims_with_flips(result: Result, results: Sequence[Result]) -> list[dict[str, Any]]:
    """The claims of one result, each with the places where a sweep based on it gives the other verdict."""
    sweeps = [other for other in results if other.config["sweep"] and other.config["based_on"] == result.config["name"]]
    return [claim | {"elsewhere": " ".join(_flips(claim, sweeps))} for claim in result.summary["claims"]]


def _flips(claim: dict[str, Any], sweeps: list[Result]) -> Iterator[str]:
    for sweep in sweeps:
        for swept in sweep.summary["claims"]:
            if swept["says"] == claim["says"]:
                judged = zip(sweep.summary["points"], swept["points"], strict=True)
                if where := [point for point, there in judged if there["verdict"] not in (claim["verdict"], UNDECIDED)]:
                    yield f"Flips in {sweep.config['name']} at {name_points(sweep.config['sweep'], where)}."


def verdicts_table(results: Sequence[Result]) -> TextTable:
    """Each claim once: a sweep's verdicts on inherited claims show as flips of the original."""
    stated = {(result.config["name"], claim["says"]) for result in results for claim in result.summary["claims"]}
    rows = [
        [result.config["name"], claim["says"], claim["verdict"], f"{claim['measured']}  {claim['elsewhere']}".strip()]
        for result in results
        for claim in claims_with_flips(result, results)
        if result.config["based_on"] == result.config["name"]
        or not (result.config["sweep"] and (result.config["based_on"], claim["says"]) in stated)
    ]
    first = 0 if len(results) > 1 else 1
    header = ["Experiment", "Claim", "Verdict", "Measured [95 % interval]"]
    return TextTable("Verdicts", header[first:], [row[first:] for row in rows])


def write_index(folder: Path, results: Sequence[Result]) -> None:
    pages = {"index.html": "index.html", "index.md": "README.md"}
    for path in (folder / name for name in pages.values()):
        if path.exists() and path.stat().st_size and _MARK.encode() not in path.read_bytes():
            raise InputError(f"{path}: not written by shrink, and in the way; move it")
    entries = [Entry(result, claims_with_flips(result, results), _figures(result)) for result in results]
    for template, name in pages.items():
        write_page(template, folder / name, mark=_MARK, entries=entries)


def in_reading_order(results: Sequence[Result]) -> list[Result]:
    """Papers before other experiments, and sweeps after what they vary."""
    return sorted(results, key=lambda s: (not s.config["paper"], bool(s.config["sweep"]), not s.summary["claims"]))


def _figures(result: Result) -> dict[Path, str]:
    assert result.folder
    described = read_json(result.folder / FIGURE_RECORD) or {}
    return {result.folder / f"{Path(name).name}.png": figure["caption"] for name, figure in described.items()}
