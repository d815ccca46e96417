"""Reads rows to predict, with the coding of the table that a model was fitted to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import quoted
from shrinkcli.sources.tables.coding import Variable, column_names, design_matrix, read_values
from shrinkcli.sources.tables.column import Column, decimal_mark
from shrinkcli.sources.tables.header import position_of
from shrinkcli.sources.tables.layout import Source, check_size, read_columns
from shrinkcli.sources.tables.missing import MissingValues
from shrinkcli.sources.tables.numbers import CURRENCY, Mark


@dataclass(frozen=True)
class NewRows:
    X: NDArray[np.float64]  # the fitted table's columns; a row that lacks a needed value is NaN throughout
    row_names: list[str] | None
    notes: list[str]


def read_new_rows(
    source: Source,
    coding: dict[str, Any],
    *,
    needed: Collection[str] | None = None,
    missing: Sequence[str | float] = (),
    sheet: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
) -> NewRows:
    """Give a row of X for each row of the source, or raise `InputError`. `coding` is a `Table`'s.

    Variables that are not `needed` may be absent, and are 0 in X. `missing` adds to the fitted table's missing values.
    """
    variables, target = coding["variables"], coding["target"]
    wanted = [variable["name"] for variable in variables]
    declared = MissingValues([*coding["missing"], *missing])
    columns = read_columns(source, [*wanted, target["name"]], declared, sheet, decimal, encoding, every_row=True)
    origin, lines, names = columns[0].origin, columns[0].lines, [column.name for column in columns]
    used = {name: columns[position_of(origin, name, names)] for name in wanted if needed is None or name in needed}
    if len(set(used.values())) < len(used):  # the fitted table had both x and X
        absent = next(name for name in used if name not in names)
        raise origin.error(f"there is no column {quoted(absent)}, in that letter case.")
    check_size(origin, len(lines), sum(len(column_names(variable)) for variable in variables))
    numeric = [used[v["name"]] for v in variables if v["name"] in used and v["kind"] == "number"]
    # A few new rows may not prove their decimal mark. With the fitted file's separator, they probably have its mark.
    fitted_mark = coding["decimal"] if origin.delimiter == coding["delimiter"] else None
    mark = decimal or decimal_mark(numeric, origin.point_is_usual and fitted_mark != ",", fitted_mark) or "."

    values = [_values(used[v["name"]], v, mark) if v["name"] in used else np.zeros(len(lines)) for v in variables]
    X, lacking = design_matrix(variables, values, len(lines)), np.isnan(values).any(axis=0)
    X[lacking] = np.nan
    if lacking.any():
        share, first = f"{lacking.sum():,} of {len(lines):,} rows", origin.place(lines[int(lacking.argmax())])
        cause = "lack a value or have a level that no fitted row had"
        origin.note("no_prediction", f"No prediction for {share}, which {cause}; the first is {first}.")

    # The fitted table's rows may have been named by an index, which is a first column with the name "".
    name, labels = coding["row_name"], None
    if name in (names if name else names[:1]):
        labels = [cell.strip() for cell in columns[names.index(name)].cells()]
    return NewRows(X, origin.index or labels, [note.text for note in origin.notes])


def _values(column: Column, variable: Variable, mark: Mark) -> NDArray[np.float64]:
    values, unit = read_values(column, variable, mark)
    # A bare 5 is 5 kg or $5 as before, but it could be 5 % or 500 %. A cell that is only shown as 5% holds 0.05.
    fitted, nonzero = variable.get("unit", ""), np.nan_to_num(values) != 0
    if {unit, fitted} == {"", "%"}:
        agrees = variable.get("shown_as_percent") or column.shown_as_percent
    else:
        agrees = unit in (fitted, "") or (not fitted and CURRENCY.fullmatch(unit))
    if not agrees and nonzero.any():
        was = f"was in {quoted(fitted)}" if fitted else "had no unit"
        raise column.error(
            int(nonzero.argmax()), f"differs in unit from the fitted table, which {was}. Write it alike."
        )
    return values
