"""Finds out whether rows depend on each other. Only Durbin and Watson's test is standard; the other rules are ours."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import ndtri

from shrinkcli.inference.data import Data, level_codes, with_variable_as_groups
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.robust_fit import RobustFit
from shrinkcli.inference.statistics import Span, ranks, standardised, within_levels
from shrinkcli.sources.tables.cells import Note
from shrinkcli.sources.tables.screening import SUBJECT_NAME
from shrinkcli.sources.tables.table import Table

_LEAST_ROWS = 20
_LEAST_GROUPS = 10
_CRITICAL = 2.58  # in standard errors; independent rows pass it in 1 table of 200


def with_evident_groups(table: Table, keep: list[str]) -> Table:
    """Take a column as the rows' groups if it is named like a subject, or if it sorts the table and fixes others."""
    widths, keep = np.bincount(table.variable_of), [name.casefold() for name in keep]
    for variable, name in enumerate(table.variables if table.groups is None and len(widths) > 1 else []):
        is_named = bool(SUBJECT_NAME.fullmatch(name))
        if name.casefold() in keep or not (is_named or widths[variable] > 1):
            continue
        labels, groups = np.unique(level_codes(table, variable), return_inverse=True)
        if not _LEAST_GROUPS <= len(labels) <= len(groups) / 2 or (labels % 1).any():
            continue
        is_sorted = np.count_nonzero(np.diff(groups)) < len(labels)
        if is_named or (is_sorted and _fixes_columns(groups, ranks(table.X[:, widths[table.variable_of] == 1]))):
            return with_variable_as_groups(table, variable, groups)
    return table


def without_copies(table: Table) -> Table:
    """Keep only the first of equal rows, if a tenth of the rows repeat others and chance does not explain it."""
    settings = pd.factorize(np.array([hash(row.tobytes()) for row in table.X]))[0]
    is_first = ~pd.Index(settings + 1j * table.y).duplicated()
    if table.groups is not None or not _LEAST_GROUPS <= is_first.sum() <= 0.9 * len(is_first):
        return table
    columns = [table.y, *(level_codes(table, variable) for variable in range(len(table.variables)))]
    agreements = [np.sum((np.unique(column, return_counts=True)[1] / len(column)) ** 2) for column in columns]
    # Columns that go together agree more often than that, but then the target differs among the rows that agree.
    if len(is_first) * np.prod(agreements) > 0.01 or settings.max() + 1 < 0.9 * is_first.sum():
        return table
    note = (
        f"Left out {np.sum(~is_first):,} rows that are exact copies of others; the first is row "
        f"{table.row_numbers[is_first.argmin()]}. If they are separate observations, give --set dependence=none."
    )
    cut = {key: getattr(table, key)[is_first] for key in ("X", "y", "lines", "row_numbers")}
    names = table.row_names and list(compress(table.row_names, is_first))
    return replace(table, **cut, row_names=names, findings=[*table.findings, Note("copies", note)])


def resampling_of(data: Data, fit: RobustFit | None, setting: str) -> Resampling:
    rows = len(data.y)
    if data.table.groups is not None:
        return Resampling("groups", np.unique(data.table.groups, return_inverse=True)[1])
    if setting == "neighbours" or (setting == "auto" and fit and rows >= _LEAST_ROWS and _neighbours_depend(fit)):
        return Resampling.of_stretches(rows)
    return Resampling.of_rows(rows)


def runs_in_order(X: np.ndarray) -> np.ndarray:
    """For each column: are its neighbouring rows alike?"""
    return np.asarray(_autocorrelations(ranks(X)) * np.sqrt(len(X)) > _CRITICAL)


def _neighbours_depend(fit: RobustFit) -> bool:
    """Durbin and Watson's test, by the normal approximation, on the ranks of the residuals."""
    X, steps, rows = fit.values[:, :-1], np.diff(fit.values[:, -1]), len(fit.values)
    if abs(np.sign(steps).sum()) >= 0.7 * np.count_nonzero(steps):  # sorted by the target, if only within levels
        return _is_series(np.diff(X, axis=0), np.abs(steps))
    centred = standardised(X)
    basis = centred @ Span(centred).root
    expected = -(1 + np.sum(basis[1:] * basis[:-1])) / max(rows - basis.shape[1] - 1, 1)
    return bool((_autocorrelations(ranks(fit.residuals)) - expected) * np.sqrt(rows) > _CRITICAL)


def _is_series(column_steps: np.ndarray, target_steps: np.ndarray) -> bool:
    """Tell a series that only rises from a sorted sample, whose residuals are autocorrelated too.

    In a sorted sample, a column is a smooth curve plus independent noise, so its steps have a rank autocorrelation of
    −0.48, where a random walk's have 0. And the first of two successive gaps in the target has a uniform share of
    both, whose variance is 1/12.
    """
    error = len(target_steps) ** -0.5
    varied = column_steps[:, (np.mean(column_steps != 0, axis=0) > 0.5) & (np.ptp(column_steps, axis=0) > 0)]
    limit = max(-0.24, -0.48 - 0.75 * error * ndtri(0.001 / max(varied.shape[1], 1)))
    if (_autocorrelations(ranks(varied)) > limit).any():
        return True
    shares = target_steps[1:] / np.maximum(target_steps[1:] + target_steps[:-1], 1e-300)
    return bool(np.mean((shares - 0.5) ** 2) < 1 / 12 - 0.24 * error)


def _fixes_columns(groups: np.ndarray, columns: np.ndarray) -> bool:
    """Whether a third of the columns hardly vary within a group."""
    squares = np.sum(within_levels(columns, groups, np.ones(len(groups))) ** 2, axis=0)
    within = squares / (len(groups) - groups.max() - 1)
    return bool(columns.size and np.mean(within < 0.25 * columns.var(axis=0)) >= 1 / 3)


def _autocorrelations(values: np.ndarray) -> np.ndarray:
    scaled = standardised(values)
    return np.asarray(np.sum(scaled[1:] * scaled[:-1], axis=0))
