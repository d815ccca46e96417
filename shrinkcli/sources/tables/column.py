"""One column of cells, kept as compact text, and the rule that decides what it holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables.cells import Origin, cell_text, fold, quoted
from shrinkcli.sources.tables.missing import FAILED, MISSING_NUMBER, MissingValues
from shrinkcli.sources.tables.numbers import CURRENCY, OTHER_MARK, Mark, is_number, parse_number, plain_floats

Kind = Literal["number", "boolean", "date", "text"]

CELL_FIX = "Correct or empty the cell, or delete its row if that is not data"
_BOOLEANS = {"true": 1.0, "false": 0.0}
_NONE_DECLARED = MissingValues()
# Other letters beside a number may as well make a label, such as the dose 1A or the house type 1Fam.
_COMMON_UNIT = re.compile(
    rf"|{CURRENCY.pattern}|[%‰°℃].*|[kmµμ]?g|[kcmµμn]?m[23²³]?|[mdµμ]?[lL]|[mµμn]?s|min|h|lbs?|oz|ft|mph|km/h"
    r"|[kMG]?Hz|[kmM]?[VW]|kWh|[hkM]?Pa|dB|[kKMGT]B"
)
# Meant as a number (1.5*, ~7, 1,23,456), so a column of them is refused, not taken for a category.
_MARRED_NUMBER = re.compile(r"\D{0,8}\d[\d,' ]*[.,]\d+(?:d[-+]\d+)?\D{0,8}|[~≈'] ?-?\d+")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?:,?[ t]\d\d?:\d\d.*)?|\d+:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
)


def _kind_of(cell: str, folded: str) -> tuple[Kind, str]:
    """Return what a cell holds, and its unit if that is an uncommon one."""
    if folded in _BOOLEANS:
        return "boolean", ""
    if _DATE.fullmatch(folded):
        return "date", ""
    if parsed := parse_number(cell, ".") or parse_number(cell, ","):
        return "number", "" if _COMMON_UNIT.fullmatch(parsed[1]) else parsed[1]
    return "number" if FAILED.fullmatch(folded) or _MARRED_NUMBER.fullmatch(folded) else "text", ""


def _is_a_unit(letters: str, cells: list[str], different_values: int) -> bool:
    """Uncommon letters are a unit if most values have them, and some cell is more than digits with the letters."""
    return 2 * len(cells) > different_values and not all(cell.strip().removesuffix(letters).isdigit() for cell in cells)


@dataclass(eq=False)
class Column:
    """Cells are stored many to a string, one a line: a Python string for each would take 70 bytes."""

    origin: Origin
    position: int
    name: str
    lines: Sequence[int]
    pieces: list[str] = field(default_factory=list)
    missing: MissingValues = _NONE_DECLARED
    declared_category: bool = False  # by its type in a DataFrame

    def extend(self, cells: Sequence[str]) -> None:
        piece = "\n".join(cells)
        if piece.count("\n") >= len(cells):
            piece = "\n".join(cell.replace("\n", " ") for cell in cells)
        self.pieces.append(piece)

    def cells(self) -> Iterator[str]:
        return chain.from_iterable(piece.split("\n") for piece in self.pieces)

    def contains(self, text: str) -> bool:
        return any(text in piece for piece in self.pieces)

    def error(self, row: int, problem: str) -> InputError:
        cell = quoted(next(islice(self.cells(), row, None)).strip())
        subject = f"{cell} in {quoted(self.name)}" if self.name else cell
        return self.origin.error(f"{subject} {problem}", self.lines[row], self.position)

    @cached_property
    def plain(self) -> NDArray[np.float64]:
        """The cells that are bare numbers, before the decimal mark is known; NaN for the others."""
        return np.concatenate([plain_floats(piece) for piece in self.pieces])

    def has_fractions(self) -> bool:
        return bool((self.plain % 1 > 0).any())

    def classify(self) -> tuple[Kind, int]:
        """Return the column's type, and how many of its cells would be missing among numbers.

        It holds numbers if they are at least half of its filled cells or of its different values;
        otherwise true and false, or dates, by the same test; otherwise text.
        """
        other = self._not_plain()
        if not other.any():
            return "number", 0
        cells: Counter[Kind] = Counter({"number": int((~other).sum())})
        values: Counter[Kind] = Counter({"number": len(np.unique(self.plain[~other]))})
        counts = Counter(compress(self.cells(), other.tolist()))
        alike: dict[tuple[Kind, str], list[str]] = {}
        for cell in counts:
            folded = fold(cell)
            if folded not in MISSING_NUMBER and not self.missing.includes(cell):
                alike.setdefault(_kind_of(cell, folded), []).append(cell)
        different_values = values["number"] + sum(map(len, alike.values()))
        for (kind, letters), members in alike.items():
            if letters and not _is_a_unit(letters, members, different_values):
                kind = "text"
            cells[kind] += sum(map(counts.__getitem__, members))
            values[kind] += len(members)
        empty = len(other) - cells.total()
        for kind in ("number", "boolean", "date"):
            if cells[kind] and (2 * cells[kind] >= cells.total() or 2 * values[kind] >= values.total()):
                return kind, empty
        return "text", empty

    def _not_plain(self) -> NDArray[np.bool_]:
        """Mark the cells that need a closer look than `plain` gives them."""
        other = np.isnan(self.plain)
        return other | np.isin(self.plain, self.missing.numbers) if self.missing.numbers else other

    def numbers(self, mark: Mark, fix: str) -> tuple[NDArray[np.float64], str]:
        """Return the values, NaN where missing, and their common unit. Any other cell is refused with `fix`."""
        unread = self._not_plain() | self.contains(OTHER_MARK[mark])
        if not unread.any():
            return self.plain, ""
        values = self.plain.copy()
        units = set()
        for row, cell in compress(enumerate(self.cells()), unread.tolist()):
            if self.missing.includes(cell, [mark]):
                values[row] = np.nan
            elif parsed := parse_number(cell, mark):
                values[row], unit = parsed
                units.add(unit)
            elif is_number(cell):
                raise self.error(
                    row,
                    f"does not have the decimal mark {mark!r} used for this file. "
                    "Write all numbers one way; for a table, --decimal sets the mark.",
                )
            elif fold(cell) not in MISSING_NUMBER:
                raise self.error(row, f"is not a finite number. {fix}")
        if not any(units):
            return values, ""
        return values, self._common_unit(mark, fix)

    def _common_unit(self, mark: Mark, fix: str) -> str:
        counts: Counter[str] = Counter()
        first_row: dict[str, int] = {}
        for row, cell in enumerate(self.cells()):
            # Zero is the same in every unit, and is often typed without one.
            if (parsed := parse_number(cell, mark)) and parsed != (0, "") and not self.missing.includes(cell, [mark]):
                counts[parsed[1]] += 1
                first_row.setdefault(parsed[1], row)
        if any(CURRENCY.fullmatch(unit) for unit in counts):
            del counts[""]
        (usual, _), *others = counts.most_common()
        if others:
            rest = f"are in {quoted(usual)}" if usual else "have none"
            raise self.error(first_row[others[0][0]], f"differs in unit from other cells, which {rest}. {fix}")
        return usual

    def booleans(self, fix: str, digits_too: bool = False) -> NDArray[np.float64]:
        value_of = _BOOLEANS | {"1": 1.0, "0": 0.0} if digits_too else _BOOLEANS
        values = np.full(len(self.lines), np.nan)
        for row, cell in enumerate(self.cells()):
            if (folded := fold(cell)) in value_of:
                values[row] = value_of[folded]
            elif not self.missing.includes_among_numbers(cell):
                raise self.error(row, f"is neither true nor false, unlike the other cells. {fix}")
        return values


@dataclass(eq=False, kw_only=True)
class NumberColumn(Column):
    """A DataFrame's column of numbers. It becomes text only for a message, or to be read as a category."""

    series: Any

    @cached_property
    def plain(self) -> NDArray[np.float64]:
        values = self.series.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.where(np.isinf(values), np.nan, values)

    def cells(self) -> Iterator[str]:
        for value, absent in zip(self.series, self.series.isna(), strict=True):
            yield "" if absent else cell_text(value, ".")

    def numbers(self, mark: Mark, fix: str) -> tuple[NDArray[np.float64], str]:
        return super().numbers(".", fix)
