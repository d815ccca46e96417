"""A text column as a category: its levels, and which of them each row has."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import first_few, fold, quoted
from shrinkcli.sources.tables.coding import Variable
from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.missing import FAILED
from shrinkcli.sources.tables.numbers import parse_number

EMPTY_LEVEL = "(empty)"
# Other spellings are slips if together they are this share of a level's cells at most, or are a single cell.
_RARE_SHARE = 0.1
# "Paris." is like Paris, and 2.0 is like 2.
_IDLE_ENDING = re.compile(r"(?<=\w)\.$|(?<=\d)[.,]0$")


@dataclass(frozen=True)
class Category:
    """`codes` indexes the sorted `levels`, and is −1 where the cell holds a value that the user called missing."""

    codes: NDArray[np.int32]
    levels: list[str]
    merged: dict[str, str]  # a rare spelling, and the level that it was counted as
    alike: list[list[str]]  # levels that are spelt almost alike, and were kept apart
    exact: bool

    def coded(self, name: str, kept: NDArray[np.bool_]) -> tuple[Variable, NDArray[np.int32]]:
        """Return the coding and the values of the rows kept. The baseline is their first commonest level."""
        counts = np.bincount(self.codes[kept])
        baseline = int(counts.argmax())
        others = [code for code in np.flatnonzero(counts).tolist() if code != baseline]
        renumbered = np.zeros(len(counts), np.int32)
        renumbered[others] = np.arange(1, len(others) + 1)
        variable: dict[str, Any] = {"name": name, "kind": "category", "baseline": self.levels[baseline]}
        variable |= {"levels": [self.levels[code] for code in others], "spellings": self.merged, "exact": self.exact}
        if dropped := sorted(set(self.levels) - {variable["baseline"], *variable["levels"]}):
            variable["dropped"] = dropped
        return variable, renumbered[self.codes[kept]]


def read_category(column: Column, exact: bool = False) -> Category:
    """Read the levels, as written if `exact`. Nothing depends on the order of the rows."""
    spelling_of: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for cell, count in Counter(column.cells()).items():
        if column.missing.includes(cell):
            continue
        if not exact and FAILED.fullmatch(fold(cell)) and "inf" not in fold(cell):
            raise column.error(cell, "is a failed formula. Correct or empty the cell.")
        spelling_of[cell] = _spelling(cell, exact)
        counts[spelling_of[cell]] += count
    merged, alike = ({}, []) if exact else _merge_rare_spellings(counts)
    levels = sorted(counts.keys() - merged.keys(), key=_numbers_first)
    code_of_level = {level: code for code, level in enumerate(levels)}
    code_of = {cell: code_of_level[merged.get(spelling, spelling)] for cell, spelling in spelling_of.items()}
    return Category(column.mapped(lambda cell: code_of.get(cell, -1), np.int32), levels, merged, alike, exact)


def known_levels(column: Column, variable: Variable) -> NDArray[np.int32]:
    """Read new cells of a coded category, as `design_matrix` takes them, with −1 for a missing value.

    A level that only dropped rows had is no mistake, but it has no coefficient, so it is missing too.
    """
    levels = [variable["baseline"], *variable["levels"]]
    code_of_level = {level: code for code, level in enumerate(levels)} | dict.fromkeys(variable.get("dropped", ()), -1)
    loosely: dict[object, list[str]] = {}
    for level in code_of_level:
        loosely.setdefault(_meaning(level, variable["exact"]), []).append(level)

    def read(cell: str) -> int:
        spelling = _spelling(cell, variable["exact"])
        level = variable["spellings"].get(spelling, spelling)
        like = [level] if level in code_of_level else loosely.get(_meaning(level, variable["exact"]), [])
        if len(like) == 1:
            return code_of_level[like[0]]
        if not cell.strip() or column.missing.includes(cell):
            return -1
        known = first_few(map(quoted, levels))
        fix = "Correct the cell, delete the row, or fit again with rows of that level."
        raise column.error(cell, f"is a level that the model has not seen; it knows {known}. {fix}")

    return column.mapped(read, np.int32)


def _meaning(level: str, exact: bool) -> object:
    """Programs write the level 1 as 1.0 or 1,00. A longer number than a float can hold is a label."""
    number = parse_number(level, ".") or parse_number(level, ",")
    return number if number and abs(number[0]) < 2**53 else level if exact else _loose_form(level)


def _spelling(cell: str, exact: bool) -> str:
    return (cell.strip() if exact else " ".join(unicodedata.normalize("NFC", cell).split())) or EMPTY_LEVEL


def _loose_form(spelling: str) -> str:
    return _IDLE_ENDING.sub("", fold(spelling))


def _merge_rare_spellings(counts: Counter[str]) -> tuple[dict[str, str], list[list[str]]]:
    """Return the spellings that are slips, each with its level, and the sets of like spellings that are not."""
    spellings: dict[str, list[str]] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        spellings.setdefault(_loose_form(spelling), []).append(spelling)
    # With nothing but AA, Aa and aa in a column, the letter case is all that it says.
    several = len(spellings.keys() - {EMPTY_LEVEL, "na"}) > 1
    merged: dict[str, str] = {}
    alike = []
    for common, *others in spellings.values():
        slips = sum(counts[other] for other in others)
        if several and slips < counts[common] and slips <= max(1, _RARE_SHARE * (slips + counts[common])):
            merged |= dict.fromkeys(others, common)
        elif others:
            alike.append([common, *others])
    return merged, alike


def _numbers_first(level: str) -> tuple[float, str, str]:
    parsed = parse_number(level, ".")
    return (parsed[0] if parsed else math.inf), _loose_form(level), level
