"""Finds the header among the first rows of a file, for tables and recordings alike."""

from collections.abc import Collection, Iterable, Sequence

from shrinkcli.common.errors import suggest
from shrinkcli.sources.tables.cells import Origin, Row, fold, quoted
from shrinkcli.sources.tables.missing import FAILED, MISSING_NUMBER
from shrinkcli.sources.tables.numbers import is_number

# The first cells of a row tell a header from a title or from data as well as thousands would.
TELLING_CELLS = 50


def find_header(head: Sequence[Row], wanted: Collection[str]) -> Row:
    """Return the row that holds most of the wanted names. A title or a cell can hold one too, so words break a tie."""
    matches = [count_names(cells, wanted) for _, cells in head]
    tied = [row for row, count in zip(head, matches, strict=True) if count == max(matches)]
    return max(tied, key=lambda row: sum(map(is_word, row[1][:TELLING_CELLS])))


def count_names(cells: Iterable[str], names: Collection[str]) -> int:
    """Count the names that occur among the cells, in any spelling."""
    row = fold("\0".join(cells))  # much quicker than folding each cell
    folded = {fold(name) for name in names} - {""}
    return len(folded & set(map(str.strip, row.split("\0"))))


def is_word(cell: str) -> bool:
    folded = fold(cell)
    return not (folded in MISSING_NUMBER or FAILED.fullmatch(folded) or is_number(cell))


def positions_of(origin: Origin, name: str, names: Sequence[str], option: str = "") -> list[int]:
    """Return the positions of the columns with this name, in any letter case. An exact spelling wins."""
    found = [position for position, known in enumerate(names) if known and known == name.strip()]
    found = found or [position for position, known in enumerate(names) if known and fold(known) == fold(name)]
    prefix = f"{option}: " if option else ""
    if not found:
        raise origin.error(prefix + unknown_name(name, names))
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


def unknown_name(name: str, names: Sequence[str]) -> str:
    return f"there is no column {quoted(name)}; {suggest(name, [quoted(known)[1:-1] for known in names if known])}"
