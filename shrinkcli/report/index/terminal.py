"""The index's summary as lines of text that fit one screen."""

from collections.abc import Iterator

from shrinkcli.common.text import one_line, wrapped
from shrinkcli.common.wording import counted, percent
from shrinkcli.report.index.entries import Entry
from shrinkcli.report.index.overview import Overview
from shrinkcli.report.index.papers import Paper

# With the line that says where the pages are, that makes 45.
_MOST_LINES = 44


def summary_lines(overview: Overview, width: int) -> list[str]:
    """The most detailed summary that fits. Results without a paper are cut first, then published tables."""
    width = max(width, 40)
    rest = overview.others + overview.sweeps
    for tables, detail in [(True, 2), (True, 1), (True, 0), (False, 0)]:
        blocks = [list(_paper_lines(paper, width, tables)) for paper in overview.papers]
        if detail:
            blocks.append([line for entry in rest for line in _entry_lines(entry, width, detail > 1)])
        elif rest:
            names = f"{counted(len(rest), 'other result' if blocks else 'result')}: {', '.join(e.name for e in rest)}."
            room = _MOST_LINES - sum(len(block) + 1 for block in blocks)
            blocks.append(_wrapped(names, width, most=max(1, room)))
        lines = [line for block in blocks if block for line in ["", *block]][1:]
        if len(lines) <= _MOST_LINES:
            return lines
    return [*lines[: _MOST_LINES - 1], "The pages have the rest."]


def _paper_lines(paper: Paper, width: int, tables: bool) -> Iterator[str]:
    yield from _wrapped(paper.title, width)
    yield from _wrapped(paper.verdict(), width, "  ")
    for study in paper.studies:
        if rows := study.headlines():
            shares = f", with the share of {study.count} readings in which each claim holds" * bool(study.count)
            yield from _wrapped(f"{study.first.result.title}{shares}:", width, "  ")
        longest = max((len(row.verdict) for row in rows), default=0)
        for row in rows:
            share = "" if row.share is None else f" {percent(row.share):>5}"
            yield from _wrapped(row.stated["says"], width, f"  {row.verdict:<{longest}}{share}  ")
        if tables and (table := study.table()):
            texts = [[one_line(cell.text) for cell in row] for row in table]
            widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
            if study.readings:
                yield from _wrapped(
                    "Readings that match each printed cell (decoys matched); * our main settings:", width, "  "
                )
            for row_texts in texts:
                yield "  " + " ".join(map(str.ljust, row_texts, widths)).rstrip()


def _entry_lines(entry: Entry, width: int, with_claims: bool) -> Iterator[str]:
    claims = entry.own_claims if with_claims else []
    head = f"{entry.name}: {'' if claims else entry.gist or entry.result.title}"
    yield from _wrapped(head, width, most=4 if with_claims else 1, hanging="  ")
    for claim in claims:
        told = [claim["says"], claim.get("deciding", {}).get("sentence", ""), claim["elsewhere"]]
        yield from _wrapped(" ".join(filter(None, told)), width, f"  {claim['verdict']:<15} ")


def _wrapped(text: str, width: int, start: str = "", most: int | None = None, hanging: str = "") -> list[str]:
    indent = hanging or " " * len(start)
    return wrapped(text, width, initial_indent=start, subsequent_indent=indent, max_lines=most, placeholder=" …")
