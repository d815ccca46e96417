"""Which variables of a table are strongly correlated."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shrinkcli.inference.data import Data
from shrinkcli.inference.statistics import standardised
from shrinkcli.sources.tables.table import Table

_BLOCK_CELLS = 1_000_000
_COPY = 1 - 1e-10
_MOST_COPIES = 6


def correlation(table: Table, first: str, second: str) -> float:
    """Pearson's r. For categories, that of the two levels which are most alike."""
    left, right = (table.X[:, table.variable_of == table.variables.index(name)] for name in (first, second))
    products = (standardised(left).T @ standardised(right)).ravel()
    return float(products[np.abs(products).argmax()])


def correlations(data: Data, at_least: float) -> tuple[list[dict[str, Any]], list[tuple[str, str]]]:
    """Sets of variables joined by chains of strong correlations, and some pairs of columns that are nearly copies."""
    table, columns, count = data.table, data.columns_of(), len(data.table.variables)
    Z, variable_of = standardised(data.cells(data.all_rows(), columns)), table.variable_of[columns]
    group_of, strongest, copies = np.arange(count), np.zeros(count), []
    step = max(1, _BLOCK_CELLS // max(len(columns), 1))  # a wide table's whole matrix would dwarf the table
    for start in range(0, len(columns), step):
        sizes = np.abs(Z[:, start : start + step].T @ Z[:, start:])
        firsts, seconds = np.nonzero(sizes >= at_least - 1e-12)
        found, firsts, seconds = sizes[firsts, seconds], firsts + start, seconds + start
        pairs = variable_of[firsts] < variable_of[seconds]
        ends = variable_of[firsts[pairs]], variable_of[seconds[pairs]]
        np.maximum.at(strongest, ends[0], found[pairs])
        edges = coo_array((np.ones(pairs.sum()), (group_of[ends[0]], group_of[ends[1]])), (count, count))
        group_of = connected_components(edges, directed=False)[1][group_of]
        for pair in np.flatnonzero(pairs & (found > _COPY))[:_MOST_COPIES]:
            copies.append((table.columns[columns[firsts[pair]]], table.columns[columns[seconds[pair]]]))
    members = [np.flatnonzero(group_of == group) for group in np.flatnonzero(np.bincount(group_of) > 1)]
    groups = [{"variables": [table.variables[i] for i in own], "strongest": strongest[own].max()} for own in members]
    return groups, copies
