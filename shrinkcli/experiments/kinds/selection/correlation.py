"""Which variables of a table are strongly correlated."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shrinkcli.sources.tables.table import Table

_BLOCK_CELLS = 1_000_000


def correlation(table: Table, first: str, second: str) -> float:
    """Pearson's r. For categories, that of the two levels which are most alike."""
    left, right = (_unit(table.X[:, table.variable_of == table.variables.index(name)]) for name in (first, second))
    products = (left.T @ right).ravel()
    return float(products[np.abs(products).argmax()])


def correlated_groups(table: Table, at_least: float) -> list[dict[str, Any]]:
    """Sets of variables joined by chains of strong correlations, each with the size of its strongest."""
    unit, count = _unit(table.X), len(table.variables)
    group_of, strongest = np.arange(count), np.zeros(count)
    step = max(1, _BLOCK_CELLS // unit.shape[1])  # a wide table's whole matrix would dwarf the table
    for start in range(0, unit.shape[1], step):
        sizes = np.abs(unit[:, start : start + step].T @ unit)
        sizes[table.variable_of[start : start + step, np.newaxis] == table.variable_of] = 0
        np.maximum.at(strongest, table.variable_of[start : start + step], sizes.max(axis=1))
        rows, columns = np.nonzero(sizes >= at_least)
        ends = group_of[table.variable_of[start + rows]], group_of[table.variable_of[columns]]
        group_of = connected_components(coo_array((np.ones(len(rows)), ends), (count, count)), directed=False)[1][
            group_of
        ]
    members = [np.flatnonzero(group_of == group) for group in np.flatnonzero(np.bincount(group_of) > 1)]
    return [
        {"variables": [table.variables[i] for i in group], "strongest": strongest[group].max()} for group in members
    ]


def _unit(X: np.ndarray) -> np.ndarray:
    centred = X - X[0]  # first, so that a constant column becomes exactly 0
    centred -= centred.mean(axis=0)
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(norms > 0, norms, 1)
    return centred
