"""Sparse adaptive filters, robust lasso regression, and the experiments that test them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shrinkcli.common.process_state import callers_warning_filters

if TYPE_CHECKING:
    from shrinkcli.api.identify import identify
    from shrinkcli.api.predict import predict
    from shrinkcli.api.result import Result, load
    from shrinkcli.api.running import run
    from shrinkcli.api.select import select

__version__ = "0.3.0"
__all__ = ["Result", "identify", "load", "predict", "run", "select"]

_HOMES = {
    "run": "api.running",
    "select": "api.select",
    "predict": "api.predict",
    "identify": "api.identify",
    "load": "api.result",
    "Result": "api.result",
}


def __getattr__(name: str) -> Any:
    """Import each name at its first use, so that `import shrinkcli` is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with callers_warning_filters:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
