"""Sorts results into papers and the rest, and writes the index pages."""

from collections.abc import Sequence
from pathlib import Path

from shrinkcli.common.errors import InputError
from shrinkcli.report.index import findings
from shrinkcli.report.index.entries import Entry, linked_entries
from shrinkcli.report.index.papers import Paper, Study
from shrinkcli.report.pages import write_page
from shrinkcli.results.data import ResultData

_MARK = "<!-- Written by shrink index. Edits will be lost. -->"
_PAGES = {"index.html": "index.html", "index.md": "README.md", "index_verdicts.md": "verdicts.md"}


class Overview:
    def __init__(self, results: Sequence[ResultData], left_out: Sequence[str] = ()) -> None:
        self.entries, self.left_out = linked_entries(results), left_out
        papers: dict[str, Paper] = {}
        rest = []
        for entry in self.entries:
            title = _paper_of(entry)
            if not (title and _place(entry, papers.setdefault(title, Paper(title, [])).studies)):
                rest.append(entry)
        self.papers = sorted((paper for paper in papers.values() if paper.studies), key=_prominence)
        self.sweeps = [entry for entry in rest if entry.base and not entry.own_claims]
        """The sweeps whose claims are all given beside their originals."""
        self.others = sorted((entry for entry in rest if entry not in self.sweeps), key=lambda entry: entry.name)

    def write(self, folder: Path) -> None:
        for path in (folder / name for name in _PAGES.values()):
            if path.exists() and path.stat().st_size and _MARK.encode() not in path.read_bytes():
                raise InputError(f"{path}: not written by shrink, and in the way; move it")
        for template, name in _PAGES.items():
            write_page(template, folder / name, mark=_MARK, overview=self, findings=findings)


def _paper_of(entry: Entry) -> str | None:
    """A variation, made with `--set`, is its user's own study and no verdict on the paper."""
    paper = entry.result.config["paper"]
    if not paper or any(key.startswith("set ") for key in entry.result.source.parts):
        return None
    marked = paper.get("figures") or entry.cells or any(claim.get("headline") for claim in entry.claims)
    return paper["title"] if marked else None


def _place(entry: Entry, studies: list[Study]) -> bool:
    """Only the first result for each place is taken. A copy, or any other variation, stands with the other results."""
    config = entry.result.config
    is_readings = bool(config["sweep"] and config.get("sweep_options", {}).get("readings"))
    varied = next((one for one in studies if one.first.result.config["name"] == config["based_on"]), None)
    if varied and is_readings and entry.base is varied.first and not varied.readings:
        varied.readings = entry
    elif varied and config["paper"].get("closest") and not (config["sweep"] or varied.closest):
        varied.closest = entry
    elif varied or entry.base or any(one.first.result.title == entry.result.title for one in studies):
        return False
    elif is_readings or not config["based_on"]:
        studies.append(Study(entry, entry if is_readings else None))
    else:
        return False
    return True


def _prominence(paper: Paper) -> tuple[int, str]:
    """The paper with most results comes first."""
    return -len({one for study in paper.studies for one in vars(study).values() if one}), paper.title
