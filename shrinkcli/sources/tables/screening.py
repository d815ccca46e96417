"""Tells cells that are bookkeeping (identifiers, totals, codes) from those that are data."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import Origin, fold
from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.missing import suspected_code

_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|uuid)|id[ _.-].*|row[ _.]?(?:names?|id|no\.?|num|number)?|unnamed: \d+|#)"
    r"|.*[a-z](?:ID|Id)"
)
# These also name measurements (NO is a gas), so the values must count the rows as well.
_COUNTER_NAME = re.compile(
    r"(?:.*[ _.])?(?:no|nr|num|number)\.?|index|idx|obs|observation|case|record|sample|serial|subject|patient"
)
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|totale|totaal|average|mean|合计|合計|итого):?")
# Summary rows come in small groups at the end: total, mean, and so on.
_TAIL_ROWS = 5


@np.errstate(over="ignore")
def counts_rows(values: NDArray[np.float64]) -> bool:
    """Whether the values are consecutive whole numbers, in any order."""
    return bool(np.ptp(values) == len(values) - 1 and (np.diff(np.sort(values)) == 1).all() and values[0] % 1 == 0)


def named_as_identifier(column: Column) -> bool:
    return _IDENTIFIER_NAME.fullmatch(column.name) is not None


def is_identifier(column: Column) -> bool:
    """Name and values must agree: a measurement can count the rows (day), or be called ID (a diameter)."""
    if _COUNTER_NAME.fullmatch(fold(column.name)):
        return counts_rows(column.plain)
    if not named_as_identifier(column) or column.has_fractions():
        return False
    filled = [cell for cell in column.cells() if cell.strip()]
    return len(set(filled)) == len(filled)


def merit_as_row_names(column: Column) -> tuple[bool, bool, int]:
    """Rank the columns that could name the rows: different names first, then words before numbers and dates."""
    different = len(set(column.cells()))
    return 10 * different >= 9 * len(column.lines), column.classify()[0] == "text", different


def refuse_missing_code(column: Column, values: NDArray[np.float64]) -> None:
    if not column.missing.trusts_numbers and (code := suspected_code(values)) is not None:
        raise column.error(
            int((values == code).argmax()),
            f"fills {np.count_nonzero(values == code):,} of {len(values):,} cells, and looks like a code for a missing "
            f"value. If it is one, give --missing {code:.12g}; to keep it as a number, give --missing none.",
        )


def refuse_labelled_total(columns: Iterable[Column]) -> None:
    """A total among the data would pass for an outlier. A label that repeats is a level, not a total."""
    for column in columns:
        first = max(0, len(column.lines) - _TAIL_ROWS)
        if not column.pieces or not np.isnan(column.plain[first:]).any():
            continue
        tail = "\n".join(column.pieces[-2:]).split("\n")[-_TAIL_ROWS:]
        for row, label in enumerate(map(fold, tail), first):
            if _TOTAL.fullmatch(label) and sum(fold(cell) == label for cell in column.cells()) == 1:
                raise column.error(
                    row,
                    "marks a summary row. Delete it and any subtotals, or, if it is a level like the others, "
                    "name the column in --categorical.",
                )


@np.errstate(over="ignore", invalid="ignore")
def refuse_unlabelled_total(origin: Origin, line: int, numbers: Sequence[NDArray[np.float64]]) -> None:
    """Catch a last row that sums the others whatever its label. `numbers` has the target first."""

    def ends_in_sum(values: NDArray[np.float64]) -> bool:
        gap = abs(np.nansum(values[:-1]) - values[-1])
        return bool(gap < 1e-3 * abs(values[-1]) and np.count_nonzero(values) > 3)

    if ends_in_sum(numbers[0]) and 2 * sum(map(ends_in_sum, numbers)) > len(numbers):
        raise origin.error("this row is the total of the rows above. Delete it and any subtotals.", line)
