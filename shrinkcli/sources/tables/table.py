"""A user's CSV, TSV or xlsx table as a regression problem."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables import screening
from shrinkcli.sources.tables.categories import Category, read_category
from shrinkcli.sources.tables.cells import Origin, quoted
from shrinkcli.sources.tables.column import Column, Kind, fold
from shrinkcli.sources.tables.layout import check_size, read_columns, unknown_name
from shrinkcli.sources.tables.numbers import OTHER_MARK, Mark, is_number, proven_mark

MIN_ROWS = 3
_CELL_FIX = "Correct or empty the cell, or delete its row if that is not data"

Values = NDArray[np.float64] | Category


@dataclass(frozen=True)
class Table:
    """The design matrix and response, and what ties them back to the file."""

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    target: str
    columns: list[str]  # of X; a category's level is "name=level"
    variables: list[str]  # the file's columns that X is made from
    variable_of: NDArray[np.int64]  # for each column of X, its index in `variables`
    lines: NDArray[np.int64]  # for each row, its line in the file or row in the sheet, from 1
    row_numbers: NDArray[np.int64]  # for each row, its place among the file's data rows, from 1
    notes: list[str]  # all that was left out, dropped or interpreted


def read_table(
    path: Path,
    target: str,
    *,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    sheet: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
) -> Table:
    """Read the table that has the column `target`, or raise `InputError`. docs/files.md gives the rules."""
    notes: list[str] = []
    columns = read_columns(path, target, sheet, decimal, encoding, notes)
    response, excluded, forced = _resolve_names(columns, target, exclude, categorical)
    screening.refuse_labelled_total(column for column in columns if column not in forced)
    predictors: dict[Column, Kind | Category] = {}
    columns = [column for column in columns if column.name or any(map(str.strip, column.pieces))]
    for column in columns:
        if column in excluded:
            notes.append(f"Left out {quoted(column.name)}, as asked.")
        elif column is not response and (role := _role(column, column is columns[0], column in forced, notes)):
            predictors[column] = role
    roles = {response: _target_kind(response), **predictors}
    mark = decimal or _decimal_mark(response.origin, [column for column, role in roles.items() if role == "number"])
    values = {
        column: role if isinstance(role, Category) else _numbers(column, role, mark, column is response, notes)
        for column, role in roles.items()
    }
    numbers = [value for value in values.values() if not isinstance(value, Category)]
    screening.refuse_unlabelled_total(response.origin, response.lines[-1], numbers)
    kept = _complete_rows(values, response, notes)
    del values[response]
    return _assemble(response, numbers[0], values, kept, notes)


def _resolve_names(
    columns: list[Column], target: str, exclude: Sequence[str], categorical: Sequence[str]
) -> tuple[Column, set[Column], set[Column]]:
    """The target's column, those to exclude and those to make categories. An exact spelling wins."""
    origin = columns[0].origin
    by_fold: dict[str, list[Column]] = {}
    for column in columns:
        by_fold.setdefault(fold(column.name), []).append(column)

    def find(name: str, option: str) -> list[Column]:
        if not fold(name) or fold(name) not in by_fold:
            raise origin.error(f"{option}: {unknown_name(name, [column.name for column in columns])}")
        alike = by_fold[fold(name)]
        found = [column for column in alike if column.name == name.strip()] or alike
        if found[0].name != found[-1].name:
            spellings = " or ".join(quoted(column.name) for column in found)
            raise origin.error(f"{option}: {quoted(name)} could be {spellings}. Match the letter case.")
        return found

    response = find(target, "--target")[0]
    excluded = {column for name in exclude for column in find(name, "--exclude")}
    forced = {column for name in categorical for column in find(name, "--categorical")}
    if response in excluded | forced:
        raise origin.error(f"{quoted(response.name)} is the target. Take it out of --exclude and --categorical.")
    first_named: dict[str, Column] = {}
    for column in columns:
        first = first_named.setdefault(column.name, column)
        if first is not column and column.name and column not in excluded:
            raise origin.error(
                f"columns {first.position + 1} and {column.position + 1} are both named "
                f"{quoted(column.name)}. Rename one, or leave both out with --exclude."
            )
    return response, excluded, forced


def _target_kind(response: Column) -> Kind:
    kind, empty = response.classify()
    if empty == len(response.lines):
        raise response.origin.error(f"the target {quoted(response.name)} has no values. Choose another --target.")
    if kind not in ("number", "boolean"):
        row = next(row for row, cell in enumerate(response.cells()) if cell.strip() and not is_number(cell))
        raise response.error(row, "is not a number, and the target must hold numbers. Choose another --target.")
    return kind


def _role(column: Column, leftmost: bool, forced: bool, notes: list[str]) -> Kind | Category | None:
    """How a predictor is to be read; None, with a note that says why, if it is left out."""
    rows = len(column.lines)
    kind, empty = column.classify()
    reason = None
    if 5 * empty > rows:
        reason = f"{empty:,} of its {rows:,} cells are empty, which is more than a fifth"
    elif leftmost and not column.name and not column.has_fractions():
        reason = "it has no name, and is taken for the row index"
    elif forced:
        return read_category(column)
    elif screening.is_identifier(column):
        reason = "it is an identifier. If it is a measurement, give it another name"
    elif kind == "date":
        reason = "it holds dates or times. To use it, turn it into numbers or name it in --categorical"
    elif not column.name:
        raise column.error(
            next(row for row, cell in enumerate(column.cells()) if cell.strip()),
            "is in a column with no name. Name the column in the header, or delete it.",
        )
    elif kind != "text":
        return kind
    elif 2 * len((category := read_category(column)).levels) > max(rows - empty, 4):
        reason = (
            f"it has {len(category.levels):,} different texts in {rows:,} rows, like an identifier. "
            "To use it, name it in --categorical"
        )
    else:
        return category
    notes.append(f"Left out {quoted(column.name) if column.name else f'column {column.position + 1}'}: {reason}.")
    return None


def _decimal_mark(origin: Origin, columns: list[Column]) -> Mark:
    """The mark that most columns show. With none shown, 1.234 is safe only where points are the custom."""
    points_by_custom = origin.delimiter in (",", " ", None)
    if points_by_custom and not any(column.contains(",") for column in columns):
        return "."
    votes = Counter(mark for column in columns if (mark := proven_mark(column.pieces)))
    if votes:
        # One stray 1,5 must not turn such a file's 1.234 into a thousand.
        if points_by_custom and any(column.contains(".") for column in columns):
            return "."
        return max(OTHER_MARK, key=votes.__getitem__)
    for column in columns:
        for sign in filter(column.contains, "," if points_by_custom else ",."):
            for row, cell in enumerate(column.cells()):
                if sign in cell.rstrip(".") and is_number(cell):
                    raise column.error(
                        row,
                        f"is ambiguous: {sign!r} may mark decimals or thousands. "
                        "Give the decimal mark with --decimal . or --decimal ,",
                    )
    return "."


def _numbers(column: Column, kind: Kind, mark: Mark, is_target: bool, notes: list[str]) -> NDArray[np.float64]:
    name = quoted(column.name)
    fix = f"{_CELL_FIX}." if is_target else f"{_CELL_FIX}; or name the column in --categorical or --exclude."
    if kind == "boolean":
        notes.append(f"Read {name} as 1 for true and 0 for false.")
        return column.booleans(fix)
    values, unit = column.numbers(mark, fix)
    if column.contains(OTHER_MARK[mark]) and any(OTHER_MARK[mark] in cell[:-1] for cell in column.cells()):
        notes.append(f"Read {OTHER_MARK[mark]!r} in {name} as a thousands separator.")
    if unit:
        notes.append(f"Read {name} as fractions: 5% is 0.05." if unit == "%" else f"Read {name} in {quoted(unit)}.")
    if not is_target and (screening.named_as_identifier(column) or screening.counts_rows(values)):
        notes.append(f"Kept {name} as a number. If it only labels the rows, leave it out with --exclude.")
    if np.nanmin(values) == np.nanmax(values):
        notes.append(f"{name} has the same value in every row.")
    return values


def _complete_rows(values: dict[Column, Values], response: Column, notes: list[str]) -> NDArray[np.bool_]:
    kept = np.ones(len(response.lines), dtype=bool)
    gaps: Counter[str] = Counter()
    for column, value in values.items():
        missing = value.codes < 0 if isinstance(value, Category) else np.isnan(value)
        if missing.any():
            gaps[column.name] = int(missing.sum())
            kept &= ~missing
    worst = ", ".join(f"{count:,} in {quoted(name)}" for name, count in gaps.most_common(5))
    worst += ", ..." * (len(gaps) > 5)
    if kept.sum() < MIN_ROWS:
        fix = f"Fill in the missing values ({worst}) or use --exclude." if gaps else "Add more."
        raise response.origin.error(f"complete rows: {kept.sum()}, but at least {MIN_ROWS} are needed. {fix}")
    if gaps:
        first = response.origin.place(response.lines[int(kept.argmin())])
        notes.append(
            f"Dropped {(~kept).sum():,} of {len(kept):,} rows for missing values ({worst}); the first is {first}."
        )
    return kept


def _assemble(
    response: Column,
    y: NDArray[np.float64],
    predictors: dict[Column, Values],
    kept: NDArray[np.bool_],
    notes: list[str],
) -> Table:
    variables: list[str] = []
    # For each design column: its name, its variable, its values, and the level that it indicates, if any.
    design: list[tuple[str, int, NDArray, int | None]] = []
    for column, value in predictors.items():
        if isinstance(value, Category):
            codes = _indicated_levels(column.name, value, kept, notes)
            design += [(f"{column.name}={value.levels[code]}", len(variables), value.codes, code) for code in codes]
            variables += [column.name] * bool(codes)
        else:
            design.append((column.name, len(variables), value, None))
            variables.append(column.name)
    if not design:
        advice = " ".join(notes[:5]) or "Add columns beside it."
        raise response.origin.error(f"no column is left to explain {quoted(response.name)}. {advice}")
    variable_of = np.array([variable for _, variable, _, _ in design])
    levels = np.bincount(variable_of)
    fix = f"{quoted(variables[levels.argmax()])} makes {levels.max():,} of the columns: try --exclude."
    check_size(response.origin, int(kept.sum()), len(design), fix)
    X = np.empty((kept.sum(), len(design)))
    for index, (_, _, source, code) in enumerate(design):
        X[:, index] = source[kept] if code is None else source[kept] == code
    return Table(
        X=X,
        y=y[kept],
        target=response.name,
        columns=[name for name, _, _, _ in design],
        variables=variables,
        variable_of=variable_of,
        lines=np.array(response.lines)[kept],
        row_numbers=np.flatnonzero(kept) + 1,
        notes=notes,
    )


def _indicated_levels(name: str, category: Category, kept: NDArray[np.bool_], notes: list[str]) -> list[int]:
    baseline, others = category.baseline_and_others(kept)
    level = quoted(category.levels[baseline])
    if others:
        notes.append(f"Made {quoted(name)} a category of {len(others) + 1:,} levels, with {level} as the baseline.")
    else:
        notes.append(f"Left out {quoted(name)}: it is {level} in every row used.")
    if category.respelt:
        merged = ", ".join(f"{quoted(other)} as {quoted(label)}" for other, label in category.respelt[:5])
        notes.append(f"In {quoted(name)}, counted {merged}{', ...' * (len(category.respelt) > 5)}.")
    return others
