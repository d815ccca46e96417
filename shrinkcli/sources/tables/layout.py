"""Finds the table in a file (its header, rows and footer) and turns it into columns."""

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from zipfile import is_zipfile

from shrinkcli.common.limits import MAX_TABLE_BYTES, MAX_TABLE_CELLS, MAX_TABLE_COLUMNS
from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, file_size, fold, open_bytes, open_text, quoted, width
from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.header import count_names, find_header, is_word, positions_of
from shrinkcli.sources.tables.missing import MissingValues
from shrinkcli.sources.tables.numbers import Mark

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

# Five copies of a float: the text of a cell, its value, and its place in the design matrix.
_BYTES_PER_CELL = 40
# Only a batch is held as Python strings. Few rows keep the garbage collector from scanning them.
_CELLS_PER_BATCH = 200_000
_ROWS_PER_BATCH = 300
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
        from shrinkcli.sources.tables import frame

        columns = frame.frame_columns(source, decimal or ".", missing)
        check_size(columns[0].origin, len(source), len(columns))
        return columns
    with _open(Path(source), wanted, sheet, decimal, encoding) as (origin, every):
        rows = (row for row in every if row[1] or every_row)
        head = _take_head(rows)
        start = _require_header(origin, head, wanted)
        header, body = head[start], head[start + 1 :]
        if any(width(cells) for _, cells in head[:start]):
            origin.note("titles", f"Skipped the text above the header, which is in {origin.place(header[0])}.")
        names = _names(origin, header[1], body)
        check_size(origin, len(body) if origin.sheet else _count_lines(origin.path), len(names))
        lines = array("q")
        columns = [Column(origin, position, name, lines, missing) for position, name in enumerate(names)]
        data: Iterator[Row] = chain(body, rows)
        if width(names) > 1:  # in a single column, text that stands alone is data
            data = _without_footer(origin, data, _is_phrase if every_row else is_word)
        batch_rows = min(_ROWS_PER_BATCH, max(10, _CELLS_PER_BATCH // len(names)))
        while batch := list(islice(data, batch_rows)):
            lines.extend(line for line, _ in batch)
            check_size(origin, len(lines), len(names))
            padded = [
                cells if len(cells) == len(names) else _padded(origin, names, line, cells) for line, cells in batch
            ]
            for column, cells in zip(columns, zip(*padded, strict=True), strict=True):
                column.extend(cells)
    if not lines:
        raise origin.error("there are no data rows below the header. Export the table again.", header[0])
    return columns


def row_names(source: Source, column: Column | None) -> list[str] | None:
    """The labels of a DataFrame's rows if it has any of its own, or else the cells of this column."""
    if not isinstance(source, str | os.PathLike):
        from shrinkcli.sources.tables import frame

        if labels := frame.index_labels(source):
            return labels
    return [cell.strip() for cell in column.cells()] if column else None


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
        from shrinkcli.sources.tables.workbook import read_sheet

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


def _take_head(rows: Iterator[Row]) -> list[Row]:
    head, cells = [], 0
    for row in islice(rows, HEAD_ROWS):
        head.append(row)
        cells += len(row[1])
        if cells > _CELLS_PER_BATCH:
            break
    return head


def _require_header(origin: Origin, head: list[Row], wanted: Sequence[str]) -> int:
    if not head:
        raise origin.error("there are no data rows. Export the table again.")
    start = find_header(head, wanted)
    if start < 0:
        raise origin.error(
            f"there is no header: this row holds data, and none names {quoted(wanted[0])}. "
            "Add a first row of column names.",
            head[0][0],
        )
    line, cells = head[start]
    if not count_names(cells, set(map(fold, wanted))):
        positions_of(origin, wanted[0], [cell.strip() for cell in cells], line=line)  # raises, with a suggestion
    return start


def _names(origin: Origin, header: list[str], body: list[Row]) -> list[str]:
    names = [cell.strip() for cell in header]
    if origin.sheet is not None:
        return names + [""] * (max((width(cells) for _, cells in body), default=0) - len(names))
    # R writes no name above its row names.
    if {len(cells) for _, cells in body} == {len(names) + 1} and any(cells[-1].strip() for _, cells in body):
        row_names = [cells[0] for _, cells in body]
        if len(set(row_names)) == len(body) and all(name.isdigit() or is_word(name) for name in row_names):
            return ["", *names]
    return names


def _padded(origin: Origin, names: list[str], line: int, cells: list[str]) -> list[str]:
    """Give a row one cell for each column, unless that could put a value under the wrong name."""
    if origin.sheet is not None:
        if width(cells) > len(names):
            raise origin.error("this cell has no header. Name its column or empty it.", line, width(cells) - 1)
    elif width(cells) > len(names) or (len(cells) < width(names) and width(cells)):
        raise origin.error(
            f"the row has {len(cells)} cells, but the header has {width(names)}. Add what is missing, put "
            f"quotes around a cell that contains {origin.delimiter!r}, or delete the line if it is not data.",
            line,
        )
    return cells[: len(names)] + [""] * (len(names) - len(cells))


def _is_phrase(cell: str) -> bool:
    """A single word may be the name or the level of a row that lacks its other values."""
    return len(cell.split()) > 1 and is_word(cell)


def _without_footer(origin: Origin, rows: Iterator[Row], is_remark: Callable[[str], bool]) -> Iterator[Row]:
    """Hold back rows that are empty or one piece of text alone, until more data shows that they are not the end."""
    held: list[Row] = []
    texts = 0
    for row in rows:
        cells = row[1]
        filled = len(cells) - cells.count("")
        if not filled or (filled == 1 and texts < HEAD_ROWS and is_remark(max(cells))):
            held.append(row)
            texts += filled
            continue
        if held:
            yield from held
            held, texts = [], 0
        yield row
    if texts:
        first = next(line for line, cells in held if any(cells))
        origin.note("footer", f"Skipped the text below the table, from {origin.place(first)} on.")
