"""One module for each kind of result, with the functions `notes`, `tables` and `plots`."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from shrinkcli.errors import InputError
from shrinkcli.experiments.kinds import KINDS
from shrinkcli.report.table import TextTable

if TYPE_CHECKING:
    from shrinkcli.report.result import Result
    from shrinkcli.report.style import Plot


class View(Protocol):
    def notes(self, result: "Result") -> Iterator[str]: ...

    def tables(self, result: "Result") -> Iterator[TextTable]: ...

    def plots(self, result: "Result") -> Iterator["Plot"]: ...


def view_of(result: "Result") -> View:
    kind = result.config["kind"]
    if kind not in KINDS:
        raise InputError(f"{result.folder}: unknown kind {kind!r}")
    return cast(View, import_module(f"{__name__}.{'sweep' if result.config['sweep'] else kind}"))
