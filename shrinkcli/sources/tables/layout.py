"""Finds the table in a file (its header, rows and footer) and turns it into columns."""

import os
from array import array
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias
from zipfile import is_zipfile

import pandas as pd

from shrinkcli.common.limits import MAX_TABLE_BYTES, MAX_TABLE_CELLS, MAX_TABLE_COLUMNS
from shrinkcli.common.wording import counted
from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, file_size, open_bytes, open_text, width
from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.frame import frame_columns
from shrinkcli.sources.tables.header import count_names, find_header, is_word, unknown_name
from shrinkcli.sources.tables.missing import NONE_DECLARED, MissingValues
from shrinkcli.sources.tables.numbers import Mark, is_number
from shrinkcli.sources.tables.workbook import read_sheet

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

# Five copies of a float: the text of a cell, its value, and its place in the design matrix.
_BYTES_PER_CELL = 40
_OTHER_FORMATS = {
    ".dta": "Stata", ".sav": "SPSS", ".sas7bdat": "SAS", ".rds": "R", ".rda": "R", ".rdata": "R", ".json": "JSON",
    ".parquet": "Parquet", ".feather": "Feather", ".ods": "OpenDocument", ".xlsb": "Binary Excel", ".zip": "Zip",
}  # fmt: skip


def read_columns(
    source: Source,
    wanted: Sequence[str],
    missing: MissingValues,
    sheet: str | None,
    decimal: Mark | None,
    encoding: str | None,
    every_row: bool = False,
) -> list[Column]:
    """Read all columns below the header that has some of the wanted names. One with no header has the name "".

    With `every_row`, a row of empty cells among the data is kept, so that the rows still match the file's.
    """
    if not isinstance(source, str | os.PathLike):
        columns = frame_columns(source, decimal or ".", missing)
        check_size(columns[0].origin, len(source), len(columns))
        return columns
    with _open(Path(source), wanted, sheet, decimal, encoding) as (origin, every):
        rows = (row for row in every if row[1] or every_row)
        if not (head := list(islice(rows, HEAD_ROWS))):
            raise origin.error("there are no data rows. Export the table again.")
        line, header = find_header(head, wanted)
        if not count_names(header, wanted):
            doubt = "there may be no header, as this row holds numbers, and " * any(map(is_number, header))
            raise origin.error(doubt + unknown_name(wanted[0], [cell.strip() for cell in header]), line)
        if any(cells for at, cells in head if at < line):
            origin.note("titles", f"Skipped the text above the header, which is in {origin.place(line)}.")
        body = [row for row in head if row[0] > line]
        names = _names(header, body)
        check_size(origin, len(body) if origin.sheet else _count_lines(origin.path), len(names))
        data: Iterator[Row] = chain(body, rows)
        if width(names) > 1:  # in a single column, text that stands alone is data
            data = _without_footer(origin, data, fewest_words=2 if every_row else 1)
        columns = columns_of(origin, names, data, missing)
    if not columns[0].lines:
        raise origin.error("there are no data rows below the header. Export the table again.", line)
    return columns


def columns_of(
    origin: Origin, names: list[str], rows: Iterator[Row], missing: MissingValues = NONE_DECLARED
) -> list[Column]:
    """Only a few rows at a time are held as Python strings, which saves memory and the garbage collector's time."""
    lines = array("q")
    columns = [Column(origin, position, name, lines, missing) for position, name in enumerate(names)]
    while batch := list(islice(rows, HEAD_ROWS)):
        lines.extend(line for line, _ in batch)
        check_size(origin, len(lines), len(names))
        padded = [cells if len(cells) == len(names) else _padded(origin, names, line, cells) for line, cells in batch]
        for column, cells in zip(columns, zip(*padded, strict=True), strict=True):
            column.extend(cells)
    return columns


def check_size(origin: Origin, rows: int, columns: int, fix: str = "Keep fewer rows or columns.") -> None:
    needed = rows * columns * _BYTES_PER_CELL
    origin.require_at_most(columns, MAX_TABLE_COLUMNS, needed, "columns", fix)
    origin.require_at_most(rows * columns, MAX_TABLE_CELLS, needed, f"cells, in {rows:,} rows,", fix)


def _open(
    path: Path, wanted: Sequence[str], sheet: str | None, decimal: Mark | None, encoding: str | None
) -> AbstractContextManager[tuple[Origin, Iterator[Row]]]:
    size = file_size(path)
    if other := _OTHER_FORMATS.get(path.suffix.lower()):
        fix = "Save it as CSV or xlsx, or read it with pandas and give the DataFrame to shrinkcli."
        raise Origin(path).error(f"{other} files cannot be read. {fix}")
    if path.suffix.lower() in {".xlsx", ".xlsm"} or is_zipfile(path):
        return nullcontext(read_sheet(path, sheet, wanted, decimal or "."))
    if sheet is not None:
        raise Origin(path).error("this is not an xlsx workbook, so it has no sheets. Leave out --sheet.")
    if path.suffix.lower() == ".gz":
        with open_bytes(path) as file:
            size = file.seek(MAX_TABLE_BYTES + 1)  # it stops at the end of the text
    Origin(path).require_at_most(size, MAX_TABLE_BYTES, 2 * size, "bytes", "Keep fewer rows or columns.")
    return open_text(path, encoding, size)


def _count_lines(path: Path) -> int:
    """So that a table past the limits is refused before it is parsed."""
    with open_bytes(path) as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))


def _names(header: list[str], body: list[Row]) -> list[str]:
    names = [cell.strip() for cell in header]
    # R writes no name above its row names.
    if {len(cells) for _, cells in body} == {len(names) + 1} and any(cells[-1].strip() for _, cells in body):
        row_names = [cells[0] for _, cells in body]
        if len(set(row_names)) == len(body) and all(name.isdigit() or is_word(name) for name in row_names):
            return ["", *names]
    return names


def _padded(origin: Origin, names: list[str], line: int, cells: list[str]) -> list[str]:
    """Give a row one cell for each column, unless that could put a value under the wrong name."""
    needed = width(names) or len(names)
    if width(cells) > len(names) or (cells and len(cells) < needed):
        raise origin.error(
            f"the row has {counted(len(cells), 'cell')}, but the table has {needed}. Add what is missing, put "
            f"quotes around a cell that contains {origin.delimiter!r}, or delete the line if it is not data.",
            line,
        )
    return cells[: len(names)] + [""] * (len(names) - len(cells))


def _without_footer(origin: Origin, rows: Iterator[Row], fewest_words: int) -> Iterator[Row]:
    """Hold back rows that are empty or one piece of text alone, until more data shows that they are not the end.

    Among rows to predict, a single word may be the name or the level of a row that lacks its other values.
    """
    held: list[Row] = []
    for line, cells in rows:
        held.append((line, cells))
        alone = len(cells) - cells.count("") == 1
        if cells and not (alone and len(max(cells).split()) >= fewest_words and is_word(max(cells))):
            yield from held
            held = []
    if first := next((line for line, cells in held if cells), None):
        origin.note("footer", f"Skipped the text below the table, from {origin.place(first)} on.")
