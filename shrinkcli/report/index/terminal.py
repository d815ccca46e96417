"""The index as lines of text that fit one screen."""

from collections import defaultdict
from collections.abc import Iterator

from shrinkcli.claims.claims import REPRODUCED
from shrinkcli.common.text import wrapped
from shrinkcli.common.wording import counted, listed
from shrinkcli.report.index.entries import Entry
from shrinkcli.report.index.findings import claim_findings, headline
from shrinkcli.report.index.overview import Overview
from shrinkcli.report.index.papers import Paper
from shrinkcli.report.verdict_words import worded

# With the line that says where the pages are, that makes 45.
_MOST_LINES = 44
_BRIEF, _FINDINGS, _READINGS, _TABLES, _OTHERS_CLAIMS = _DETAILS = range(5)


def summary_lines(overview: Overview, width: int) -> list[str]:
    """Each paper, and then the rest, gets one more step of detail in turn, wherever there is room for it."""
    width, room = max(width, 40), _MOST_LINES - len(overview.left_out)
    versions = [[list(_paper_lines(paper, width, detail)) for detail in _DETAILS] for paper in overview.papers]
    if rest := overview.others + overview.sweeps:
        names = f"{counted(len(rest), 'other result' if versions else 'result')}: {', '.join(e.name for e in rest)}."
        told = [[line for entry in rest for line in _entry_lines(entry, width, full)] for full in (False, True)]
        versions.append([*(_wrapped(names, width, most=most, hanging="  ") for most in (1, 1, None)), *told])
    blocks = [own[_BRIEF] for own in versions]
    for detail in _DETAILS:
        for index, own in enumerate(versions):
            if sum(map(len, longer := [*blocks[:index], own[detail], *blocks[index + 1 :]])) <= room:
                blocks = longer
    lines = [line for block in blocks for line in block]
    return lines if len(lines) <= room else [*lines[: max(room - 1, 0)], "The pages have the rest."]


def _paper_lines(paper: Paper, width: int, detail: int) -> Iterator[str]:
    sentences = claim_findings(paper) if detail >= _FINDINGS else ""
    yield from _wrapped(f"{paper.title}. {headline(paper)} {sentences}", width, hanging="  ")
    if detail >= _READINGS:
        yield from _readings_lines(paper, width)
    for study in paper.studies if detail >= _TABLES else []:
        yield from _table_lines(study.first, width)


def _readings_lines(paper: Paper, width: int) -> Iterator[str]:
    """How often each main claim holds, and what decides it. One that several experiments share is told once."""
    told, is_named = defaultdict[str, list[str]](list), sum(bool(one.main_claims()) for one in paper.studies) > 1
    for study in paper.studies:
        for row in study.main_claims():
            if (claim := row.readings or row.ours) and "points" in claim:
                words, names = str(worded(claim)), listed((study.readings or study.first).deciding(claim))
                start = f"{study.first.result.title}: {words}" if is_named else words.capitalize()
                told[row.says].append(f"{start}, depending on {names}." if names else f"{start}.")
    if told:
        yield f"  Over the {'readings' if paper.readings else 'sweep'}:"
    for says, verdicts in told.items():
        yield from _wrapped(" ".join([says, *verdicts]), width, "  - ")


def _table_lines(entry: Entry, width: int) -> Iterator[str]:
    """A line for each column of a printed table, which names the rows that agree if there is room."""
    for table in entry.result.summary.get("printed_tables", []):
        for index, column in enumerate(table["columns"]):
            cells = [(row["names"], row["cells"][index]) for row in table["rows"] if row["cells"][index]]
            agreeing = [names for names, cell in cells if cell["ours"][0]["verdict"] == REPRODUCED]
            count = f"{column}: {len(agreeing)} of {len(cells)} agree"
            named = f"{count} ({', '.join(' '.join(map(entry.result.label, names)) for names in agreeing)})."
            yield from _wrapped(named if agreeing and len(named) < width - 1 else f"{count}.", width, "  ")


def _entry_lines(entry: Entry, width: int, with_claims: bool) -> Iterator[str]:
    claims = entry.own_claims if with_claims else []
    head = f"{entry.name}: {'' if claims else entry.gist or entry.result.title}"
    yield from _wrapped(head, width, most=4 if with_claims else 1, hanging="  ")
    for claim in claims:
        told = [f"{str(worded(claim)).capitalize()}.", claim.get("deciding", {}).get("sentence"), claim["elsewhere"]]
        yield from _wrapped(" ".join([claim["says"], *filter(None, told)]), width, "  - ")


def _wrapped(text: str, width: int, start: str = "", most: int | None = None, hanging: str = "") -> list[str]:
    indent = hanging or " " * len(start)
    return wrapped(text, width, initial_indent=start, subsequent_indent=indent, max_lines=most, placeholder=" …")
