"""Tells rows that depend on each other from rows that are only sorted. The rules and their limits are our own.

Dependence misleads a regression when both the errors and some columns are alike in neighbouring rows. Sorting makes
neighbours alike too, but only through the columns that the table was sorted by, so their part is taken out first.
"""

import re

import numpy as np
from scipy.special import ndtri

from shrinkcli.inference.data import Data, level_codes, with_variable_as_groups
from shrinkcli.inference.statistics import level_means, ranks
from shrinkcli.sources.tables.table import Table

_LEAST_ROWS = 20
_LEAST_GROUPS = 10
_WEAK, _STRONG = 0.15, 0.45  # lag-1 autocorrelations
_SUBJECT = re.compile(r"(?:subj(?:ect)?|patient|participant|person|respondent)(?:[ _.-]?(?:id|no|nr|number))?|id", re.I)


def with_evident_groups(table: Table, keep: list[str]) -> Table:
    """Take a column that labels the subjects of repeated measures as the rows' groups."""
    widths = np.bincount(table.variable_of)
    if table.groups is not None or len(widths) < 2:
        return table
    keep = [name.casefold() for name in keep]
    for variable, name in enumerate(table.variables):
        is_named, is_category = bool(_SUBJECT.fullmatch(name)), widths[variable] > 1
        if name.casefold() in keep or not (is_named or is_category):
            continue
        values = level_codes(table, variable) if is_category else table.X[:, table.variable_of == variable][:, 0]
        labels, groups = np.unique(values, return_inverse=True)
        if not _LEAST_GROUPS <= len(labels) <= len(values) / 2 or (labels % 1).any():
            continue
        is_sorted = np.count_nonzero(np.diff(groups)) < len(labels)
        if is_named or (is_sorted and _fixes_other_columns(table, groups, widths)):
            note = (
                f"Took {name!r} as the rows' groups, and not as a variable, because it seems to label repeated "
                "measures. To make it a variable, give --set dependence=none."
            )
            return with_variable_as_groups(table, variable, note)
    return table


def neighbours_depend(data: Data, residuals: np.ndarray, rows: np.ndarray) -> bool:
    """Judge by these rows, which leave out the outliers: those often stand together in a file."""
    count = int(rows.sum())
    if count < _LEAST_ROWS:
        return False
    responses = ranks(np.column_stack([data.y[rows], residuals[rows]]))
    if _autocorrelations(responses).max() < _limit(count, 1):
        return False
    columns = ranks(data.cells(rows, data.columns_of()))
    keys = columns[:, _is_sorted(columns)][:, :3]
    by_target = bool(_is_sorted(responses[:, :1])[0])
    categories = [levels[rows] for levels in data.levels.values()]
    categories += [
        (column > 0).astype(int)
        for column in columns.T
        if np.isin(column, column[[column.argmin(), column.argmax()]]).all()
    ]
    left = _autocorrelations(
        np.column_stack([responses, columns]),
        [*keys.T, *responses.T[: int(by_target)]],
        [levels for levels in categories if _stands_in_runs(levels)],
    )
    of_responses, of_columns = left[:2], left[2:]
    if by_target:  # a series can rise steadily too, but then the other series wander
        return bool(len(of_columns) and np.median(of_columns) > _STRONG)
    if keys.size and of_responses[1] > max(_STRONG, _limit(count, 1)):  # the key is the time, or a subject's number
        return True
    return bool(of_responses.max() > _limit(count, 1) and np.any(of_columns > _limit(count, len(of_columns))))


def unlabelled_groups(data: Data) -> np.ndarray | None:
    """Each row's group, if the autocorrelated columns stand still for some rows and then jump together."""
    columns = ranks(data.cells(data.all_rows(), data.columns_of(data.is_single)))
    columns = columns[:, (_autocorrelations(columns) > _STRONG) & ~_is_sorted(columns)]
    if columns.shape[1] < 3:  # with fewer, two subjects can be too alike to tell apart
        return None
    steps = np.mean(np.diff(columns, axis=0) ** 2 / (2 * columns.var(axis=0)), axis=1)  # 1 between unrelated rows
    jumps = steps > 0.1
    if not _LEAST_GROUPS <= jumps.sum() + 1 <= len(columns) / 2:
        return None
    are_clear = steps[jumps].mean() > max(0.7, 25 * steps[~jumps].mean())
    return np.append(0, jumps.cumsum()) if are_clear else None


def _fixes_other_columns(table: Table, groups: np.ndarray, widths: np.ndarray) -> bool:
    """Whether a third of the other columns, categories apart, hardly vary within a group."""
    columns = ranks(table.X[:, widths[table.variable_of] == 1])
    within = np.sum((columns - level_means(columns, groups)) ** 2, axis=0) / (len(groups) - groups.max() - 1)
    return bool(columns.size and np.mean(within < 0.25 * columns.var(axis=0)) >= 1 / 3)


def _limit(rows: int, tests: int) -> float:
    """An autocorrelation that matters, and that independent rows show in 1 table of 100."""
    return max(_WEAK, float(-ndtri(0.01 / max(tests, 1)) / np.sqrt(rows)))


def _is_sorted(columns: np.ndarray) -> np.ndarray:
    """Nearly all steps go one way. That includes a sort within the levels of a category."""
    steps = np.sign(np.diff(columns, axis=0))
    moves = np.abs(steps).sum(axis=0)
    return np.asarray((moves > 1) & (np.abs(steps.sum(axis=0)) >= 0.7 * moves))


def _stands_in_runs(levels: np.ndarray) -> bool:
    by_chance = np.sum((np.bincount(levels) / len(levels)) ** 2)
    return bool(np.mean(np.diff(levels) == 0) > (1 + by_chance) / 2)


def _autocorrelations(
    values: np.ndarray, keys: list[np.ndarray] | None = None, categories: list[np.ndarray] | None = None
) -> np.ndarray:
    """At lag 1, of what is left of each column beside the categories and a piecewise linear function of each key."""
    width, totals = values.shape[1], np.sum(values**2, axis=0)
    knots = np.linspace(-0.5, 0.5, np.clip(len(values) // 25, 3, 9))[:-1] * len(values)
    both = np.column_stack([values, *(np.maximum(key - knot, 0) for key in keys or [] for knot in knots)])
    both -= both.mean(axis=0)
    for levels in sorted(categories or [], key=np.max)[-5:]:
        both -= level_means(both, levels)
    left, basis = both[:, :width], both[:, width:]
    if basis.size:
        left = left - basis @ np.linalg.lstsq(basis, left, rcond=1e-9)[0]
    squares = np.sum(left**2, axis=0)
    return np.asarray(np.sum(left[1:] * left[:-1], axis=0) / np.where(squares > 1e-3 * totals, squares, np.inf))
