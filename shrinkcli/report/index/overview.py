"""Sorts results into papers and the rest, and writes the index pages."""

from collections.abc import Sequence
from pathlib import Path

from shrinkcli.common.errors import InputError
from shrinkcli.common.wording import percent
from shrinkcli.report.index.entries import Entry, linked_entries
from shrinkcli.report.index.papers import Paper, Study
from shrinkcli.report.pages import write_page
from shrinkcli.report.views.sweep import DECOY_PAPERS, DECOYS
from shrinkcli.results.data import ResultData

_MARK = "<!-- Written by shrink index. Edits will be lost. -->"
_DECOYS = f"{DECOYS} {DECOY_PAPERS}"
_PAGES = {"index.html": "index.html", "index.md": "README.md", "index_verdicts.md": "verdicts.md"}


class Overview:
    def __init__(self, results: Sequence[ResultData]) -> None:
        self.entries = linked_entries(results)
        papers: dict[str, Paper] = {}
        for entry in filter(_stands_for_its_paper, self.entries):
            title = entry.result.config["paper"]["title"]
            _add(papers.setdefault(title, Paper(title, [])).studies, entry)
        # Papers with more experiments first, and otherwise by title.
        self.papers = sorted(papers.values(), key=lambda paper: (-len(paper.studies), paper.title))
        placed = [entry for paper in self.papers for study in paper.studies for entry in (study.main, study.readings)]
        rest = [entry for entry in self.entries if entry not in placed]
        self.sweeps = [entry for entry in rest if entry.base and not entry.own_claims]
        """The sweeps whose claims are all given beside their originals."""
        self.others = sorted((entry for entry in rest if entry not in self.sweeps), key=lambda entry: entry.name)
        self.our_claims = [
            (study, row)
            for paper in self.papers
            for study in paper.studies
            for row in study.rows()
            if row.stated.get("ours")
        ]

    @property
    def has_readings(self) -> bool:
        return any(study.readings for paper in self.papers for study in paper.studies)

    def write(self, folder: Path) -> None:
        for path in (folder / name for name in _PAGES.values()):
            if path.exists() and path.stat().st_size and _MARK.encode() not in path.read_bytes():
                raise InputError(f"{path}: not written by shrink, and in the way; move it")
        for template, name in _PAGES.items():
            write_page(template, folder / name, mark=_MARK, overview=self, percent=percent, decoys=_DECOYS)


def _stands_for_its_paper(entry: Entry) -> bool:
    """A variation, made with `--set` or `extends`, is its user's own study and no verdict on the paper."""
    config = entry.result.config
    if not config["paper"] or any(key.startswith("set ") for key in entry.result.source.parts):
        return False
    if entry.base and not _stands_for_its_paper(entry.base):
        return False
    marked = config["paper"].get("figures") or any(claim.get("headline") for claim in config["claims"])
    is_readings = config.get("sweep_options", {}).get("readings")
    return bool(marked and (is_readings if config["sweep"] else not config["based_on"]))


def _add(studies: list[Study], entry: Entry) -> None:
    """Only the first result of each experiment is added; a copy of it stands with the other results."""
    varied = next((study for study in studies if study.main and study.main is entry.base), None)
    if varied:
        varied.readings = varied.readings or entry
    elif all(study.first.result.title != entry.result.title for study in studies):
        studies.append(Study(None, entry) if entry.result.config["sweep"] else Study(entry, None))
