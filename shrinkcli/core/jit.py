"""The one way that this package compiles a function."""

import contextlib
import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough to vectorise sums; full fastmath would assume NaN away.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    config: Any = numba.config  # its attributes appear only at run time
    users_folder = config.CACHE_DIR
    # numba watches only the function's own file, so the folder's name covers the files that it imports.
    config.CACHE_DIR = str(Path(users_folder or user_cache_dir("shrink"), _fingerprint(function.__module__)))
    with contextlib.suppress(RuntimeError):  # nowhere to write: compile in each process
        compiled.enable_caching()
    config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It has no Python entry point, which saves compile time."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


@functools.cache
def _fingerprint(module: str) -> str:
    """Hash the source of a module and of every module of this package that it imports from."""
    modules, digest = [module], hashlib.sha256()
    for name in modules:
        source = Path(str(sys.modules[name].__file__)).read_text(encoding="utf-8")
        digest.update(source.encode())
        imported = re.findall(r"^from (shrinkcli[\w.]*) import", source, flags=re.MULTILINE)
        modules += [other for other in dict.fromkeys(imported) if other not in modules]
    return digest.hexdigest()[:16]
