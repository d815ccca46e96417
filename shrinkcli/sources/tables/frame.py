"""A pandas DataFrame as the columns that a file would give, so that both are typed and coded by the same rules."""

import csv
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shrinkcli.config.inputs import HeldInput
from shrinkcli.sources.tables.cells import Origin, cell_text
from shrinkcli.sources.tables.column import Column
from shrinkcli.sources.tables.header import positions_of
from shrinkcli.sources.tables.missing import NONE_DECLARED, MissingValues
from shrinkcli.sources.tables.numbers import Mark


@dataclass(eq=False, kw_only=True)
class _NumberColumn(Column):
    """It becomes text only for a message, or to be read as a category."""

    series: Any
    mark: Mark

    def bare_numbers(self) -> NDArray[np.float64]:
        values = self.series.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.where(np.isinf(values), np.nan, values)

    def cells(self) -> Iterator[str]:
        return _texts(self.series, self.mark)


def held_table(frame: Any, settings: dict[str, Any]) -> tuple[HeldInput, dict[str, Any]]:
    """Return a copy of the frame as an input, and a `TableFile`'s settings completed so that they name it.

    A saved result holds the copy as a CSV file, which reads back as the same table. Excluded columns are left empty.
    """
    mark: Mark = settings.get("decimal") or "."
    columns = frame_columns(frame, mark)
    origin, names = columns[0].origin, [column.name for column in columns]

    def positions(key: str, given: Sequence[object]) -> set[int]:
        return {at for name in given if name is not None for at in positions_of(origin, str(name), names, key)}

    unused = positions("exclude", settings.get("exclude", ())) - positions("groups", [settings.get("groups")])
    digest = hashlib.sha256(repr((names, origin.index)).encode())
    for column in columns:
        digest.update(column.plain.tobytes() if isinstance(column, _NumberColumn) else repr(column.pieces).encode())
    held = HeldInput("table.csv", frame.copy(), partial(_write_csv, mark=mark, unused=unused), digest.hexdigest())
    # A CSV file has no types, so the settings must say which columns are categories.
    target = positions("target", [settings["target"]])
    typed = [column.name for column in columns if column.declared_category and column.position not in target]
    categorical = list(dict.fromkeys([*map(str, settings.get("categorical", ())), *typed]))
    return held, settings | {"path": held.name, "categorical": categorical}


def _write_csv(frame: Any, path: Path, mark: Mark, unused: set[int]) -> None:
    columns = frame_columns(frame, mark)
    cells = [[column.name, *([""] * len(frame) if column.position in unused else column.cells())] for column in columns]
    if labels := columns[0].origin.index:
        cells.insert(0, ["", *labels])
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip(*cells, strict=True))


def frame_columns(frame: Any, mark: Mark, missing: MissingValues = NONE_DECLARED) -> list[Column]:
    if not isinstance(frame, pd.DataFrame):
        given = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
        fix = "; call its to_pandas()" if hasattr(frame, "to_pandas") else ""
        raise TypeError(f"a table is a path or a pandas DataFrame, not {given}{fix}")
    index = None if frame.index.equals(pd.RangeIndex(len(frame))) else [_label_text(label) for label in frame.index]
    origin = Origin(Path("the DataFrame"), in_memory=True, index=index)
    if frame.empty:
        raise origin.error("there are no rows, or no columns.")
    lines = range(1, len(frame) + 1)
    columns: list[Column] = []
    for position, (label, series) in enumerate(frame.items()):
        place = origin, position, _label_text(label), lines, missing
        if series.dtype.kind in "iuf":
            columns.append(_NumberColumn(*place, series=series, mark=mark))
            continue
        column = Column(*place, declared_category=isinstance(series.dtype, pd.CategoricalDtype))
        column.extend(list(_texts(series, mark)))
        columns.append(column)
    return columns


def _texts(series: Any, mark: Mark) -> Iterator[str]:
    return (cell_text(value, mark) for value in series.astype(object).where(series.notna(), None))


def _label_text(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(cell_text(part, ".") for part in parts).strip()
