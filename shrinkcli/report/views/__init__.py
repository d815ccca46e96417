"""One module for each kind of result, with the functions `notes`, `tables` and `plots`."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from shrinkcli.common.errors import InputError
from shrinkcli.experiments.kinds import KINDS
from shrinkcli.report.table import TextTable

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot
    from shrinkcli.results.data import ResultData


class View(Protocol):
    def notes(self, result: "ResultData") -> Iterator[str]: ...

    def tables(self, result: "ResultData") -> Iterator[TextTable]: ...

    def plots(self, result: "ResultData") -> Iterator["Plot"]: ...


def view_of(result: "ResultData") -> View:
    kind = result.config["kind"]
    if kind not in KINDS:
        raise InputError(f"{result.folder}: unknown kind {kind!r}")
    return cast(View, import_module(f"{__name__}.{'sweep' if result.config['sweep'] else kind}"))
