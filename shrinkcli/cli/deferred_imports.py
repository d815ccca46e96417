"""Puts off modules that our libraries import as they load, but that few commands use.

Only the `shrink` command does this, since the process is its own.
"""

import sys
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# scikit-learn imports the first, which takes a quarter of a second, and SciPy the others.
_SELDOM_USED = {"scipy.stats", "numpy.f2py", "numpy.testing"}


def defer_imports() -> None:
    sys.meta_path.insert(0, _Deferrer())


class _Deferrer(Loader):
    """Answers the first import of each with an empty module, which gives way when anything in it is asked for.

    importlib's LazyLoader would not do, as a second `import` statement already sets it off.
    """

    def __init__(self) -> None:
        self._waiting = set(_SELDOM_USED)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        self._waiting.remove(name)
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__file__=None, __getattr__=partial(_from_real_module, module))


def _from_real_module(stand_in: ModuleType, name: str) -> Any:
    if sys.modules.get(stand_in.__name__) is stand_in:
        del sys.modules[stand_in.__name__]
    return getattr(import_module(stand_in.__name__), name)
