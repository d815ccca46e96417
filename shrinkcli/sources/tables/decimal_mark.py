"""Decides whether a file writes its decimals with a point or a comma, for tables and recordings alike."""

import re
from collections import Counter
from collections.abc import Sequence

from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.numbers import OTHER_MARK, Mark, is_number, proven_mark

# The ticked boxes of a question, as in "1,2".
_ANSWERS = re.compile(r"^ *(?:[1-9]|1\d)(?:,(?:[1-9]|1\d))+ *$", re.MULTILINE)


def decimal_mark(columns: Sequence[Column], point_is_usual: bool, if_ambiguous: Mark | None = None) -> Mark | None:
    """Return the mark that most columns prove, or None if no number has a mark.

    1.234 and 1,234 prove nothing. If `point_is_usual`, 1.234 is taken to have decimals, and 1,2 proves nothing either.
    A number that is left in doubt is refused, unless `if_ambiguous` settles it.
    """
    # One stray 1,5 must not turn such a file's 1.234 into a thousand.
    if point_is_usual and any(column.contains(".") for column in columns):
        return "."
    texts = (
        (_ANSWERS.sub("", piece) if point_is_usual and "," in piece else piece for piece in one.pieces)
        for one in columns
    )
    if votes := Counter(filter(None, map(proven_mark, texts))):
        return max(OTHER_MARK, key=votes.__getitem__)
    if if_ambiguous:
        return if_ambiguous
    for column in columns:
        for sign in filter(column.contains, OTHER_MARK):
            if cell := next((cell for cell in column.cells() if sign in cell.rstrip(".") and is_number(cell)), None):
                doubt, fix = "thousands", "Give the decimal mark with --decimal . or --decimal ,"
                if _ANSWERS.match(cell):
                    doubt, fix = "separate several answers", "Give --decimal , or name the column in --categorical."
                raise column.error(cell, f"is ambiguous: {sign!r} may mark decimals or {doubt}. {fix}")
    return None
