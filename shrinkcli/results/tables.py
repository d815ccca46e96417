"""A result's tables, in memory and as CSV files."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np
import pandas as pd

from shrinkcli.results.digits import rounded
from shrinkcli.results.files import replacing

# Spreadsheets run a cell that starts like a formula, and show one behind an apostrophe as text.
_FORMULA = re.compile(r"^(?=\s*[=+\-@']|[\t\r])")


def as_stored(table: pd.DataFrame) -> pd.DataFrame:
    """The table as its file will give it back."""
    stored = table.reset_index(drop=True).infer_objects()
    for place, dtype in enumerate(stored.dtypes):
        column = stored.iloc[:, place]
        if dtype.kind == "f":
            values = rounded(column.to_numpy(float))
            whole = np.all((values == np.trunc(values)) & (np.abs(values) < 1e15))
            stored.isetitem(place, values.astype(np.int64) if whole else values)
        elif dtype.kind not in "biu":
            stored.isetitem(place, _as_text(column))
    return stored


def text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, dtype in table.dtypes.items() if dtype.kind not in "biuf"]


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        with_text_cells(table, _shielded).to_csv(file, index=False, float_format="%.15g", lineterminator="\n")


def read_csv(path: Path, texts: Collection[str]) -> pd.DataFrame:
    """The columns named in `texts` stay text, even where they look like numbers."""
    types = dict.fromkeys(map(_shielded, texts), str)
    table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    table = with_text_cells(table, _unshielded)
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biuf":
            table.isetitem(place, _as_text(table.iloc[:, place]))
    return table


def with_text_cells(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """A copy in which each header and each cell of text has been changed."""
    changed = table.rename(columns=lambda name: change(name) if isinstance(name, str) else name)
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biuf":
            changed.isetitem(place, _with_texts(table.iloc[:, place], change))
    return changed


def _with_texts(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """A long column has few different texts, and most often none of them changes."""
    new = {text: other for text in column.unique() if isinstance(text, str) and (other := change(text)) != text}
    return column.map(lambda cell: new.get(cell, cell)) if new else column


def _as_text(column: pd.Series) -> pd.Categorical:
    """Categories in their order of appearance, which is the config's order for methods."""
    codes, values = pd.factorize(column)
    # Two values may read the same, as 1 and "1" do, and an empty one is missing.
    merged, texts = pd.factorize(np.array([str(value) or None for value in values], dtype=object))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], list(texts))


def _shielded(cell: str) -> str:
    return _FORMULA.sub("'", cell, count=1)


def _unshielded(cell: str) -> str:
    return cell.removeprefix("'")
