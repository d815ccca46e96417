"""Which variables of a table are strongly correlated."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shrinkcli.inference.data import Data
from shrinkcli.inference.statistics import standardised
from shrinkcli.sources.tables.table import Table

_BLOCK_CELLS = 1_000_000


def correlation(table: Table, first: str, second: str) -> float:
    """Pearson's r. For categories, that of the two levels which are most alike."""
    left, right = (table.X[:, table.variable_of == table.variables.index(name)] for name in (first, second))
    products = (standardised(left).T @ standardised(right)).ravel()
    return float(products[np.abs(products).argmax()])


def correlated_groups(data: Data, at_least: float) -> list[dict[str, Any]]:
    """Sets of variables that are joined by chains of strong correlations."""
    table, columns, count = data.table, data.columns_of(), len(data.table.variables)
    Z, variable_of = standardised(table.X[:, columns]), table.variable_of[columns]
    group_of, strongest = np.arange(count), np.zeros(count)
    step = max(1, _BLOCK_CELLS // max(len(columns), 1))  # a wide table's whole matrix would dwarf the table
    for start in range(0, len(columns), step):
        sizes = np.abs(Z[:, start : start + step].T @ Z[:, start:])
        strong = np.nonzero(sizes >= at_least - 1e-12)
        firsts, seconds = (variable_of[start + places] for places in strong)
        np.maximum.at(strongest, firsts, sizes[strong] * (firsts < seconds))
        edges = coo_array((np.ones(len(firsts)), (group_of[firsts], group_of[seconds])), (count, count))
        group_of = connected_components(edges, directed=False)[1][group_of]
    members = [np.flatnonzero(group_of == group) for group in np.flatnonzero(np.bincount(group_of) > 1)]
    return [{"variables": data.names(own), "strongest": strongest[own].max()} for own in members]
