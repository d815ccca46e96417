"""A user's table, from a file or a DataFrame, as a regression problem."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables import screening
from shrinkcli.sources.tables.categories import EMPTY_LEVEL, Category, read_category
from shrinkcli.sources.tables.cells import Note, first_few, fold, quoted
from shrinkcli.sources.tables.coding import Variable, column_names, design_matrix
from shrinkcli.sources.tables.column import BOOLEANS, CELL_FIX, Column
from shrinkcli.sources.tables.decimal_mark import decimal_mark
from shrinkcli.sources.tables.header import positions_of
from shrinkcli.sources.tables.layout import Source, check_size, read_columns, row_names
from shrinkcli.sources.tables.missing import NOT_AVAILABLE, MissingValues
from shrinkcli.sources.tables.numbers import OTHER_MARK, Mark, is_number

_LEAST_ROWS = 3

# How a column is read: as "number", as 0 and 1 for two words, or as a category.
_Role = str | tuple[str, ...] | Category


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
    groups: NDArray[np.str_] | None = None  # for each row, its label in the `groups` column
    row_names: list[str] | None = None  # from an index, identifier or name column that was left out
    coding: dict[str, Any] = field(default_factory=dict)  # JSON data, with which read_new_rows reads other rows alike
    missing: dict[str, int] = field(default_factory=dict)  # the cells with no value, by column
    findings: list[Note] = field(default_factory=list)  # the notes as data


@dataclass(frozen=True)
class _Numbers:
    """A column of numbers, or of true and false, with NaN where a value is missing."""

    values: NDArray[np.float64]
    variable: Variable


def read_table(
    source: Source,
    target: str,
    *,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Sequence[str | float] = (),
    groups: str | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
) -> Table:
    """Read the table that has the column `target`, or raise `InputError`. docs/files.md gives the rules."""
    columns = read_columns(source, [target], MissingValues(missing), sheet, decimal, encoding)
    origin = columns[0].origin
    response, grouping, excluded, forced = _resolve_names(columns, target, groups, exclude, categorical)
    columns = [column for column in columns if column.name or any(map(str.strip, column.cells()))]

    roles = {response: _target_role(response)}
    for column in columns:
        if column is grouping:
            column.note("groups", f"Took {quoted(column.name)} as the rows' groups, and not as a variable.")
        elif column in excluded:
            column.note("excluded", f"Left out {quoted(column.name)}, as asked.")
        elif column is not response:
            role = _role(column, column is columns[0], column in forced)
            if isinstance(role, Note):
                origin.notes.append(role)
            else:
                roles[column] = role
    mark = decimal or decimal_mark([column for column in roles if roles[column] == "number"], origin.point_is_usual)
    values = {column: _values(column, role, mark or ".", column is response) for column, role in roles.items()}
    numbers = [value for value in values.values() if isinstance(value, _Numbers)]
    screening.refuse_totals((one for one in columns if one not in forced), [one.values for one in numbers], response)
    kept, gaps = _complete_rows(values, response)
    del values[response]
    variables, X = _design(response, values, kept)

    labelling = {note.column for note in origin.notes if note.kind == "row_labels"}
    could_name_rows = [column for column in columns if column.name in labelling]
    name_column = max(could_name_rows, key=screening.merit_as_row_names, default=None)
    labels = row_names(source, name_column)
    names = [column_names(variable) for variable in variables]
    return Table(
        X=X,
        y=numbers[0].values[kept],
        target=response.name,
        columns=[name for some in names for name in some],
        variables=[variable["name"] for variable in variables],
        variable_of=np.repeat(np.arange(len(names)), list(map(len, names))),
        lines=np.array(response.lines)[kept],
        row_numbers=np.flatnonzero(kept) + 1,
        notes=[note.text for note in origin.notes],
        missing=dict(gaps),
        findings=origin.notes,
        groups=_group_labels(grouping, kept) if grouping else None,
        row_names=[labels[row] for row in np.flatnonzero(kept)] if labels else None,
        coding={
            "target": numbers[0].variable,
            "variables": variables,
            "missing": response.missing.given,
            "delimiter": origin.delimiter,
            "decimal": mark,
            "row_name": name_column.name if name_column else None,
        },
    )


def _resolve_names(
    columns: list[Column], target: str, groups: str | None, exclude: Sequence[str], categorical: Sequence[str]
) -> tuple[Column, Column | None, set[Column], set[Column]]:
    """Return the columns of the target and of the groups, those to exclude, and those to make categories."""
    origin, names = columns[0].origin, [column.name for column in columns]

    def find(name: str, option: str) -> list[Column]:
        return [columns[position] for position in positions_of(origin, name, names, option)]

    response = find(target, "--target")[0]
    grouping = None if groups is None else find(groups, "--groups")[0]
    excluded = {column for name in exclude for column in find(name, "--exclude")}
    forced = {column for name in categorical for column in find(name, "--categorical")}
    for option, named in ("--exclude", excluded), ("--categorical", forced), ("--groups", {grouping}):
        if response in named:
            raise origin.error(f"{quoted(response.name)} is the target. Take it out of {option}.")
    first_named: dict[str, Column] = {}
    for column in columns:
        first = first_named.setdefault(column.name, column)
        if first is not column and column.name and (column not in excluded or first is grouping):
            raise origin.error(
                f"columns {first.position + 1} and {column.position + 1} are both named "
                f"{quoted(column.name)}. Rename one, or leave both out with --exclude."
            )
    return response, grouping, excluded, forced | {column for column in columns if column.declared_category}


def _target_role(response: Column) -> _Role:
    kind, empty = response.classify()
    if empty == len(response.lines):
        raise response.origin.error(f"the target {quoted(response.name)} has no values. Choose another --target.")
    if kind in ("number", "boolean"):
        return kind if kind == "number" else BOOLEANS
    counts = Counter(cell for cell in response.cells() if not response.missing.includes_among_numbers(cell))
    # In alphabetical order, as in R, so that yes is 1.
    if kind == "text" and len(words := tuple(sorted(set(map(fold, counts))))) == 2:
        return words
    rarest = min(counts, key=lambda cell: (is_number(cell), counts[cell]))
    fix = "Correct the cell, or choose another --target."
    raise response.error(rarest, f"is not a number, and a target must hold numbers, or just two words. {fix}")


def _role(column: Column, leftmost: bool, forced: bool) -> _Role | Note:
    """Decide how a predictor is read, or say why it is left out."""
    rows = len(column.lines)

    def leave_out(kind: str, reason: str) -> Note:
        name = quoted(column.name) if column.name else f"column {column.position + 1}"
        return Note(kind, f"Left out {name}: {reason}.", column.name)

    def too_sparse(empty: int) -> Note:
        return leave_out("sparse", f"{empty:,} of its {rows:,} cells are empty or missing, which is more than a fifth")

    if not forced:
        kind, empty = column.classify()
        is_sparse = 5 * empty > rows
        if is_sparse and screening.heads_groups(column):
            return leave_out("group_heads", "it seems to be only on each group's first row. If so, fill it down")
        if empty == rows or (is_sparse and (kind != "text" or not column.name)):
            return too_sparse(empty)
        if leftmost and not column.name and not column.has_fractions():
            return leave_out("row_labels", "it has no name, and is taken for the row index")
        if not is_sparse and screening.is_identifier(column):
            return leave_out("row_labels", "it is an identifier. If it is a measurement, give it another name")
        if kind == "date":
            fix = "To use it, turn it into numbers or name it in --categorical"
            return leave_out("row_labels", f"it holds dates or times. {fix}")
        if not column.name:
            first = next(filter(str.strip, column.cells()))
            raise column.error(first, "is in a column with no name. Name the column in the header, or delete it.")
        if kind != "text":
            return kind if kind == "number" else BOOLEANS
    category = read_category(column, exact=forced)
    texts = len(category.levels) - (EMPTY_LEVEL in category.levels)
    if not forced and 2 * texts > max(filled := sum(map(bool, map(str.strip, column.cells()))), 4):
        reason = f"it has {texts:,} different texts in {filled:,} filled cells, like an identifier"
        return leave_out("sparse" if is_sparse else "row_labels", f"{reason}. To use it, name it in --categorical")
    absent = int((category.codes < 0).sum())
    return too_sparse(absent) if 5 * absent > rows else category


def _values(column: Column, role: _Role, mark: Mark, is_target: bool) -> _Numbers | Category:
    if isinstance(role, Category):
        return role
    name = quoted(column.name)
    fix = f"{CELL_FIX}." if is_target else f"{CELL_FIX}; or name the column in --categorical or --exclude."
    if isinstance(role, tuple):
        column.note("boolean", f"Read {name} as 1 for {quoted(role[1])} and 0 for {quoted(role[0])}.")
        return _Numbers(column.booleans(fix, role), {"name": column.name, "kind": "boolean", "words": list(role)})
    values, unit = column.numbers(mark, fix)
    screening.refuse_missing_code(column, values)
    if column.contains(OTHER_MARK[mark]) and any(OTHER_MARK[mark] in cell[:-1] for cell in column.cells()):
        column.note("thousands", f"Read {OTHER_MARK[mark]!r} in {name} as a thousands separator.")
    if unit == "%" or column.shown_as_percent:
        column.note("unit", f"Read {name} as fractions: 5% is 0.05.")
    elif unit:
        column.note("unit", f"Read {name} in {quoted(unit)}.")
    if not is_target and (screening.named_as_identifier(column) or screening.counts_rows(values)):
        column.note("counter", f"Kept {name} as a number. If it only labels the rows, leave it out with --exclude.")
    if np.fmin.reduce(values) == np.fmax.reduce(values):
        column.note("constant", f"{name} has the same value in every row.")
    shown = {"shown_as_percent": True} if column.shown_as_percent else {}
    return _Numbers(values, {"name": column.name, "kind": "number", "unit": unit} | shown)


def _complete_rows(
    values: dict[Column, _Numbers | Category], response: Column
) -> tuple[NDArray[np.bool_], Counter[str]]:
    kept = np.ones(len(response.lines), dtype=bool)
    gaps: Counter[str] = Counter()
    for column, value in values.items():
        missing = value.codes < 0 if isinstance(value, Category) else np.isnan(value.values)
        if missing.any():
            gaps[column.name] = int(missing.sum())
            kept &= ~missing
    worst = first_few(f"{count:,} in {quoted(name)}" for name, count in gaps.most_common())
    if kept.sum() < _LEAST_ROWS:
        fix = f"Fill in the missing values ({worst}) or use --exclude." if gaps else "Add more."
        raise response.origin.error(f"complete rows: {kept.sum()}, which is too few. {fix}")
    if gaps:
        first = response.origin.place(response.lines[int(kept.argmin())])
        dropped = f"Dropped {(~kept).sum():,} of {len(kept):,} rows"
        response.origin.note("dropped_rows", f"{dropped} for missing values ({worst}); the first is {first}.")
    return kept, gaps


def _design(
    response: Column, predictors: dict[Column, _Numbers | Category], kept: NDArray[np.bool_]
) -> tuple[list[Variable], NDArray[np.float64]]:
    variables: list[Variable] = []
    values: list[NDArray] = []
    origin, rows = response.origin, int(kept.sum())
    for column, value in predictors.items():
        if isinstance(value, Category):
            variable, codes = value.coded(column.name, kept)
            _note_levels(column, variable, value)
            if variable["levels"]:
                variables.append(variable)
                values.append(codes)
        else:
            variables.append(value.variable)
            values.append(value.values if rows == len(kept) else value.values[kept])
    if not variables:
        advice = " ".join(note.text for note in origin.notes[:5]) or "Add columns beside it."
        raise origin.error(f"no column is left to explain {quoted(response.name)}. {advice}")
    [(name, count)] = Counter(name for variable in variables for name in column_names(variable)).most_common(1)
    if count > 1:
        raise origin.error(f"{quoted(name)} would name both a column and a level of a category. Rename the column.")
    widths = {variable["name"]: len(column_names(variable)) for variable in variables}
    widest = max(widths, key=widths.__getitem__)
    fix = f"{quoted(widest)} makes {widths[widest]:,} of the columns: try --exclude."
    check_size(origin, rows, sum(widths.values()), fix)
    return variables, design_matrix(variables, values, rows)


def _note_levels(column: Column, variable: Variable, category: Category) -> None:
    name, levels = quoted(column.name), [variable["baseline"], *variable["levels"]]
    if len(levels) == 1:
        return column.note("one_level", f"Left out {name}: it is {quoted(levels[0])} in every row used.")
    text = f"Made {name} a category of {len(levels):,} levels, with {quoted(levels[0])} as the baseline."
    if EMPTY_LEVEL in levels:
        text += " Its empty cells are a level."
    if word := next((level for level in levels if fold(level) in NOT_AVAILABLE), None):
        text += f" {quoted(word)} is a level too; to drop its rows, give --missing {quoted(word)}."
    column.note("category", text)
    if merged := first_few(f"{quoted(rare)} as {quoted(level)}" for rare, level in category.merged.items()):
        column.note("merged_spellings", f"In {name}, counted {merged}.")
    if alike := first_few(" and ".join(map(quoted, spellings)) for spellings in category.alike):
        column.note(
            "like_spellings", f"In {name}, kept {alike} as different levels. If they are one, spell them alike."
        )


def _group_labels(column: Column, kept: NDArray[np.bool_]) -> NDArray[np.str_]:
    """A row that is put in the wrong group would leak into the others' folds, so none is guessed."""
    category = read_category(column, exact=True)
    labels = np.array([*category.levels, EMPTY_LEVEL])[category.codes]
    if (unlabelled := (labels == EMPTY_LEVEL) & kept).any():
        raise column.error(int(unlabelled.argmax()), "names no group, and --groups needs one for each row. Fill it in.")
    return labels[kept]
