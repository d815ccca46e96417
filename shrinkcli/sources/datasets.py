"""The tables that a selection can be made on."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator

from shrinkcli.config.inputs import HeldInput, InputData
from shrinkcli.config.registry import Registry
from shrinkcli.sources.boston import Boston
from shrinkcli.sources.tables.table import Table, read_table


def _listed(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


@dataclass
class TableFile:
    """Your own CSV, TSV or xlsx table."""

    path: InputData
    """The file."""
    target: str
    """The column to predict."""
    exclude: tuple[str, ...] = ()
    """Columns to leave out."""
    categorical: tuple[str, ...] = ()
    """Columns to read as categories, with their values exactly as written."""
    missing: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    """Values that stand for a missing one, such as -999. `none` keeps such values as numbers."""
    groups: str | None = None
    """A column that says which rows belong together, such as those of one subject."""
    sheet: str | None = None
    """The sheet of a workbook."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves it open."""
    encoding: str | None = None
    """The encoding of a text file, such as `cp1251`."""

    def load(self) -> Table:
        options = dict(vars(self))
        source = options.pop("path")
        return read_table(source.value if isinstance(source, HeldInput) else source, **options)


Dataset = Boston | TableFile
DATASETS = Registry[Dataset]("data source", {"boston": Boston, "file": TableFile})
