"""One column of cells, kept as compact text, and the rule that decides what it holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, compress
from statistics import mode
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables.cells import Origin, cell_text, fold, quoted
from shrinkcli.sources.tables.missing import FAILED, MISSING_NUMBER, NONE_DECLARED, MissingValues
from shrinkcli.sources.tables.numbers import CURRENCY, OTHER_MARK, Mark, is_number, parse_number, plain_floats

Kind = Literal["number", "boolean", "date", "text"]

CELL_FIX = "Correct or empty the cell, or delete its row if that is not data"
BOOLEANS = ("false", "true")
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
    if folded in BOOLEANS:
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
    missing: MissingValues = NONE_DECLARED
    pieces: list[str] = field(default_factory=list)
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

    def error(self, at: int | str, problem: str) -> InputError:
        """Blame a row's cell, or the first cell that holds this text."""
        row, cell = next((row, cell) for row, cell in enumerate(self.cells()) if at in (row, cell))
        subject = quoted(cell.strip()) + (f" in {quoted(self.name)}" if self.name else "")
        return self.origin.error(f"{subject} {problem}", self.lines[row], self.position)

    def note(self, kind: str, text: str) -> None:
        self.origin.note(kind, text, self.name)

    def mapped(self, read: Callable[[str], float], dtype: type) -> NDArray:
        """Each row's value. Like cells are read once."""
        return np.fromiter(map(cache(read), self.cells()), dtype, len(self.lines))

    def texts(self) -> Counter[str]:
        """The cells that are not bare numbers."""
        other = self._not_plain()
        return Counter(compress(self.cells(), other.tolist()) if other.any() else ())

    @cached_property
    def plain(self) -> NDArray[np.float64]:
        """The cells that are bare numbers, before the decimal mark is known; NaN for the others."""
        return np.concatenate([plain_floats(piece) for piece in self.pieces])

    @property
    def shown_as_percent(self) -> bool:
        return self.position in self.origin.percent_columns

    def has_fractions(self) -> bool:
        return bool((self.plain % 1 > 0).any())

    def classify(self) -> tuple[Kind, int]:
        """Return the column's type, and how many of its cells would be missing among numbers.

        It holds numbers if they are at least half of its filled cells or of its different values;
        otherwise true and false, or dates, by the same test; otherwise text.
        """
        other, counts = self._not_plain(), self.texts()
        if not counts:
            return "number", 0
        cells: Counter[Kind] = Counter({"number": int((~other).sum())})
        values: Counter[Kind] = Counter({"number": len(np.unique(self.plain[~other]))})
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
        read = cache(lambda cell: self._number(cell, mark, fix))
        values, units = self.plain.copy(), np.full(len(unread), "", dtype=object)
        values[unread], units[unread] = zip(*map(read, compress(self.cells(), unread.tolist())), strict=True)
        # Zero is the same in every unit, and is often typed without one. A currency is often on the first row alone.
        is_money = any(map(CURRENCY.fullmatch, set(units)))
        telling = (units != "") | ((np.nan_to_num(values) != 0) & (not is_money))
        usual = mode(units[telling]) if telling.any() else ""
        if (odd := telling & (units != usual)).any():
            rest = f"are in {quoted(usual)}" if usual else "have none"
            raise self.error(int(odd.argmax()), f"differs in unit from other cells, which {rest}. {fix}")
        return values, usual

    def _number(self, cell: str, mark: Mark, fix: str) -> tuple[float, str]:
        if self.missing.includes(cell, [mark]):
            return np.nan, ""
        if parsed := parse_number(cell, mark):
            return parsed
        if fold(cell) in MISSING_NUMBER:
            return np.nan, ""
        if is_number(cell):
            raise self.error(cell, f"does not have this file's decimal mark {mark!r}, which --decimal sets. {fix}")
        raise self.error(cell, f"is not a finite number. {fix}")

    def booleans(self, fix: str, words: Sequence[str] = BOOLEANS) -> NDArray[np.float64]:
        """The words stand for 0 and 1 in turn."""

        def read(cell: str) -> float:
            if fold(cell) in words:
                return words.index(fold(cell)) % 2
            if self.missing.includes_among_numbers(cell):
                return np.nan
            raise self.error(cell, f"is neither {words[1]} nor {words[0]}, unlike the other cells. {fix}")

        return self.mapped(read, float)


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
