"""A user's table, from a file or a DataFrame, as a regression problem."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables import coding, screening
from shrinkcli.sources.tables.cells import Note, Origin, first_few, fold, quoted
from shrinkcli.sources.tables.coding import Variable, column_names
from shrinkcli.sources.tables.column import BOOLEANS, Column, Kind, decimal_mark
from shrinkcli.sources.tables.header import position_of, positions_of
from shrinkcli.sources.tables.layout import Source, check_size, read_columns
from shrinkcli.sources.tables.missing import MissingValues
from shrinkcli.sources.tables.numbers import OTHER_MARK, Mark, is_number

_LEAST_ROWS = 3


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
    findings: list[Note]  # all that was left out, dropped or interpreted
    groups: NDArray[np.str_] | None = None  # for each row, its label in the `groups` column
    row_names: list[str] | None = None  # from an index, identifier or name column that was left out
    coding: dict[str, Any] = field(default_factory=dict)  # JSON data, with which read_new_rows reads other rows alike
    missing: dict[str, int] = field(default_factory=dict)  # the cells with no value, by column

    @property
    def notes(self) -> list[str]:
        return [note.text for note in self.findings]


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

    found = {response: _target(response)}
    for column in columns:
        if column is grouping:
            column.note("groups", f"Took {quoted(column.name)} as the rows' groups, and not as a variable.")
        elif column in excluded:
            column.note("excluded", f"Left out {quoted(column.name)}, as asked.")
        elif column is not response and (variable := _predictor(column, column is columns[0], column in forced)):
            found[column] = variable
    mark = decimal or decimal_mark([one for one in found if found[one]["kind"] == "number"], origin.point_is_usual)
    values = {column: _values(column, variable, mark or ".", column is response) for column, variable in found.items()}
    numbers = [values[column] for column in found if found[column]["kind"] != "category"]
    screening.refuse_totals((column for column in columns if column not in forced), numbers, response)
    kept, gaps = _complete_rows(values, response)
    y, coded_target = values.pop(response)[kept], found.pop(response)
    variables, X = _design(origin, found, values, kept)

    labelling = {note.column for note in origin.notes if note.kind == "row_labels"}
    name_column = max((one for one in columns if one.name in labelling), key=screening.merit_as_row_names, default=None)
    labels = origin.index or (name_column and [cell.strip() for cell in name_column.cells()])
    names = [column_names(variable) for variable in variables]
    return Table(
        X=X,
        y=y,
        target=response.name,
        columns=[name for some in names for name in some],
        variables=[variable["name"] for variable in variables],
        variable_of=np.repeat(np.arange(len(names)), list(map(len, names))),
        lines=np.array(response.lines)[kept],
        row_numbers=np.flatnonzero(kept) + 1,
        missing=dict(gaps),
        findings=origin.notes,
        groups=_group_labels(grouping, kept) if grouping else None,
        row_names=[labels[row] for row in np.flatnonzero(kept)] if labels else None,
        coding={
            "target": coded_target,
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
    grouping = None if groups is None else columns[position_of(origin, groups, names, "--groups")]
    excluded = {column for name in exclude for column in find(name, "--exclude")}
    forced = {column for name in categorical for column in find(name, "--categorical")}
    for option, named in ("--exclude", excluded), ("--categorical", forced), ("--groups", {grouping}):
        if response in named:
            raise origin.error(f"{quoted(response.name)} is the target. Take it out of {option}.")
    for name, count in Counter(column.name for column in columns if column not in excluded).items():
        if name and count > 1:
            position_of(origin, name, names)  # raises, as the name is repeated
    return response, grouping, excluded, forced | {column for column in columns if column.declared_category}


def _target(response: Column) -> Variable:
    kind, empty = response.classify()
    if empty == len(response.lines):
        raise response.origin.error(f"the target {quoted(response.name)} has no values. Choose another --target.")
    if kind in ("number", "boolean"):
        return {"name": response.name, "kind": kind}
    counts = Counter(cell for cell in response.cells() if not response.missing.includes_among_numbers(cell))
    # In alphabetical order, as in R, so that yes is 1.
    if kind == "text" and len(words := sorted(set(map(fold, counts)))) == 2:
        return {"name": response.name, "kind": "boolean", "words": words}
    rarest = min(counts, key=lambda cell: (is_number(cell), counts[cell]))
    fix = "Correct the cell, or choose another --target."
    raise response.error(rarest, f"is not a number, and a target must hold numbers, or just two words. {fix}")


def _predictor(column: Column, leftmost: bool, forced: bool) -> Variable | None:
    """Decide how a column is read, or note why it is left out."""
    kind: Kind
    kind, empty = ("text", 0) if forced else column.classify()
    if kind == "number" and screening.numbers_are_labels(column):
        kind = "text"
    if reason := screening.reason_to_leave_out(column, kind, empty, leftmost, forced):
        name = quoted(column.name) if column.name else f"column {column.position + 1}"
        column.note(reason[0], f"Left out {name}: {reason[1]}.")
        return None
    if not column.name:
        first = next(filter(str.strip, column.cells()))
        raise column.error(first, "is in a column with no name. Name the column in the header, or delete it.")
    return coding.find_levels(column, exact=forced) if kind == "text" else {"name": column.name, "kind": kind}


def _values(column: Column, variable: Variable, mark: Mark, is_target: bool) -> NDArray[np.float64]:
    """Read the cells, and record in the variable and in notes how they were taken."""
    name, other_fix = quoted(column.name), "" if is_target else "; or name the column in --categorical or --exclude"
    values, unit = coding.read_values(column, variable, mark, other_fix)
    if variable["kind"] == "boolean":
        zero, one = variable.setdefault("words", list(BOOLEANS))
        column.note("boolean", f"Read {name} as 1 for {quoted(one)} and 0 for {quoted(zero)}.")
    if variable["kind"] != "number":
        return values
    variable |= {"unit": unit} | ({"shown_as_percent": True} if column.shown_as_percent else {})
    if column.contains(OTHER_MARK[mark]) and any(OTHER_MARK[mark] in cell[:-1] for cell in column.cells()):
        column.note("thousands", f"Read {OTHER_MARK[mark]!r} in {name} as a thousands separator.")
    if unit == "%" or column.shown_as_percent:
        column.note("unit", f"Read {name} as fractions: 5% is 0.05.")
    elif unit:
        column.note("unit", f"Read {name} in {quoted(unit)}.")
    if not is_target and screening.may_be_labels(column, values):
        column.note("counter", f"Kept {name} as a quantity. If its numbers are labels, give --groups or --exclude.")
    if np.fmin.reduce(values) == np.fmax.reduce(values):
        column.note("constant", f"{name} has the same value in every row.")
    return values


def _complete_rows(values: dict[Column, NDArray], response: Column) -> tuple[NDArray[np.bool_], Counter[str]]:
    absent = np.array([np.isnan(value) for value in values.values()])
    kept = absent.sum(axis=0) == 0
    gaps = +Counter({column.name: count for column, count in zip(values, absent.sum(axis=1).tolist(), strict=True)})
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
    origin: Origin, found: dict[Column, Variable], values: dict[Column, NDArray], kept: NDArray[np.bool_]
) -> tuple[list[Variable], NDArray[np.float64]]:
    variables, coded, rows = [], [], int(kept.sum())
    for column, variable in found.items():
        value = values[column] if rows == len(kept) else values[column][kept]
        if variable["kind"] == "category":
            variable, value = coding.choose_baseline(column, variable, value)
        if column_names(variable):
            variables.append(variable)
            coded.append(value)
    if not variables:
        advice = " ".join(note.text for note in origin.notes[:5]) or "Add columns beside it."
        raise origin.error(f"no column is left to explain the target. {advice}")
    [(name, count)] = Counter(name for variable in variables for name in column_names(variable)).most_common(1)
    if count > 1:
        raise origin.error(f"{quoted(name)} would name both a column and a level of a category. Rename the column.")
    widths = {variable["name"]: len(column_names(variable)) for variable in variables}
    widest = max(widths, key=widths.__getitem__)
    fix = f"{quoted(widest)} makes {widths[widest]:,} of the columns: try --groups or --exclude."
    check_size(origin, rows, sum(widths.values()), fix)
    return variables, coding.design_matrix(variables, coded, rows)


def _group_labels(column: Column, kept: NDArray[np.bool_]) -> NDArray[np.str_]:
    """A row that is put in the wrong group would leak into the others' folds, so none is guessed."""
    labels = np.array(["" if column.missing.includes(cell) else cell.strip() for cell in column.cells()])
    if (unlabelled := (labels == "") & kept).any():
        raise column.error(int(unlabelled.argmax()), "names no group, and --groups needs one for each row. Fill it in.")
    return labels[kept]
