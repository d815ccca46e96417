"""A text column as a category: its levels, and one indicator column for each but the baseline."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.column import FAILED, MISSING, Column, fold
from shrinkcli.sources.tables.numbers import parse_number

# "Paris." is Paris, and 2.0 is 2.
_IDLE_ENDING = re.compile(r"(?<=\w)\.$|(?<=\d)[.,]0$")


@dataclass(frozen=True)
class Category:
    """`codes` indexes the sorted `levels`, and is −1 where the cell is missing."""

    codes: NDArray[np.int32]
    levels: list[str]
    respelt: list[tuple[str, str]]

    def baseline_and_others(self, kept: NDArray[np.bool_]) -> tuple[int, list[int]]:
        """The commonest level in the rows kept, the first of them on a tie, and the others that occur."""
        counts = np.bincount(self.codes[kept])
        baseline = int(counts.argmax())
        return baseline, [code for code in np.flatnonzero(counts).tolist() if code != baseline]


def read_category(column: Column) -> Category:
    """Nothing depends on the order of rows: a level is named by its commonest spelling, then by sorting."""
    counts = Counter(column.cells())
    cells_of: dict[str, list[str]] = {}
    for cell in counts:
        folded = fold(cell)
        if FAILED.fullmatch(folded) and "inf" not in folded:
            raise column.error(list(column.cells()).index(cell), "is a failed formula. Correct or empty the cell.")
        if folded not in MISSING:
            cells_of.setdefault(_IDLE_ENDING.sub("", folded), []).append(cell)
    levels: list[str] = []
    respelt: list[tuple[str, str]] = []
    code_of: dict[str, int] = {}
    for code, key in enumerate(sorted(cells_of, key=_numbers_first)):
        spellings: Counter[str] = Counter()
        for cell in cells_of[key]:
            code_of[cell] = code
            spellings[" ".join(unicodedata.normalize("NFC", cell).split())] += counts[cell]
        label, *others = sorted(sorted(spellings), key=spellings.__getitem__, reverse=True)
        levels.append(label)
        respelt.extend((other, label) for other in others)
    codes = np.fromiter((code_of.get(cell, -1) for cell in column.cells()), np.int32, len(column.lines))
    return Category(codes, levels, respelt)


def _numbers_first(level: str) -> tuple[float, str]:
    parsed = parse_number(level, ".")
    return (parsed[0] if parsed else math.inf), level
