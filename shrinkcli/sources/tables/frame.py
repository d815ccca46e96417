"""A pandas DataFrame as the columns that a file would give, so that both are typed and coded by the same rules."""

from pathlib import Path
from typing import Any

import pandas as pd

from shrinkcli.sources.tables.cells import Origin, cell_text
from shrinkcli.sources.tables.column import Column, NumberColumn
from shrinkcli.sources.tables.numbers import Mark

ORIGIN = Origin(Path("the DataFrame"), in_memory=True)


def frame_columns(frame: Any, mark: Mark) -> list[Column]:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"a table is a path or a pandas DataFrame, not {type(frame).__name__}")
    if frame.empty:
        raise ORIGIN.error("there are no rows, or no columns.")
    lines = range(1, len(frame) + 1)
    columns: list[Column] = []
    for position, (label, series) in enumerate(frame.items()):
        place = ORIGIN, position, _label_text(label), lines
        if series.dtype.kind in "iuf":
            columns.append(NumberColumn(*place, series=series))
            continue
        column = Column(*place, declared_category=isinstance(series.dtype, pd.CategoricalDtype))
        column.extend([cell_text(value, mark) for value in series.astype(object).where(series.notna(), None)])
        columns.append(column)
    return columns


def index_labels(frame: Any) -> list[str] | None:
    """Return the rows' labels, unless they only count from 0."""
    return None if frame.index.equals(pd.RangeIndex(len(frame))) else [_label_text(label) for label in frame.index]


def _label_text(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(cell_text(part, ".") for part in parts).strip()
