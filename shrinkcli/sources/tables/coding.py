"""How variables become the columns of a design matrix. The coding is plain JSON data, so that a result can store it.

A variable is `{"name", "kind": "number", "unit", "shown_as_percent"}`, `{"name", "kind": "boolean"}` or
`{"name", "kind": "category", "baseline", "levels", "spellings", "exact"}`. A category has one 0/1 column for each of
its `levels`, which leave out the baseline. `spellings` maps each merged spelling to its level. `dropped`, if
it is there, lists the levels that only dropped rows had.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Variable = dict[str, Any]


def column_names(variable: Variable) -> list[str]:
    if variable["kind"] == "category":
        return [f"{variable['name']}={level}" for level in variable["levels"]]
    return [variable["name"]]


def design_matrix(variables: Sequence[Variable], values: Sequence[NDArray], rows: int) -> NDArray[np.float64]:
    """A category's values count its `levels` from 1, and are 0 for the baseline."""
    widths = [len(variable["levels"]) if variable["kind"] == "category" else 1 for variable in variables]
    X = np.zeros((rows, sum(widths)))
    start = 0
    for variable, value, width in zip(variables, values, widths, strict=True):
        if variable["kind"] == "category":
            marked = np.flatnonzero(value > 0)
            X[marked, start + value[marked] - 1] = 1
        else:
            X[:, start] = value
        start += width
    return X
