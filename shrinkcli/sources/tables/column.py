"""One column of cells, kept as compact text, and the rules that decide what it holds and which decimal mark it has."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, compress
from statistics import mode
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables.cells import Origin, fold, quoted
from shrinkcli.sources.tables.missing import FAILED, NONE_DECLARED, MissingValues
from shrinkcli.sources.tables.numbers import CURRENCY, OTHER_MARK, Mark, is_number, parse_number, plain_floats

Kind = Literal["number", "boolean", "date", "text"]

BOOLEANS = ("false", "true")
# Other letters beside a number may as well make a label, such as the dose 1A or the house type 1Fam.
_COMMON_UNIT = re.compile(
    rf"|{CURRENCY.pattern}|[%‰°℃].*|[kmµμ]?g|[kcmµμn]?m[23²³]?|[mdµμ]?[lL]|[mµμn]?s|min|h|lbs?|oz|ft|mph|km/h"
    r"|[kMG]?Hz|[kmM]?[VW]|kWh|[hkM]?Pa|dB|[kKMGT]B"
)
# Meant as a number (1.5*, ~7, 1,23,456), so a column of them is refused, not taken for a category.
_MARRED_NUMBER = re.compile(r"\D{0,8}\d[\d,' ]*[.,]\d+(?:d[-+]\d+)?\D{0,8}|[~≈'] ?-?\d+")
# The ticked boxes of a question, as in "1,2".
_ANSWERS = re.compile(r" *(?:[1-9]|1\d)(?:,(?:[1-9]|1\d))+ *")
# Numbers that differ only in these digits prove the same mark, so one of them is parsed for all.
_SHAPE = str.maketrans("3456789", "2222222")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?:,?[ t]\d\d?:\d\d.*)?|\d+:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
)


def _kind_of(cell: str) -> tuple[Kind, str]:
    """Return what a cell holds, and its unit if that is an uncommon one."""
    if (folded := fold(cell)) in BOOLEANS:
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

    def mapped(self, read: Callable[[str], float]) -> NDArray[np.float64]:
        """Each row's value. Like cells are read once."""
        return np.fromiter(map(cache(read), self.cells()), np.float64, len(self.lines))

    @cached_property
    def plain(self) -> NDArray[np.float64]:
        """The cells that are bare numbers, before the decimal mark is known. Those that need a closer look are NaN."""
        values = self.bare_numbers()
        return np.where(np.isin(values, self.missing.numbers), np.nan, values) if self.missing.numbers else values

    def bare_numbers(self) -> NDArray[np.float64]:
        return np.concatenate([plain_floats(piece) for piece in self.pieces])

    def texts(self) -> Counter[str]:
        """The cells that are not `plain`."""
        other = np.isnan(self.plain)
        return Counter(compress(self.cells(), other.tolist()) if other.any() else ())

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
        if not (counts := self.texts()):
            return "number", 0
        cells: Counter[Kind] = Counter({"number": len(self.lines) - counts.total()})
        values: Counter[Kind] = Counter({"number": len(np.unique(self.plain)) - 1})  # less NaN
        alike: dict[tuple[Kind, str], list[str]] = {}
        for cell in counts:
            if not self.missing.includes_among_numbers(cell):
                alike.setdefault(_kind_of(cell), []).append(cell)
        different_values = values["number"] + sum(map(len, alike.values()))
        for (kind, letters), members in alike.items():
            if letters and not _is_a_unit(letters, members, different_values):
                kind = "text"
            cells[kind] += sum(map(counts.__getitem__, members))
            values[kind] += len(members)
        empty = len(self.lines) - cells.total()
        for kind in ("number", "boolean", "date"):
            if cells[kind] and (2 * cells[kind] >= cells.total() or 2 * values[kind] >= values.total()):
                return kind, empty
        return "text", empty

    def numbers(self, mark: Mark, fix: str) -> tuple[NDArray[np.float64], str]:
        """Return the values, NaN where missing, and their common unit. Any other cell is refused with `fix`."""
        unread = np.isnan(self.plain) | self.contains(OTHER_MARK[mark])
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
        if self.missing.includes_among_numbers(cell, [mark]):
            return np.nan, ""
        if parsed := parse_number(cell, mark):
            return parsed
        if is_number(cell):
            raise self.error(cell, f"does not have this file's decimal mark {mark!r}, which --decimal sets. {fix}")
        raise self.error(cell, f"is not a finite number. {fix}")


def decimal_mark(columns: Sequence[Column], point_is_usual: bool, if_ambiguous: Mark | None = None) -> Mark | None:
    """Return the mark that most columns prove, or None if no number has a mark.

    A cell proves a mark if it is a number with that mark alone, so 1.234 and 1,234 prove nothing. If `point_is_usual`,
    1.234 is taken to have decimals, and 1,2 proves nothing either. Doubt is refused, unless `if_ambiguous` settles it.
    """
    # One stray 1,5 must not turn such a file's 1.234 into a thousand.
    if point_is_usual and any(column.contains(".") for column in columns):
        return "."

    @cache
    def evidence(shape: str) -> str:
        point, comma = parse_number(shape, "."), parse_number(shape, ",")
        if point == comma:
            return ""
        if point_is_usual and _ANSWERS.fullmatch(shape):
            return "list several answers"
        return "separate thousands" if point and comma else "." if point else ","

    def findings(column: Column) -> Iterator[str]:
        return (evidence(cell.translate(_SHAPE)) for cell in column.cells())

    marked = [column for column in columns if any(map(column.contains, OTHER_MARK))]
    votes = Counter(next((found for found in findings(column) if found in OTHER_MARK), None) for column in marked)
    if votes[mark := max(OTHER_MARK, key=votes.__getitem__)]:
        return mark
    for column in () if if_ambiguous else marked:
        for row, doubt in enumerate(findings(column)):
            if doubt:
                fix = "Give the decimal mark with --decimal . or --decimal , or, for answers, use --categorical."
                raise column.error(row, f"is ambiguous: its mark may set off decimals or {doubt}. {fix}")
    return if_ambiguous
