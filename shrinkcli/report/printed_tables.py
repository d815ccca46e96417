"""A paper's printed tables with our numbers beside them, for any kind of result."""

from collections.abc import Iterator
from typing import Any

from shrinkcli.claims.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED, set_difference
from shrinkcli.claims.grid import Grid
from shrinkcli.common.wording import counted
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

_WORDS = {REPRODUCED: "agrees", UNDECIDED: "borderline", NOT_REPRODUCED: "differs"}
_HOW = (
    " A number agrees if the Monte Carlo error of both sides explains the gap. By chance, up to one in twenty is "
    "borderline. Brackets hold the paper's standard errors, and ± our 95 % margins."
)


def printed_tables(result: ResultData) -> Iterator[TextTable]:
    """Under each printed row stands ours: for each reading if they are few, and else with a count of them."""
    headings = {"method": "Method"} | {axis.key: axis.name.removeprefix("the ") for axis in Grid(result.config).axes}
    for table in result.summary.get("printed_tables", []):
        lines = []
        for row in table["rows"]:
            named = zip(table["by"], row["names"], strict=True)
            names = [result.label(name) if key == "method" else name for key, name in named]
            cells, blank = row["cells"], [""] * len(names)
            lines.append([*names, "Printed", *(_printed(cell) if cell else "" for cell in cells)])
            for index, reading in enumerate(row["shown"]):
                source = f"Ours ({reading})" if index else "Ours"
                lines.append([*blank, source, *(_ours(cell, cell["ours"][index]) if cell else "" for cell in cells)])
            if row["readings"] > len(row["shown"]):
                counts = (f"{cell['agreeing']} of {row['readings']}" if cell else "" for cell in cells)
                lines.append([*blank, "Readings that agree", *counts])
        header = [*(headings[key] for key in table["by"]), "Source", *table["columns"]]
        firsts = [cell["ours"][0] for row in table["rows"] for cell in row["cells"] if cell]
        is_random = any(own.get("high") not in (None, own["value"]) for own in firsts)
        agreeing = sum(own["verdict"] == REPRODUCED for own in firsts)
        note = f"Ours agrees with {agreeing} of the {counted(len(firsts), 'printed cell')}." + _HOW * is_random
        yield TextTable(table["title"], header, lines, note)


def _printed(cell: dict[str, Any]) -> str:
    if isinstance(cell["printed"], list):
        return ", ".join(cell["printed"]) or "none"
    error = f" ({cell['standard_error']:.{cell['decimals']}f})" if cell["standard_error"] else ""
    return f"{cell['printed']:.{cell['decimals']}f}{error}"


def _ours(cell: dict[str, Any], ours: dict[str, Any]) -> str:
    value, high = ours["value"], ours.get("high")
    if value is None:
        return "no value"
    if isinstance(value, list):
        return set_difference(value, cell["printed"]) or "the same set"
    margin = "" if high in (None, value) else f" ± {high - value:.{cell['decimals']}f}"
    return f"{value:z.{cell['decimals']}f}{margin}, {_WORDS[ours['verdict']]}"
