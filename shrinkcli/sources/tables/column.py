"""One column of cells, kept as compact text, and the rule that decides what it holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, islice
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shrinkcli.errors import InputError
from shrinkcli.sources.tables.cells import Origin, quoted
from shrinkcli.sources.tables.numbers import CURRENCY, OTHER_MARK, Mark, is_number, parse_number, plain_floats

Kind = Literal["number", "boolean", "date", "text"]

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "-nan", "nat", "null", "?"})
# Among words these can be real answers: a garage of type None, a test that came out "-".
MISSING_NUMBER = MISSING | {"none", "missing", ".", "..", "-", "--", "–", "—"}
BOOLEANS = {"true": 1.0, "false": 0.0}
# What a failed calculation leaves: #DIV/0!, #NAME?, #####, LibreOffice's Err:502, inf.
FAILED = re.compile(r"#[\w/¡¿]+[!?]|#{3,}|err:\d+|[-+]?(?:inf|infinity|∞)")
# Meant as a number (1.5*, ~7, 1,23,456), so a column of them is refused, not taken for a category.
_MARRED_NUMBER = re.compile(r"\D{0,8}\d[\d,' ]*[.,]\d+(?:d[-+]\d+)?\D{0,8}|[~≈'] ?-?\d+")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?:,?[ t]\d\d?:\d\d.*)?|\d+:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
)


def fold(text: str) -> str:
    """The form in which two spellings are the same: no letter case, stray spaces or Unicode variants."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _kind_of(cell: str, folded: str) -> Kind:
    if folded in BOOLEANS:
        return "boolean"
    if _DATE.fullmatch(folded):
        return "date"
    return "number" if is_number(cell) or FAILED.fullmatch(folded) or _MARRED_NUMBER.fullmatch(folded) else "text"


@dataclass(eq=False)
class Column:
    """Cells are stored many to a string, one a line: a Python string for each would take 70 bytes."""

    origin: Origin
    position: int
    name: str
    lines: Sequence[int]
    pieces: list[str] = field(default_factory=list)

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
        """The column's type, and how many of its cells are empty.

        It holds numbers if they are at least half of its filled cells or of its different values;
        otherwise true and false, or dates, by the same test; otherwise text.
        """
        other = np.isnan(self.plain)
        if not other.any():
            return "number", 0
        cells: Counter[Kind] = Counter({"number": int((~other).sum())})
        values: Counter[Kind] = Counter({"number": len(np.unique(self.plain[~other]))})
        empty_as_text = 0
        for cell, count in Counter(compress(self.cells(), other.tolist())).items():
            folded = fold(cell)
            if folded in MISSING:
                empty_as_text += count
            elif folded not in MISSING_NUMBER:
                kind = _kind_of(cell, folded)
                cells[kind] += count
                values[kind] += 1
        for kind in ("number", "boolean", "date"):
            if cells[kind] and (2 * cells[kind] >= cells.total() or 2 * values[kind] >= values.total()):
                return kind, len(other) - cells.total()
        return "text", empty_as_text

    def numbers(self, mark: Mark, fix: str) -> tuple[NDArray[np.float64], str]:
        """The values, NaN where missing, and their common unit. Any other cell is refused with `fix`."""
        unread = np.isnan(self.plain) | self.contains(OTHER_MARK[mark])
        if not unread.any():
            return self.plain, ""
        values = self.plain.copy()
        units = set()
        for row, cell in compress(enumerate(self.cells()), unread.tolist()):
            if parsed := parse_number(cell, mark):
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
            if (parsed := parse_number(cell, mark)) and parsed != (0, ""):
                counts[parsed[1]] += 1
                first_row.setdefault(parsed[1], row)
        if any(CURRENCY.fullmatch(unit) for unit in counts):
            del counts[""]
        (usual, _), *others = counts.most_common()
        if others:
            rest = f"are in {quoted(usual)}" if usual else "have none"
            raise self.error(first_row[others[0][0]], f"differs in unit from other cells, which {rest}. {fix}")
        return usual

    def booleans(self, fix: str) -> NDArray[np.float64]:
        values = np.full(len(self.lines), np.nan)
        for row, folded in enumerate(map(fold, self.cells())):
            if folded in BOOLEANS:
                values[row] = BOOLEANS[folded]
            elif folded not in MISSING_NUMBER:
                raise self.error(row, f"is neither true nor false, unlike the other cells. {fix}")
        return values
