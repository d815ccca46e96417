"""The tables that a selection can be made on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from shrinkcli.registry import Registry
from shrinkcli.settings import InputFile
from shrinkcli.sources.table import Table, read_table


class Dataset:
    def load(self) -> Table:
        raise NotImplementedError


@dataclass
class Boston(Dataset):
    """Boston housing (Harrison and Rubinfeld, 1978): 506 tracts, 13 predictors, and the target `medv`."""

    def load(self) -> Table:
        return read_table(Path(__file__).with_name("data") / "boston.csv", "medv")


@dataclass
class TableFile(Dataset):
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
