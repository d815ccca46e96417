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
# Surveys tell "refused" from "not asked" by the numbers just below the nines, or by other repeated digits.
_BESIDE_NINES = [10**digits - below for digits in range(2, 10) for below in (2, 3, 4)] + [77, 88, 777, 888, 7777, 8888]
_INTEGER_LIMITS = [2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1, 2**63]
_NEGATIVE = [7, 8, 9, 1000, 10000, *range(100, 1000, 100), *_NINES, *_BESIDE_NINES, *_INTEGER_LIMITS]
_CODES = np.unique([*_NINES, *_BESIDE_NINES, *_INTEGER_LIMITS, *(-float(code) for code in _NEGATIVE)])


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

    def includes_among_numbers(self, cell: str, marks: Iterable[Mark] = OTHER_MARK) -> bool:
        return fold(cell) in MISSING_NUMBER or self.includes(cell, marks)


NONE_DECLARED = MissingValues()


@np.errstate(over="ignore")
def suspected_codes(values: NDArray[np.float64]) -> list[float]:
    """Return customary codes for a missing value, if they are repeated and are unlike the column's other values.

    They are unlike them if they lie far outside their range, are well below 0 where those are never negative, or are
    much more frequent than any of them but 0. The limit of an integer type need not be repeated.
    """
    found, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = _CODES.take(_CODES.searchsorted(found), mode="clip") == found  # np.isin would sort again
    for code, count in zip(found[is_code], counts[is_code], strict=True):
        beyond = found >= code if code > 0 else found <= code
        others = found[~beyond & ~(is_code & (found * code < 0))]
        if len(others) >= 2 and is_code[beyond].all() and (counts[beyond].sum() > 1 or abs(code) >= 2**31 - 1):
            far = max(np.ptp(others) / 2, 2 * np.diff(others).max())
            far_below = 2 * np.median(np.diff(others)) if others[0] >= 0 else far
            if min(others[0], 0) - code > far_below or code - others[-1] > far:
                return found[beyond].tolist()
        piles_up = -9 < code < 100 or code == -100  # as percentages, ages and returns do
        if not piles_up and (~is_code).sum() >= 10 and count >= 5 * counts[~is_code & (found != 0)].max():
            return [float(code)]
    return []
