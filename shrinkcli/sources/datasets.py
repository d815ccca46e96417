"""The tables that a selection can be made on."""

from dataclasses import dataclass
from typing import Literal, Protocol

from shrinkcli.registry import Registry
from shrinkcli.settings import InputFile
from shrinkcli.sources.boston import Boston
from shrinkcli.sources.tables.table import Table, read_table


class Dataset(Protocol):
    def load(self) -> Table: ...


@dataclass
class TableFile:
    """Your own CSV, TSV or xlsx table."""

    path: InputFile
    """The file."""
    target: str
    """The column to predict."""
    exclude: tuple[str, ...] = ()
    """Columns to leave out."""
    categorical: tuple[str, ...] = ()
    """Columns to read as categories, whatever they hold."""
    sheet: str | None = None
    """The sheet of a workbook."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves it open."""
    encoding: str | None = None
    """The encoding of a text file, such as `cp1251`."""

    def load(self) -> Table:
        return read_table(**vars(self))


DATASETS = Registry[Dataset]("data source", {"boston": Boston, "file": TableFile})
