"""Tells cells that are bookkeeping (identifiers, totals, codes) from those that are data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import cell_text, fold
from shrinkcli.sources.tables.column import Column, Kind
from shrinkcli.sources.tables.missing import suspected_codes

_NUMBERED = r"(?:[ _.-]?(?:id|no|nr|number|code))"
SUBJECT_NAME = re.compile(rf"(?:subj(?:ect)?|patient|participant|person|respondent){_NUMBERED}?|id", re.I)
# Things that are numbered, and never measured. A bare `school` is often years of schooling.
_LABEL_NAME = re.compile(
    r".*[a-z](?:ID|Id)|(?i:(?:.*[ _.-])?(?:id|uuid)|id[ _.-].*|row[ _.]?(?:names?|id|no\.?|num|number)?|unnamed: \d+|#"
    rf"|(?:firm|company|store|site|country|state|region|county|district|city|town|village){_NUMBERED}?"
    rf"|(?:school|household|family){_NUMBERED}|{SUBJECT_NAME.pattern})"
)
# These also name measurements (NO is a gas), so the values must count the rows as well.
_COUNTER_NAME = re.compile(r"(?:.*[ _.])?(?:no|nr|num|number)\.?|index|idx|obs|observation|case|record|sample|serial")
_SUMMARY = r"(?:grand |sub-?)?totals?|sum|summe|gesamt(?:ergebnis)?|ergebnis|totale|totaal|average|mean|合计|合計|итого"
_TOTAL = re.compile(rf"(?:{_SUMMARY})(?:,? (?:for |of )?(?P<after>.+))?:?|(?P<before>.+?)(?: -|,)? (?:{_SUMMARY}):?")
# Summary rows come in small groups at the end: total, mean, and so on.
_TAIL_ROWS = 5
_TRIED_GROUPS = 9
_RENAME = "If it is a measurement, give it another name"


def reason_to_leave_out(column: Column, kind: Kind, empty: int, leftmost: bool, forced: bool) -> tuple[str, str] | None:
    """Return the kind of note and the reason. `kind` and `empty` are what `classify` gives."""
    rows, is_sparse = len(column.lines), 5 * empty > len(column.lines)
    if is_sparse and _heads_groups(column):
        return "group_heads", "it seems to be only on each group's first row. If so, fill it down"
    counts = Counter(column.cells() if kind == "text" else ())
    if kind == "text" and column.name and empty < rows:  # NA and the empty cell are levels
        empty = sum(count for cell, count in counts.items() if column.missing.includes(cell))
    if 5 * empty > rows:
        return "sparse", f"{empty:,} of its {rows:,} cells are empty or missing, which is more than a fifth"
    if forced:
        return None
    if leftmost and not column.name and not column.has_fractions():
        return "row_labels", "it has no name, and is taken for the row index"
    if _COUNTER_NAME.fullmatch(fold(column.name)) and _counts_rows(column.plain):
        return "row_labels", f"it counts the rows, like an identifier. {_RENAME}"
    if kind == "date":
        return "row_labels", "it holds dates or times. To use it, turn it into numbers or name it in --categorical"
    texts, filled = len(set(map(fold, counts)) - {""}), sum(counts[cell] for cell in counts if cell.strip())
    if column.name and 2 * texts > max(filled, 4):
        reason = f"it has {texts:,} different values in {filled:,} filled cells, like an identifier"
        fix = "To use it, name it in --categorical" if np.isnan(column.plain).any() else _RENAME
        return "sparse" if is_sparse else "row_labels", f"{reason}. {fix}"
    return None


@np.errstate(over="ignore")
def _counts_rows(values: NDArray[np.float64]) -> bool:
    """Whether the values are consecutive whole numbers, in any order."""
    return bool(np.ptp(values) == len(values) - 1 and (np.diff(np.sort(values)) == 1).all() and values[0] % 1 == 0)


def numbers_are_labels(column: Column) -> bool:
    """Whole numbers under a name such as `firm` or `store_id`, which are then read as words would be.

    Many subjects stay numbers: a selection takes them as its groups, and a column for each would dwarf the table.
    """
    if not _LABEL_NAME.fullmatch(column.name) or column.has_fractions():
        return False
    count = len(np.unique(column.plain[~np.isnan(column.plain)]))
    return count > 2 and not (SUBJECT_NAME.fullmatch(column.name) and 100 < count <= len(column.lines) / 2)


def may_be_labels(column: Column, values: NDArray[np.float64]) -> bool:
    """Whole numbers that count the rows, or cut them into blocks, may number things. But so does a day or a year."""
    runs = 1 + np.count_nonzero(values[1:] != values[:-1])
    are_blocks = 10 <= runs <= len(values) / 2 and runs == len(np.unique(values)) and not column.has_fractions()
    return are_blocks or _counts_rows(values)


def _heads_groups(column: Column) -> bool:
    """Whether a label stands only on the first row of each group, as in a pivot table."""
    cells = [cell.strip() for cell in column.cells()]
    labels = list(filter(None, cells))
    groups_of_one = sum(map(all, pairwise(cells)))
    changes = all(one != other for one, other in pairwise(labels))
    return bool(cells[0]) and len(labels) >= max(2, 4 * groups_of_one) and changes


def merit_as_row_names(column: Column) -> tuple[bool, bool, int]:
    """Rank the columns that could name the rows: different names first, then words before numbers and dates."""
    different = len(set(column.cells()))
    return 10 * different >= 9 * len(column.lines), column.classify()[0] == "text", different


def refuse_missing_code(column: Column, values: NDArray[np.float64]) -> None:
    if not column.missing.trusts_numbers and (codes := suspected_codes(values)):
        coded, options = np.isin(values, codes), " ".join(f"--missing {cell_text(code, '.')}" for code in codes)
        raise column.error(
            int(coded.argmax()),
            f"looks like a code for a missing value, in {coded.sum():,} of {len(values):,} cells. "
            f"If it is one, give {options}; to keep it as a number, give --missing none.",
        )


def refuse_totals(columns: Iterable[Column], numbers: Sequence[NDArray[np.float64]], target: Column) -> None:
    """A total among the data would pass for an outlier. `numbers` are the columns of numbers, the target first."""
    for column in columns:
        if (row := _summary_row(column, numbers)) is not None:
            fix = "Delete all totals and subtotals; if it is a level like the others, name the column in --categorical."
            raise column.error(row, f"marks a summary row. {fix}")
    if _ends_in_sum(numbers, fewest_terms=3):
        raise target.origin.error(
            "this row is the total of those above. Delete it and any subtotals.", target.lines[-1]
        )


def _summary_row(column: Column, numbers: Sequence[NDArray[np.float64]]) -> int | None:
    """Find "North Total" beside "North", a lone "Total" at either end, or "Total" or no label beside each group's sum.

    The word alone proves nothing: "Average" may be a grade, and "Total Recall" a film.
    """
    texts = column.texts()
    labels = {cell: match for cell in texts if (match := _TOTAL.fullmatch(fold(cell)))}
    if not labels and ("" not in texts or len(texts) == 1):
        return None
    cells, levels = list(column.cells()), set(map(fold, texts))
    for cell, match in labels.items():
        group = match["before"] or match["after"]
        if group in levels or (not group and texts[cell] == 1 and cell in cells[:1] + cells[-_TAIL_ROWS:]):
            return cells.index(cell)
    ends = [row for row, cell in enumerate(cells) if cell in (labels or {""})][:_TRIED_GROUPS]
    groups = (slice(start + 1, end + 1) for start, end in pairwise([-1, *ends]))
    sums = [rows.stop - 1 for rows in groups if _ends_in_sum([values[rows] for values in numbers], fewest_terms=2)]
    return sums[0] if len(sums) > max(1, len(ends) / 2) else None


@np.errstate(over="ignore", invalid="ignore")
def _ends_in_sum(numbers: Sequence[NDArray[np.float64]], fewest_terms: int) -> bool:
    """Whether the target does, and most other columns."""

    def ends_in_sum(values: NDArray[np.float64]) -> bool:
        gap = abs(np.nansum(values[:-1]) - values[-1])
        return bool(gap < 1e-3 * abs(values[-1]) and np.count_nonzero(values) > fewest_terms)

    return ends_in_sum(numbers[0]) and 2 * sum(map(ends_in_sum, numbers)) > len(numbers)
