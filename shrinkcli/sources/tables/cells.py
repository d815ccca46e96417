"""A delimited text file as a stream of rows of text, and the places in a file that messages point at."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet

from shrinkcli.common import limits
from shrinkcli.common.errors import InputError, SettingError
from shrinkcli.common.text import readable
from shrinkcli.sources.tables.numbers import Mark, is_number

# The line of the file (or row of the sheet) where a row starts, from 1, and its cells.
Row = tuple[int, list[str]]

# The layout of a file (separator, titles, header) is decided from this many rows.
HEAD_ROWS = 100
# In order of preference: a comma or a space may also be part of a number.
_DELIMITERS = "\t;,| "
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SET_ENCODING = "set --encoding, such as cp1251 for Russian or cp932 for Japanese."
_SEP_LINE = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)


class Note(NamedTuple):
    """Something that was left out or interpreted. Logic reads `kind` and `column`, and users read `text`."""

    kind: str
    text: str
    column: str | None = None


@dataclass(frozen=True)
class Origin:
    """Where rows come from: a text file with its delimiter, a sheet of a workbook, or a DataFrame."""

    path: Path
    delimiter: str | None = None
    sheet: str | None = None
    in_memory: bool = False
    guessed_encoding: bool = False
    percent_columns: Collection[int] = ()  # those that a workbook shows as percentages
    index: list[str] | None = None  # a DataFrame's labels of its rows, unless they only count from 0
    notes: list[Note] = field(default_factory=list, compare=False)

    @property
    def name(self) -> str:
        return readable(str(self.path))

    @property
    def point_is_usual(self) -> bool:
        """Whether 1.234 can be taken to have decimals. Files with decimal commas use other separators."""
        return self.delimiter in (",", " ", None)

    def note(self, kind: str, text: str, column: str | None = None) -> None:
        self.notes.append(Note(kind, text, column))

    def place(self, line: int, column: int | None = None) -> str:
        """Name a row, or a cell if given a column index, as the user's editor does."""
        if self.in_memory:
            return f"row {line}"
        if self.sheet is None:
            return f"line {line}" if column is None else f"line {line}, column {column + 1}"
        return f"row {line}" if column is None else f"cell {_letters(column)}{line}"

    def error(self, message: str, line: int | None = None, column: int | None = None) -> InputError:
        where = [self.name]
        if self.sheet is not None:
            where.append(f"sheet {quoted(self.sheet)}")
        if line is not None:
            where.append(self.place(line, column))
        if self.guessed_encoding and not message.isascii():
            message += f" If the text looks garbled, {_SET_ENCODING}"
        return InputError(f"{', '.join(where)}: {message}")

    def require_at_most(self, count: int, limit: int, bytes_needed: float, unit: str, fix: str) -> None:
        """Check a limit, and blame the file where `limits` would blame a config's key."""
        try:
            limits.require_at_most("", count, limit, bytes_needed, unit)
        except SettingError as error:
            raise self.error(f"{error.cause}. {fix}") from None


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def quoted(text: str) -> str:
    """A user's text as it appears in a message: short, on one line, with control characters spelt out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def first_few(items: Iterable[str]) -> str:
    shown = list(islice(items, 6))
    return ", ".join(shown[:5]) + ", ..." * (len(shown) > 5)


def fold(text: str) -> str:
    """Return the form in which two spellings are the same: no letter case, stray spaces or Unicode variants."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def cell_text(value: object, mark: Mark) -> str:
    """Write a value of a workbook or a DataFrame as a text file would hold it."""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0").replace(".", mark)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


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
def open_bytes(path: Path) -> Iterator[Any]:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            yield file
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise Origin(path).error(f"cannot be unpacked as gzip ({error}). Copy or save it again.") from None


@contextmanager
def open_text(path: Path, encoding: str | None, sniff_bytes: int) -> Iterator[tuple[Origin, Iterator[Row]]]:
    """Open a CSV-like file and give its rows. A row of empty cells has none, and a blank line is not a row."""
    with open_bytes(path) as raw:
        start = b"" if encoding else raw.read(sniff_bytes)
        name = encoding or chardet.detect(start, include_encodings=_ENCODINGS, max_bytes=sniff_bytes)["encoding"]
        if name is None:
            fix = "Save it as UTF-8 CSV, or, if it is text, name its --encoding."
            raise Origin(path).error(f"this {path.suffix or 'binary'} file is not plain text. {fix}")
        raw.seek(0)
        try:
            text = io.TextIOWrapper(raw, name, newline="")
        except LookupError:
            raise Origin(path).error(f"--encoding {name} is unknown. Try utf-8 or cp1250.") from None
        try:
            delimiter, lines = _find_delimiter(text)
            origin = Origin(path, delimiter, guessed_encoding=not (start.isascii() or name.lower().startswith("utf")))
            if origin.guessed_encoding:
                origin.note("encoding", f"Read the file as {name}. If its text looks garbled, {_SET_ENCODING}")
            yield origin, _rows(origin, lines, delimiter)
        except UnicodeError:
            raise Origin(path).error(f"the text is not valid {name}. Save it as UTF-8, or {_SET_ENCODING}") from None


def _find_delimiter(lines: Iterator[str]) -> tuple[str, Iterable[str]]:
    """Return the delimiter, and the lines that it is to split."""
    head = list(islice(lines, HEAD_ROWS)) or [""]
    # Python keeps the byte-order mark when the user names plain utf-8.
    head[0] = head[0].removeprefix("\ufeff")
    if declared := _SEP_LINE.fullmatch(head[0]):
        return declared[1], chain(["\n"], head[1:], lines)
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(head, candidate))
    if delimiter == " " or (delimiter == "\t" and _mixes_spaces_and_tabs(list(filter(str.strip, head)))):
        return " ", (line.replace("\t", " ") for line in chain(head, lines))
    return delimiter, chain(head, lines)


def _mixes_spaces_and_tabs(lines: list[str]) -> bool:
    """Whether tabs leave several numbers in one cell, while spaces and tabs together give all rows one length."""
    unsplit = ([cell.split() for cell in line[:400].split("\t") if not is_number(cell)] for line in lines)
    runs = sum(any(sum(map(is_number, words)) > 1 for words in cells) for cells in unsplit)
    return 2 * runs >= len(lines) and len({len(re.findall(r'"[^"]*"|\S+', line)) for line in lines}) == 1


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
    lines = ("\n" if line.isspace() and "\t" not in line else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells:
                yield line, cells if any(map(str.strip, cells)) else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise origin.error(
            f'a quotation mark is out of place or never closed ({error}). Inside a quoted cell, write "".', line
        ) from None
