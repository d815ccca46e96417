"""Columns of numbers from a text file of any length, read in batches and in constant memory."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, file_size, fold, open_text, width
from shrinkcli.sources.tables.column import Column, decimal_mark
from shrinkcli.sources.tables.header import TELLING_CELLS, count_names, find_header, is_word, position_of
from shrinkcli.sources.tables.layout import columns_of
from shrinkcli.sources.tables.numbers import Mark, is_number

_ROWS_PER_BATCH = 4096
_SNIFF_BYTES = 200_000
_FIX = "Every row needs a sample: correct the cell, or delete the line if it is not data."


@dataclass(frozen=True)
class NumberColumns:
    """The layout of a text file in which every row must hold a number in each column that is read."""

    origin: Origin
    names: list[str]  # one for each column; "" if it has none
    first_line: int  # of the data
    split_at_decimal_commas: bool  # a single column of numbers such as 0,25
    decimal: Mark | None
    encoding: str | None

    def index(self, name: str, option: str = "") -> int:
        """Return the position of a named column, from 0. `option` is what a message blames."""
        if not any(self.names):
            raise self.origin.error(f"there is no header, so no column is named {name!r}. Give the column's number.")
        return position_of(self.origin, name, self.names, option)

    def batches(self, indices: Sequence[int], gaps: bool = False) -> Iterator[NDArray[np.float64]]:
        """Stream arrays of rows × len(indices). With `gaps`, a cell that is no number is NaN, and not refused."""
        mark, read = self.decimal, _numbers_or_gaps if gaps else _finite_numbers
        with open_text(self.origin.path, self.encoding, _SNIFF_BYTES) as (origin, rows):
            data: Iterator[Row] = (row for row in rows if row[1] and row[0] >= self.first_line)
            if self.split_at_decimal_commas:
                data = ((line, [",".join(cells[: width(cells)])]) for line, cells in data)
            for first in data:
                every = columns_of(origin, self.names, chain([first], islice(data, _ROWS_PER_BATCH - 1)))
                columns = [every[index] for index in indices]
                usual = not any(column.contains(",") for column in columns)
                mark = mark or decimal_mark(columns, usual, if_ambiguous="." if gaps else None)
                yield np.column_stack([read(column, mark or ".") for column in columns])


def open_columns(
    path: Path, names: Sequence[str] = (), *, decimal: Mark | None = None, encoding: str | None = None
) -> NumberColumns:
    """Find the layout from the first rows. `names` are columns that the user asked for, which show the header."""
    file_size(path)
    with open_text(path, encoding, _SNIFF_BYTES) as (origin, rows):
        head = list(islice((row for row in rows if row[1]), HEAD_ROWS))
    header, data = _split_head(head, names) if head else ([], [])
    if not any(is_number(cell) for _, cells in data for cell in cells):
        raise origin.error("there are no samples: expected one number on each line.")
    joined = origin.delimiter == "," and decimal != "." and _commas_are_decimal(origin, header, data, decimal)
    count = 1 if joined else mode(width(cells) for _, cells in data)
    # A column counts if the header names it, even when it is empty: its neighbour is no substitute.
    if not joined and len(header) == len(data[0][1]) and not any(map(is_number, header)):
        count = max(count, width(header))
    found = header[:count] if width(header) == count else [""] * count  # a title names no columns
    return NumberColumns(origin, found, data[0][0], joined, decimal, encoding)


def _split_head(head: list[Row], names: Sequence[str]) -> tuple[list[str], list[Row]]:
    """Return the header and the data. A damaged number is data, lest a signal be shifted.

    The data start with the usual pattern of numbers. If no row has a wanted name, the header is the wordiest row above
    them that is as long as they are. Rows of words below the header, such as units, are skipped.
    """
    patterns = [tuple(map(is_number, cells[: min(width(cells), TELLING_CELLS)])) for _, cells in head]
    usual = mode([pattern for pattern in reversed(patterns) if any(pattern)] or patterns)
    start = next(index for index, pattern in enumerate(patterns) if pattern == usual or pattern[0])
    alike = len(head[start][1])
    while start and _is_damaged_number(head[start - 1][1][0]):
        start -= 1
    above = [row for row in reversed(head[:start]) if len(row[1]) == alike] or head[:start][-1:]
    named = [row for row in head if count_names(row[1], names)]
    if not (named or above):
        return [], head
    at = head.index(find_header(named or above, names))
    least = 1 if named else max(2, len(usual) - 1)  # below a guessed header, "Rate,8000" is a title
    start = next((index for index in range(at + 1, start) if sum(patterns[index]) >= least), max(start, at + 1))
    return [cell.strip() for cell in head[at][1]], head[start:]


def _is_damaged_number(cell: str) -> bool:
    """Recognise NaN, #DIV/0! or "about 0.5", but not a comment, nor a rule such as "--" under the header."""
    text = fold(cell)
    if text.startswith("# ") or not text.strip("-"):
        return False
    return not is_word(text) or bool(re.fullmatch(r"\S* ?-?\d+[.,]\d+\S*", text))


def _finite_numbers(column: Column, mark: Mark) -> NDArray[np.float64]:
    values, _ = column.numbers(mark, _FIX)
    if np.isnan(values).any():
        raise column.error(int(np.isnan(values).argmax()), f"is not a finite number. {_FIX}")
    return values


def _numbers_or_gaps(column: Column, mark: Mark) -> NDArray[np.float64]:
    try:
        return column.numbers(mark, _FIX)[0]
    except InputError:
        return column.plain


def _commas_are_decimal(origin: Origin, header: list[str], data: list[Row], decimal: Mark | None) -> bool:
    """Tell one column of 0,25 from two columns of whole numbers."""
    lines = [",".join(cells[: width(cells)]) for _, cells in data if is_number(cells[0])]
    if not all(re.fullmatch(r"[-+−]?\d+(,\d+)?([eE][-+]?\d+)? *", line) for line in lines):
        return False
    if not any("," in line for line in lines):
        return False
    if decimal == "," or any(re.search(r"^-0,|,0\d|^[^,]*$|[eE]", line) for line in lines):
        return True
    if header:
        return width(header) == 1
    if all(line.startswith("0,") for line in lines):
        return True
    raise origin.error(
        f"{lines[0]!r} may be one number with a decimal comma, or two columns. "
        "Add a header line with one name, or with two.",
        data[0][0],
    )
