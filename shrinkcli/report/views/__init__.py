"""One module for each kind of result, whose functions `notes`, `tables` and `plots` take a result."""

from importlib import import_module
from types import ModuleType

from shrinkcli.common.errors import InputError
from shrinkcli.experiments.kinds import KINDS
from shrinkcli.results.data import ResultData


def view_of(result: ResultData) -> ModuleType:
    kind = result.config["kind"]
    if kind not in KINDS:
        raise InputError(f"{result.folder}: unknown kind {kind!r}")
    return import_module(f"{__name__}.{'sweep' if result.config['sweep'] else kind}")
