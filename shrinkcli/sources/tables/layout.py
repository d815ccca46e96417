"""Finds the table in a file (its header, rows and footer) and turns it into columns."""

import difflib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from zipfile import is_zipfile

from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, file_size, open_text, quoted, width
from shrinkcli.sources.tables.column import FAILED, MISSING_NUMBER, Column, fold
from shrinkcli.sources.tables.numbers import Mark, is_number

MAX_FILE_BYTES = 2 * 10**9
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
# Five copies of a float: the text of a cell, its value, and its place in the design matrix.
_BYTES_PER_CELL = 40
# Only a batch is held as Python strings. Few rows keep the garbage collector from scanning them.
_CELLS_PER_BATCH = 200_000
_ROWS_PER_BATCH = 300


def read_columns(
    path: Path, target: str, sheet: str | None, decimal: Mark | None, encoding: str | None, notes: list[str]
) -> list[Column]:
    """All columns below the header that names `target`. One with no header has the name ""."""
    with _open(path, target, sheet, decimal, encoding) as (origin, rows):
        head = _take_head(rows)
        start = _find_header(origin, head, target)
        header, body = head[start], head[start + 1 :]
        if origin.sheet is not None:
            notes.append(f"Read the sheet {quoted(origin.sheet)}.")
        if start:
            notes.append(f"Skipped the text above the header, which is in {origin.place(header[0])}.")
        names = _names(origin, header[1], body)
        check_size(origin, _expected_rows(origin) or len(body), len(names))
        lines = array("q")
        columns = [Column(origin, position, name, lines) for position, name in enumerate(names)]
        data = _without_footer(origin, chain(body, rows), notes)
        batch_rows = min(_ROWS_PER_BATCH, max(10, _CELLS_PER_BATCH // len(names)))
        while batch := list(islice(data, batch_rows)):
            lines.extend(line for line, _ in batch)
            check_size(origin, len(lines), len(names))
            even = [cells if len(cells) == len(names) else _even(origin, names, line, cells) for line, cells in batch]
            for column, cells in zip(columns, zip(*even, strict=True), strict=True):
                column.extend(cells)
    if not lines:
        raise origin.error("there are no data rows below the header. Export the table again.", header[0])
    return columns


def check_size(origin: Origin, rows: int, columns: int, fix: str = "Keep fewer rows or columns.") -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        gigabytes = rows * columns * _BYTES_PER_CELL / 1e9
        raise origin.error(
            f"{rows:,} rows of {columns:,} columns would need about {gigabytes:,.2f} GB of memory; "
            f"the limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. {fix}"
        )


def unknown_name(name: str, names: Sequence[str]) -> str:
    """Say that there is no such column, and which ones the user may have meant."""
    by_fold = {fold(known): known for known in names if known.strip()}
    near = difflib.get_close_matches(fold(name), by_fold, n=3, cutoff=0.5)
    listed = ", ".join(quoted(by_fold[key].strip()) for key in near or islice(by_fold, 12))
    hint = f"Did you mean {listed}?" if near else f"The columns are {listed}{', ...' * (len(by_fold) > 12)}."
    garbled = " If these names look garbled, set --encoding." * (not listed.isascii() and not name.isascii())
    return f"there is no column {quoted(name)}. {hint}{garbled}"


def _open(
    path: Path, target: str, sheet: str | None, decimal: Mark | None, encoding: str | None
) -> AbstractContextManager[tuple[Origin, Iterator[Row]]]:
    size = file_size(path)
    if size > MAX_FILE_BYTES:
        raise Origin(path).error(
            f"a file of {size / 1e9:.1f} GB would need at least {2 * size / 1e9:.0f} GB of memory; the limit "
            f"is a file of {MAX_FILE_BYTES / 1e9:g} GB. Keep fewer rows or columns."
        )
    if path.suffix.lower() in {".xlsx", ".xlsm"} or is_zipfile(path):
        from shrinkcli.sources.tables.workbook import open_sheet

        return open_sheet(path, sheet, target, decimal or ".")
    if sheet is not None:
        raise Origin(path).error("this is not an xlsx workbook, so it has no sheets. Leave out --sheet.")
    return open_text(path, encoding, sniff_bytes=size, encoding_fix="Save it as xlsx or UTF-8 CSV, or set --encoding.")


def _expected_rows(origin: Origin) -> int | None:
    """Count the lines of a text file, so that a table past the limits is refused before it is parsed."""
    if origin.sheet is not None:
        return None
    with origin.path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))


def _take_head(rows: Iterator[Row]) -> list[Row]:
    head, cells = [], 0
    for row in islice(rows, HEAD_ROWS):
        head.append(row)
        cells += len(row[1])
        if cells > _CELLS_PER_BATCH:
            break
    return head


def _is_word(cell: str) -> bool:
    folded = fold(cell)
    return not (folded in MISSING_NUMBER or FAILED.fullmatch(folded) or is_number(cell))


def _word_count(row: Row) -> int:
    # The first cells tell a header from a title or from data as well as thousands would.
    return sum(map(_is_word, row[1][:50]))


def _find_header(origin: Origin, head: list[Row], target: str) -> int:
    """Of the rows that name the target, the one with the most words: a title or a cell can name it too."""
    if not head:
        raise origin.error("there are no data rows. Export the table again.")
    wanted = fold(target)
    naming = [row for row in head if wanted in fold(" ".join(row[1])) and wanted in map(fold, row[1])]
    if naming:
        return head.index(max(naming, key=_word_count))
    line, cells = likeliest = max(head, key=_word_count)
    if _word_count(likeliest) <= mode(map(_word_count, head)) and any(map(is_number, cells)):
        raise origin.error(
            f"there is no header: this row holds data, and none names {quoted(target)}. "
            "Add a first row of column names.",
            head[0][0],
        )
    raise origin.error(unknown_name(target, cells), line)


def _names(origin: Origin, header: list[str], body: list[Row]) -> list[str]:
    names = [cell.strip() for cell in header]
    if origin.sheet is not None:
        return names + [""] * (max((width(cells) for _, cells in body), default=0) - len(names))
    # R writes no name above its row names.
    if {len(cells) for _, cells in body} == {len(names) + 1} and any(cells[-1].strip() for _, cells in body):
        row_names = [cells[0] for _, cells in body]
        if len(set(row_names)) == len(body) and all(name.isdigit() or _is_word(name) for name in row_names):
            return ["", *names]
    return names


def _even(origin: Origin, names: list[str], line: int, cells: list[str]) -> list[str]:
    """Give a row one cell for each column, unless that could put a value under the wrong name."""
    if origin.sheet is not None:
        if width(cells) > len(names):
            raise origin.error("this cell has no header. Name its column or empty it.", line, width(cells) - 1)
    elif width(cells) > len(names) or len(cells) < width(names):
        raise origin.error(
            f"the row has {len(cells)} cells, but the header has {width(names)}. Add what is missing, put "
            f"quotes around a cell that contains {origin.delimiter!r}, or delete the line if it is not data.",
            line,
        )
    return cells[: len(names)] + [""] * (len(names) - len(cells))


def _without_footer(origin: Origin, rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    """Hold back rows that are one piece of text alone, until more data shows that they are not the end."""
    held: list[Row] = []
    for row in rows:
        cells = row[1]
        if len(cells) - cells.count("") == 1 and _is_word(max(cells)) and len(held) < HEAD_ROWS:
            held.append(row)
            continue
        yield from held
        held.clear()
        yield row
    if held:
        notes.append(f"Skipped the text below the table, from {origin.place(held[0][0])} on.")
