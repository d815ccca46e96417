"""A table as the methods of a selection see it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from shrinkcli.common.errors import SettingError, suggest
from shrinkcli.regression.design import check_range
from shrinkcli.sources.tables.cells import Note
from shrinkcli.sources.tables.table import Table

MOST_LEVELS = 30  # fitting more of them one by one would take longer than all the rest


class Model(NamedTuple):
    """A fit to some rows of a table."""

    coef: np.ndarray  # for each of the table's columns; NaN if the regressor has none
    intercept: float
    fitted: np.ndarray  # for every row of the table, seen or not
    selected: np.ndarray  # for each variable: is any of its columns in the model?
    alpha: float | None = None
    scale: float = np.nan


@dataclass(frozen=True)
class Data:
    table: Table
    levels: dict[int, np.ndarray]  # for each category, by its index among the variables: each row's level, from 0
    is_single: np.ndarray  # for each variable: does it have just one column?
    is_large: np.ndarray  # for each variable: is it a category of more than MOST_LEVELS?
    is_kept: np.ndarray  # for each variable: is it forced into every model?
    usual_value: float  # the target's commonest
    usual_share: float  # of the rows, which have it
    is_binary: bool  # does the target have just two values?

    @classmethod
    def of(cls, table: Table, keep: list[str]) -> Self:
        widths = np.bincount(table.variable_of)
        levels = {variable: level_codes(table, variable).astype(np.intp) for variable in indices(widths > 1)}
        is_kept = np.zeros(len(widths), dtype=bool)
        is_kept[[variable_named(table, name) for name in keep]] = True
        values, counts = np.unique(table.y, return_counts=True)
        usual = values[counts.argmax()], counts.max() / len(table.y)
        return cls(table, levels, widths == 1, widths >= MOST_LEVELS, is_kept, *usual, len(values) == 2)

    @property
    def is_tied(self) -> bool:
        """Whether a robust fit would take one value of the target for the rule, and the others for outliers."""
        return bool(self.usual_share >= 0.5)

    @property
    def enough_rows(self) -> int:
        """For a fit whose coefficients are not reported, a sample of so many rows will do."""
        return max(5000, 20 * len(self.table.columns))

    @property
    def y(self) -> np.ndarray:
        return self.table.y

    def columns_of(self, variables: np.ndarray | None = None) -> np.ndarray:
        """The columns of these variables, or of all, but not those of large categories."""
        wanted = ~self.is_large if variables is None else variables & ~self.is_large
        return np.flatnonzero(wanted[self.table.variable_of])

    def free_kept(self, factors: np.ndarray) -> list[float] | None:
        """Penalty factors for the columns that the methods see, with 0 for those that are kept."""
        return np.where(self.is_kept[self.table.variable_of], 0.0, factors)[self.columns_of()].tolist() or None

    def names(self, variables: np.ndarray | list[int]) -> list[str]:
        return [self.table.variables[index] for index in np.arange(len(self.is_kept))[variables]]

    def all_rows(self) -> np.ndarray:
        return np.ones(len(self.y), dtype=bool)


def indices(mask: np.ndarray) -> list[int]:
    return np.flatnonzero(mask).tolist()


def level_codes(table: Table, variable: int) -> np.ndarray:
    """Each row's level of a category, of which the baseline is 0, or its value of any other variable."""
    start, stop = np.searchsorted(table.variable_of, [variable, variable + 1])
    return np.asarray(table.X[:, start:stop] @ np.arange(1.0, stop - start + 1))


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


def with_variable_as_groups(table: Table, variable: int, groups: np.ndarray) -> Table:
    others, name = table.variable_of != variable, table.variables[variable]
    note = (
        f"Took {name!r} as the rows' groups, and not as a variable, because it seems to label repeated measures. "
        "To make it a variable, give --set dependence=none."
    )
    return replace(
        table,
        X=table.X[:, others],
        columns=[column for column, stays in zip(table.columns, others, strict=True) if stays],
        variables=[own for own in table.variables if own != name],
        variable_of=table.variable_of[others] - (table.variable_of[others] > variable),
        groups=groups.astype(str),
        findings=[*(own for own in table.findings if own.column != name), Note("groups", note, name)],
        coding=table.coding | {"variables": [own for own in table.coding["variables"] if own["name"] != name]},
    )
