"""How variables become the columns of a design matrix. The coding is plain JSON data, so that a result can store it.

A variable is `{"name", "kind": "number", "unit", "shown_as_percent"}`, `{"name", "kind": "boolean", "words"}` or
`{"name", "kind": "category", "baseline", "levels", "spellings", "exact"}`. A category has one 0/1 column for each of
its `levels`, which leave out the baseline. `spellings` maps each merged spelling to its level. `dropped`, if
it is there, lists the levels that only dropped rows had.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import first_few, fold, quoted
from shrinkcli.sources.tables.column import BOOLEANS, Column
from shrinkcli.sources.tables.missing import FAILED, NOT_AVAILABLE
from shrinkcli.sources.tables.numbers import Mark, parse_number
from shrinkcli.sources.tables.screening import refuse_missing_code

Variable = dict[str, Any]

_EMPTY_LEVEL = "(empty)"
# Other spellings are slips if together they are this share of a level's cells at most, or are a single cell.
_RARE_SHARE = 0.1
# "Paris." is like Paris, and 2.0 is like 2.
_IDLE_ENDING = re.compile(r"(?<=\w)\.$|(?<=\d)[.,]0$")


def read_values(column: Column, variable: Variable, mark: Mark, other_fix: str = "") -> tuple[NDArray[np.float64], str]:
    """Read cells as this variable, for a fit and a prediction alike. Return them, NaN where missing, and their unit."""
    fix = f"Correct or empty the cell, or delete its row if that is not data{other_fix}."
    if variable["kind"] == "category":
        return _level_codes(column, variable), ""
    if variable["kind"] == "number":
        values, unit = column.numbers(mark, fix)
        refuse_missing_code(column, values)
        return values, unit
    words = [*variable.get("words", BOOLEANS), "0", "1"]

    def read(cell: str) -> float:
        if column.missing.includes_among_numbers(cell):
            return np.nan
        if fold(cell) not in words:
            raise column.error(cell, f"is neither {words[1]} nor {words[0]}, unlike the other cells. {fix}")
        return words.index(fold(cell)) % 2

    return column.mapped(read), ""


def column_names(variable: Variable) -> list[str]:
    if variable["kind"] == "category":
        return [f"{variable['name']}={level}" for level in variable["levels"]]
    return [variable["name"]]


def design_matrix(variables: Sequence[Variable], values: Sequence[NDArray], rows: int) -> NDArray[np.float64]:
    """A category's values count its `levels` from 1, and are 0 for the baseline."""
    widths = [len(column_names(variable)) for variable in variables]
    X = np.zeros((rows, sum(widths)))
    start = 0
    for variable, value, width in zip(variables, values, widths, strict=True):
        if variable["kind"] == "category":
            marked = np.flatnonzero(value > 0)
            X[marked, start + value[marked].astype(int) - 1] = 1
        else:
            X[:, start] = value
        start += width
    return X


def find_levels(column: Column, exact: bool) -> Variable:
    """Give the levels in order, as written if `exact`. The first is the baseline until `choose_baseline`."""
    counts: Counter[str] = Counter()
    for cell, count in Counter(column.cells()).items():
        if not column.missing.includes(cell):
            if not exact and FAILED.fullmatch(fold(cell)) and "inf" not in fold(cell):
                raise column.error(cell, "is a failed formula. Correct or empty the cell.")
            counts[_spelling(cell, exact)] += count
    merged = {} if exact else _merge_rare_spellings(column, counts)
    first, *others = sorted(counts.keys() - merged.keys(), key=_numbers_first)
    category = {"name": column.name, "kind": "category", "baseline": first, "levels": others}
    return category | {"spellings": merged, "exact": exact}


def _level_codes(column: Column, category: Variable) -> NDArray[np.float64]:
    """Count the `levels` from 1, with 0 for the baseline and NaN for a missing value.

    A level that only dropped rows had is no mistake, but it has no coefficient, so it is missing too.
    """
    levels, exact = [category["baseline"], *category["levels"]], category["exact"]
    code_of = {level: code for code, level in enumerate(levels)} | dict.fromkeys(category.get("dropped", ()), np.nan)
    loosely: dict[object, list[str]] = {}
    for level in code_of:
        loosely.setdefault(_meaning(level, exact), []).append(level)

    def read(cell: str) -> float:
        spelling = _spelling(cell, exact)
        level = category["spellings"].get(spelling, spelling)
        like = [level] if level in code_of else loosely.get(_meaning(level, exact), [])
        if column.missing.includes(cell) or not (like or cell.strip()):
            return np.nan
        if len(like) == 1:
            return code_of[like[0]]
        known = first_few(map(quoted, levels))
        fix = "Correct the cell, delete the row, or fit again with rows of that level."
        raise column.error(cell, f"is a level that the model has not seen; it knows {known}. {fix}")

    return column.mapped(read)


def choose_baseline(column: Column, category: Variable, codes: NDArray) -> tuple[Variable, NDArray]:
    """Code the rows that are fitted anew, from their first commonest level. Nothing depends on their order."""
    known, name = [category["baseline"], *category["levels"]], quoted(column.name)
    present, places, counts = np.unique(codes.astype(int), return_inverse=True, return_counts=True)
    order = np.argsort(np.arange(len(counts)) != counts.argmax(), kind="stable")
    levels = [known[code] for code in present[order]]
    category = category | {"baseline": levels[0], "levels": levels[1:]}
    if dropped := sorted(set(known) - set(levels)):
        category["dropped"] = dropped
    text = f"Made {name} a category of {len(levels):,} levels, with {quoted(levels[0])} as the baseline."
    if _EMPTY_LEVEL in levels:
        text += " Its empty cells are a level."
    if word := next((level for level in levels if fold(level) in NOT_AVAILABLE), None):
        text += f" {quoted(word)} is a level too; to drop its rows, give --missing {quoted(word)}."
    if len(levels) == 1:
        column.note("one_level", f"Left out {name}: it is {quoted(levels[0])} in every row used.")
    else:
        column.note("category", text)
    return category, order.argsort()[places]


def _meaning(level: str, exact: bool) -> object:
    """Programs write the level 1 as 1.0 or 1,00. A longer number than a float can hold is a label."""
    number = parse_number(level, ".") or parse_number(level, ",")
    return number if number and abs(number[0]) < 2**53 else level if exact else _loose_form(level)


def _spelling(cell: str, exact: bool) -> str:
    return (cell.strip() if exact else " ".join(unicodedata.normalize("NFC", cell).split())) or _EMPTY_LEVEL


def _loose_form(spelling: str) -> str:
    return _IDLE_ENDING.sub("", fold(spelling))


def _merge_rare_spellings(column: Column, counts: Counter[str]) -> dict[str, str]:
    """Return the spellings that are slips, each with its level."""
    spellings: dict[str, list[str]] = {}
    for spelling in sorted(counts, key=lambda spelling: (-counts[spelling], spelling)):
        spellings.setdefault(_loose_form(spelling), []).append(spelling)
    # With nothing but AA, Aa and aa in a column, the letter case is all that it says.
    several = len(spellings.keys() - {_EMPTY_LEVEL, "na"}) > 1
    merged: dict[str, str] = {}
    alike = []
    for common, *others in spellings.values():
        slips = sum(counts[other] for other in others)
        if several and slips < counts[common] and slips <= max(1, _RARE_SHARE * (slips + counts[common])):
            merged |= dict.fromkeys(others, common)
        elif others:
            alike.append(" and ".join(map(quoted, [common, *others])))
    if counted := first_few(f"{quoted(rare)} as {quoted(level)}" for rare, level in merged.items()):
        column.note("merged_spellings", f"In {quoted(column.name)}, counted {counted}.")
    if alike:
        kept = f"kept {first_few(alike)} as different levels. If they are one, spell them alike"
        column.note("like_spellings", f"In {quoted(column.name)}, {kept}.")
    return merged


def _numbers_first(level: str) -> tuple[float, str, str]:
    parsed = parse_number(level, ".")
    return (parsed[0] if parsed else math.inf), _loose_form(level), level
