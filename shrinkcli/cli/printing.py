"""Text and tables on standard output."""

import sys
from collections.abc import Iterator

from rich import box, table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from shrinkcli.common.text import one_line, wrapped
from shrinkcli.report import contents
from shrinkcli.report.table import TextTable
from shrinkcli.report.views import view_of
from shrinkcli.results.data import ResultData

_VERDICT_STYLES = {"reproduced": "blue", "not reproduced": "dark_orange3"}
_MOST_ROWS = 60
_PIPE_WIDTH = 160
_LONGEST_WORD = 24


def print_result(result: ResultData) -> None:
    conclusion, notes = contents.conclusion(result), view_of(result).notes(result)
    spaced = [part for own in conclusion for part in (["", own] if isinstance(own, str) else [own])]
    for part in [result.title, *spaced, *[""] * bool(conclusion), *notes, *contents.text_tables(result)]:
        if isinstance(part, str):
            print_note(part, narrow=bool(conclusion))
        else:
            print_table(part, narrow=bool(conclusion))


def print_note(text: str, narrow: bool = False) -> None:
    """With `narrow`, output to a pipe is wrapped as a terminal's would be: at COLUMNS, or else at 80."""
    print("\n".join(wrapped(text, Console().width)) if narrow or sys.stdout.isatty() else one_line(text), flush=True)


def print_table(data: TextTable, narrow: bool = False) -> None:
    console = Console(width=None if narrow or sys.stdout.isatty() else _PIPE_WIDTH)
    rows, numeric = data.cells()[: _MOST_ROWS if data.file else None], data.numeric_columns()
    header = [one_line(name) for name in data.header]
    widths = [_least_width(name, [row[i] for row in rows], numeric[i]) for i, name in enumerate(header)]
    # Text, not str: rich would read a user's [brackets] as markup.
    console.print(Text(f"\n{data.title}", "bold"))
    for part, columns in enumerate(_groups_that_fit(widths, console.width)):
        if part:
            console.line()
        shown = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        longest = {i: max(cell_len(row[i]) for row in [header, *rows]) for i in columns}
        for i, width in _share_out(console.width, {i: widths[i] for i in columns}, longest).items():
            shown.add_column(Text(header[i]), justify="right" if numeric[i] else "left", overflow="fold", width=width)
        for row in rows:
            shown.add_row(*(Text(row[i], _VERDICT_STYLES.get(row[i], "")) for i in columns))
        console.print(shown)
    more = f" {data.file}.csv has {len(data.rows) - len(rows):,} more rows." if len(rows) < len(data.rows) else ""
    if data.note or more:
        console.print(Text("\n".join(wrapped(data.note + more, console.width)), "dim"))


def _least_width(name: str, cells: list[str], numeric: bool) -> int:
    """Numbers and words stay whole."""
    words = [min(cell_len(word), _LONGEST_WORD) for text in [name, *cells] for word in text.split()]
    return max([1, *words, *(map(cell_len, cells) if numeric else [])])


def _groups_that_fit(widths: list[int], room: int) -> Iterator[list[int]]:
    """A table that is too wide is printed in parts, each with the first column."""
    group = [0]
    for column in range(1, len(widths)):
        if len(group) > 1 and sum(widths[i] + 2 for i in group) + widths[column] > room:
            yield group
            group = [0]
        group.append(column)
    yield group


def _share_out(room: int, widths: dict[int, int], longest: dict[int, int]) -> dict[int, int]:
    """Give spare room to the narrowest columns that can use it."""
    for _ in range(room - sum(width + 2 for width in widths.values()) + 2):
        if cramped := [i for i in widths if widths[i] < longest[i]]:
            widths[min(cramped, key=widths.__getitem__)] += 1
    return widths
