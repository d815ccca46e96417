"""Decides whether a file writes its decimals with a point or a comma, for tables and recordings alike."""

from collections import Counter
from collections.abc import Sequence

from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.numbers import OTHER_MARK, Mark, is_number, proven_mark


def decimal_mark(columns: Sequence[Column], point_is_usual: bool, if_ambiguous: Mark | None = None) -> Mark | None:
    """Return the mark that most columns prove, or None if no number has a mark.

    1.234 and 1,234 prove nothing. If `point_is_usual`, 1.234 is taken to have decimals. Otherwise such a number
    is refused, unless `if_ambiguous` settles it.
    """
    # One stray 1,5 must not turn such a file's 1.234 into a thousand.
    if point_is_usual and any(column.contains(".") for column in columns):
        return "."
    if votes := Counter(mark for column in columns if (mark := proven_mark(column.pieces))):
        return max(OTHER_MARK, key=votes.__getitem__)
    if if_ambiguous:
        return if_ambiguous
    for column in columns:
        for sign in filter(column.contains, OTHER_MARK):
            for row, cell in enumerate(column.cells()):
                if sign in cell.rstrip(".") and is_number(cell):
                    raise column.error(
                        row,
                        f"is ambiguous: {sign!r} may mark decimals or thousands. "
                        "Give the decimal mark with --decimal . or --decimal ,",
                    )
    return None
