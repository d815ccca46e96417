"""What stands for a missing value: the usual words, the values that the user names, and codes such as −999."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import fold
from shrinkcli.sources.tables.numbers import OTHER_MARK, Mark, parse_number

NOT_AVAILABLE = frozenset({"na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "-nan", "nat", "null", "missing", "?"})
# These are missing among numbers. In a category they can be real answers: the region NA, or a garage of type None.
MISSING_NUMBER = NOT_AVAILABLE | {"", "none", ".", "..", "-", "--", "–", "—"}
# What a failed calculation leaves: #DIV/0!, #NAME?, #####, LibreOffice's Err:502, inf.
FAILED = re.compile(r"#[\w/¡¿]+[!?]|#{3,}|err:\d+|[-+]?(?:inf|infinity|∞)")

_NINES = [float("9" * digits + fraction) for digits in range(2, 10) for fraction in ("", ".9", ".99")]
_NEGATED = [9, 77, 88, 777, 888, 998, 7777, 8888, 9998, 32767, 32768, 1000, 10000, *range(100, 1000, 100)]
_CODES = np.sort([*_NINES, *np.negative(_NINES + _NEGATED)])


class MissingValues:
    """The values of the `missing` setting. The word `none` is not a value: it says that no number is a code."""

    def __init__(self, given: Iterable[object] = ()) -> None:
        self.given = [str(value).strip() for value in given]
        self.trusts_numbers = "none" in self.given
        self.texts = frozenset(self.given) - {"none"}
        parsed = (parse_number(text, ".") or parse_number(text, ",") for text in self.texts)
        self.numbers = [number[0] for number in parsed if number]

    def includes(self, cell: str, marks: Iterable[Mark] = OTHER_MARK) -> bool:
        """Match text as written, and a number by its value, so that −999 also stands for −999.0."""
        if not self.texts:
            return False
        parsed = (parse_number(cell, mark) for mark in marks)
        return cell.strip() in self.texts or any(number and number[0] in self.numbers for number in parsed)

    def includes_among_numbers(self, cell: str) -> bool:
        return fold(cell) in MISSING_NUMBER or self.includes(cell)


def suspected_code(values: NDArray[np.float64]) -> float | None:
    """Return a customary code for a missing value, if it is repeated and is unlike the column's other values.

    It is unlike them if it lies far outside their range, is well below 0 where they are never negative, or is much more
    frequent than any of them but 0.
    """
    ordered = np.sort(values)
    counts = ordered.searchsorted(_CODES, "right") - ordered.searchsorted(_CODES, "left")
    if counts.max() < 2:
        return None
    others, other_counts = np.unique(ordered[~np.isin(ordered, _CODES) & ~np.isnan(ordered)], return_counts=True)
    if len(others) < 2:
        return None
    with np.errstate(over="ignore"):
        gaps = np.diff(others)
        far_above = max((others[-1] - others[0]) / 2, 2 * gaps.max())
        far_below = 2 * np.median(gaps) if others[0] >= 0 else far_above
    for code, count in zip(_CODES[counts > 1], counts[counts > 1], strict=True):
        outside = min(others[0], 0) - code > far_below or code - others[-1] > far_above
        # Percentages and ages pile up at 99, and returns at −100.
        frequent = code not in (99, 99.9, 99.99, -100) and len(others) >= 10
        if outside or (frequent and count >= 5 * other_counts[others != 0].max()):
            return float(code)
    return None
