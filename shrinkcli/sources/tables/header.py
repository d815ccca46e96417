"""Finds the header among the first rows of a file, for tables and recordings alike."""

import re
from collections.abc import Collection, Sequence
from statistics import mode

from shrinkcli.common.errors import suggest
from shrinkcli.sources.tables.cells import Origin, Row, fold, quoted, width
from shrinkcli.sources.tables.missing import FAILED, MISSING_NUMBER
from shrinkcli.sources.tables.numbers import is_number

# The first cells of a row tell a header from a title or from data as well as thousands would.
_TELLING_CELLS = 50


def find_header(head: list[Row], wanted: Collection[str]) -> int:
    """Return the index of the header, or −1 if the data begin in the first row.

    The header is the row that holds most of the wanted names. A title or a cell can hold one too, so the row with more
    words wins a tie. If no row holds any, it is the wordiest row above the data that is as long as they are.
    """
    folded = set(map(fold, wanted))
    matches = [count_names(cells, folded) for _, cells in head]
    if any(matches):
        return max(range(len(head)), key=lambda index: (matches[index], _word_count(head[index][1])))
    start = first_data_row(head)
    above = [index for index in range(start) if start < len(head) and len(head[index][1]) == len(head[start][1])]
    return max(reversed(above), key=lambda index: _word_count(head[index][1]), default=start - 1)


def count_names(cells: Sequence[str], folded_names: Collection[str]) -> int:
    """Count the names, already folded, that occur among the cells."""
    if len(folded_names) <= 1:  # one search of the whole row is much quicker than folding each cell
        whole_row = fold(" ".join(cells))
        if not any(name in whole_row for name in folded_names):
            return 0
    return len({name for name in map(fold, cells) if name and name in folded_names})


def is_word(cell: str) -> bool:
    folded = fold(cell)
    return not (folded in MISSING_NUMBER or FAILED.fullmatch(folded) or is_number(cell))


def positions_of(
    origin: Origin, name: str, names: Sequence[str], option: str = "", line: int | None = None
) -> list[int]:
    """Return the positions of the columns with this name, in any letter case. An exact spelling wins."""
    found = [position for position, known in enumerate(names) if known and known == name.strip()]
    found = found or [position for position, known in enumerate(names) if known and fold(known) == fold(name)]
    prefix = f"{option}: " if option else ""
    if not found:
        raise origin.error(prefix + _unknown_name(origin, name, names), line)
    if len({names[position] for position in found}) > 1:
        spellings = " or ".join(quoted(names[position]) for position in found)
        raise origin.error(f"{prefix}{quoted(name)} could be {spellings}. Match the letter case.")
    return found


def position_of(origin: Origin, name: str, names: Sequence[str], option: str = "") -> int:
    """Return the position of the only column with this name."""
    first, *others = positions_of(origin, name, names, option)
    if others:
        raise origin.error(
            f"columns {first + 1} and {others[0] + 1} are both named {quoted(names[first])}. Rename one."
        )
    return first


def _unknown_name(origin: Origin, name: str, names: Sequence[str]) -> str:
    message = f"there is no column {quoted(name)}; {suggest(name, [quoted(known)[1:-1] for known in names if known])}"
    if origin.delimiter and any(fold(name) in re.split("[;,| ]", fold(one)) and one.count(" ") != 1 for one in names):
        message += f" (the columns were split at {origin.delimiter!r} only; do not mix that with spaces or the like)"
    return message


def _word_count(cells: list[str]) -> int:
    return sum(map(is_word, cells[:_TELLING_CELLS]))


def first_data_row(head: list[Row]) -> int:
    """Find the first row with the usual pattern of numbers. A damaged number is data, lest a signal be shifted."""
    patterns = [tuple(map(is_number, cells[: min(width(cells), _TELLING_CELLS)])) for _, cells in head]
    if not any(map(any, patterns)):
        return 1
    usual = mode(pattern for pattern in reversed(patterns) if any(pattern))
    start = next(index for index, pattern in enumerate(patterns) if pattern == usual or pattern[:1] == (True,))
    while start and any(map(_is_damaged_number, head[start - 1][1][:1])):
        start -= 1
    return start


def _is_damaged_number(cell: str) -> bool:
    """Recognise NaN, #DIV/0! or "about 0.5", but not a comment, nor a rule such as "--" under the header."""
    text = fold(cell)
    if text.startswith("# ") or not text.strip("-"):
        return False
    return text in MISSING_NUMBER or bool(FAILED.fullmatch(text) or re.fullmatch(r"\S* ?-?\d+[.,]\d+\S*", text))
