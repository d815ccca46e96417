"""What a result says in words and tables, for the terminal, a notebook and the report."""

from shrinkcli.common.text import one_line
from shrinkcli.report.printed_tables import printed_tables
from shrinkcli.report.table import TextTable
from shrinkcli.report.verdict_words import worded
from shrinkcli.report.views import view_of
from shrinkcli.results.data import ResultData


def tables(result: ResultData) -> list[TextTable]:
    return [*printed_tables(result), *view_of(result).tables(result)]


def text_tables(result: ResultData) -> list[TextTable]:
    """The main tables, and then the verdicts."""
    shown = [table for table in tables(result) if table.in_terminal]
    if rows := [[one["says"], str(worded(one)), one["measured"]] for one in result.summary.get("claims", [])]:
        measured = "Measured" if result.config["sweep"] else "Measured [95 % interval]"
        shown.append(TextTable("Verdicts", ["Claim", "Verdict", measured], rows))
    return shown


def conclusion(result: ResultData) -> list[str | TextTable]:
    """The paragraphs and tables that come before all else, in the kinds of result that have any."""
    return list(getattr(view_of(result), "conclusion", lambda _: [])(result))


def notes(result: ResultData) -> list[str]:
    return [*view_of(result).notes(result), *result.failures]


def as_text(result: ResultData) -> str:
    def text(part: str | TextTable) -> str:
        return one_line(part) if isinstance(part, str) else f"{part.title}\n\n{part.markdown()}{part.note}".rstrip()

    remarks = "\n".join(map(one_line, notes(result)))
    return "\n\n".join([*map(text, [result.title, *conclusion(result)]), remarks, *map(text, text_tables(result))])
