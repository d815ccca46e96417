"""A table as the methods of a selection see it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from shrinkcli.common.errors import SettingError, suggest
from shrinkcli.regression.design import check_range
from shrinkcli.sources.tables.table import Table

# Fitting more levels one by one would take minutes, and each would have too few rows to be estimated.
MOST_LEVELS = 100


class Model(NamedTuple):
    """A fit to some rows of a table."""

    coef: np.ndarray  # for each of the table's columns; NaN if the regressor has none
    intercept: float
    fitted: np.ndarray  # for every row of the table, seen or not
    selected: np.ndarray  # for each variable: is any of its columns in the model?
    alpha: float | None = None
    scale: float | None = None


@dataclass(frozen=True)
class Data:
    table: Table
    levels: dict[int, np.ndarray]  # for each category, by its index among the variables: each row's level, from 0
    is_single: np.ndarray  # for each variable: does it have just one column?
    is_large: np.ndarray  # for each variable: is it a category of more than MOST_LEVELS?
    is_kept: np.ndarray  # for each variable: is it forced into every model?

    @classmethod
    def of(cls, table: Table, keep: list[str]) -> Self:
        widths = np.bincount(table.variable_of)
        levels = {variable: level_codes(table, variable) for variable in indices(widths > 1)}
        is_kept = np.zeros(len(widths), dtype=bool)
        is_kept[[variable_named(table, name) for name in keep]] = True
        return cls(table, levels, widths == 1, widths >= MOST_LEVELS, is_kept)

    @property
    def y(self) -> np.ndarray:
        return self.table.y

    def columns_of(self, variables: np.ndarray | None = None) -> np.ndarray:
        """The columns of these variables, or of all, but not those of large categories."""
        wanted = ~self.is_large if variables is None else variables & ~self.is_large
        return np.flatnonzero(wanted[self.table.variable_of])

    def small_categories(self, variables: np.ndarray) -> list[int]:
        """Those of these variables that have several columns, and that the methods fit level by level."""
        return indices(variables & ~self.is_single & ~self.is_large)

    def cells(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        X = self.table.X
        return np.asarray(X[rows] if len(columns) == X.shape[1] else X[np.ix_(rows, columns)])

    def names(self, variables: np.ndarray) -> list[str]:
        return [self.table.variables[index] for index in np.flatnonzero(variables)]

    def all_rows(self) -> np.ndarray:
        return np.ones(len(self.y), dtype=bool)


def indices(mask: np.ndarray) -> list[int]:
    return np.flatnonzero(mask).tolist()


def level_codes(table: Table, variable: int) -> np.ndarray:
    """Each row's level of a category. The baseline, which has no column, is 0."""
    start, stop = np.searchsorted(table.variable_of, [variable, variable + 1])
    return np.asarray(table.X[:, start:stop] @ np.arange(1.0, stop - start + 1)).astype(np.intp)


def row_labels(table: Table, variable: int) -> np.ndarray:
    """Each row's value of one variable, which for a category is its level's name."""
    coding = table.coding["variables"][variable]
    if coding["kind"] == "category":
        return np.asarray(np.array([coding["baseline"], *coding["levels"]])[level_codes(table, variable)])
    return table.X[:, np.searchsorted(table.variable_of, variable)]


def label_text(label: str | float) -> str:
    return label if isinstance(label, str) else f"{label:.15g}"


def variable_named(table: Table, name: str) -> int:
    if name in table.variables:
        return table.variables.index(name)
    alike = [index for index, own in enumerate(table.variables) if own.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise SettingError("keep", f"{name!r} is not among the variables; {suggest(name, table.variables)}")
    return alike[0]


def refuse_extreme_sizes(table: Table) -> None:
    """The estimators would refuse them too, but could not name the column."""
    sizes = np.append(np.maximum(table.X.max(axis=0), -table.X.min(axis=0)), np.abs(table.y).max())
    for column in sizes.argmax(), np.where(sizes > 0, sizes, np.inf).argmin():
        name = [*table.columns, table.target][column]
        try:
            check_range(name, sizes[column])
        except ValueError:
            raise SettingError(
                "data",
                f"the values of {name!r} reach {sizes[column]:g} in size, which is too extreme to fit. Change its "
                "unit, or name the value in --missing if it is a code",
            ) from None


def with_log_target(table: Table) -> Table:
    if (bad := table.y <= 0).any():
        place = "on line" if table.coding.get("delimiter") else "in row"
        raise SettingError(
            "log",
            f"a logarithm needs {table.target!r} to be above 0, but it is {table.y[bad][0]:g} {place} "
            f"{table.lines[bad][0]} and not above 0 in {bad.sum():,} of {len(bad):,} rows. Leave out --log",
        )
    return replace(table, y=np.log(table.y))


def with_variable_as_groups(table: Table, variable: int, note: str) -> Table:
    others = table.variable_of != variable
    name = table.variables[variable]
    return replace(
        table,
        X=table.X[:, others],
        columns=[column for column, stays in zip(table.columns, others, strict=True) if stays],
        variables=[own for own in table.variables if own != name],
        variable_of=table.variable_of[others] - (table.variable_of[others] > variable),
        groups=np.array([label_text(label) for label in row_labels(table, variable)]),
        notes=[*(own for own in table.notes if not own.startswith((f"Made {name!r}", f"Kept {name!r}"))), note],
        coding=table.coding | {"variables": [own for own in table.coding["variables"] if own["name"] != name]},
    )
