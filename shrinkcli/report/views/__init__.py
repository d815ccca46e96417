"""One module for each kind of result, with the functions `notes`, `tables` and `plots`."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from shrinkcli.errors import InputError
from shrinkcli.experiments.kinds import KINDS
from shrinkcli.experiments.storage.files import Stored
from shrinkcli.report.table import Table

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot


class View(Protocol):
    def notes(self, stored: Stored) -> Iterator[str]: ...

    def tables(self, stored: Stored) -> Iterator[Table]: ...

    def plots(self, stored: Stored) -> Iterator["Plot"]: ...


def view_of(stored: Stored) -> View:
    kind = stored.config["kind"]
    if kind not in KINDS:
        raise InputError(f"{stored.folder}: unknown kind {kind!r}")
    return cast(View, import_module(f"{__name__}.{'sweep' if stored.config['sweep'] else kind}"))
