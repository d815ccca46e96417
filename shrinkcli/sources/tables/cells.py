"""A delimited text file as a stream of rows of text, and the places in a file that messages point at."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import chardet

from shrinkcli.errors import InputError
from shrinkcli.sources.tables.numbers import is_number

# The line of the file (or row of the sheet) where a row starts, from 1, and its cells.
Row = tuple[int, list[str]]

# The layout of a file (separator, titles, header) is decided from this many rows.
HEAD_ROWS = 100
# In order of preference: a comma or a space may also be part of a number.
_DELIMITERS = "\t;,| "
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SEP_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    """Where rows come from: a text file with its delimiter, or a sheet of a workbook."""

    path: Path
    delimiter: str | None = None
    sheet: str | None = None

    def place(self, line: int, column: int | None = None) -> str:
        """Name a row, or a cell if given a column index, as the user's editor does."""
        if self.sheet is None:
            return f"line {line}" if column is None else f"line {line}, column {column + 1}"
        from openpyxl.utils import get_column_letter

        return f"row {line}" if column is None else f"cell {get_column_letter(column + 1)}{line}"

    def error(self, message: str, line: int | None = None, column: int | None = None) -> InputError:
        where = [str(self.path)]
        if self.sheet is not None:
            where.append(f"sheet {quoted(self.sheet)}")
        if line is not None:
            where.append(self.place(line, column))
        return InputError(f"{', '.join(where)}: {message}")


def quoted(text: str) -> str:
    """A user's text as it appears in a message: short, on one line, with control characters spelt out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def width(cells: list[str]) -> int:
    """The number of cells up to the last one that is filled."""
    return next((index + 1 for index in reversed(range(len(cells))) if cells[index].strip()), 0)


def file_size(path: Path) -> int:
    """The size in bytes of a file that can be read and is not empty."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
    except OSError as error:
        raise Origin(path).error(f"cannot be read ({error.strerror or error}). Check the path.") from None
    if size == 0:
        raise Origin(path).error("the file is empty. Save or export it again.")
    return size


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, *, sniff_bytes: int, encoding_fix: str = "Save it as UTF-8."
) -> Iterator[tuple[Origin, Iterator[Row]]]:
    """Open a CSV-like file, and give its rows that are not empty."""
    if encoding is None:
        with path.open("rb") as raw:
            start = raw.read(sniff_bytes)
        encoding = chardet.detect(start, include_encodings=_ENCODINGS, max_bytes=sniff_bytes)["encoding"]
    if encoding is None:
        raise Origin(path).error(f"this is not a plain text file, nor another known format. {encoding_fix}")
    try:
        file = path.open(encoding=encoding, newline="")
    except LookupError:
        raise Origin(path).error(f"--encoding {encoding} is unknown. Try utf-8 or cp1250.") from None
    with file:
        try:
            yield _split(path, file)
        except UnicodeError:
            raise Origin(path).error(f"the text is not valid {encoding}. {encoding_fix}") from None


def _split(path: Path, lines: Iterator[str]) -> tuple[Origin, Iterator[Row]]:
    head = list(islice(lines, HEAD_ROWS)) or [""]
    # Python keeps the byte-order mark when the user names plain utf-8.
    head[0] = head[0].removeprefix("\ufeff")
    if declared := _SEP_LINE.fullmatch(head[0]):
        delimiter, head[0] = declared[1], "\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(head, candidate))
    origin = Origin(path, delimiter)
    return origin, _rows(origin, chain(head, lines), delimiter)


def _fit(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How well a delimiter splits lines: the characters that land in numbers, then the lines that it splits.

    `csv.Sniffer` counts characters instead, so titles and decimal commas mislead it.
    """
    rows = [next(csv.reader([line[:400]], delimiter=delimiter, skipinitialspace=True), []) for line in lines]
    split = [row for row in rows if len(row) > 1]
    # Titles and the cells of other tables have spaces too.
    if delimiter == " " and 2 * sum(map(_is_split_by_spaces_alone, rows)) <= sum(map(any, rows)):
        return 0, 0
    in_numbers = sum(len(cell.strip()) for row in split for cell in row if is_number(cell))
    return in_numbers, len(split)


def _is_split_by_spaces_alone(cells: list[str]) -> bool:
    return width(cells) > 1 and all(is_number(cell) or set(cell).isdisjoint(_DELIMITERS[:-1]) for cell in cells)


def _rows(origin: Origin, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise origin.error(
            f'a quotation mark is out of place or never closed ({error}). Inside a quoted cell, write "".', line
        ) from None
