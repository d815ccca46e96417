"""Work on its way to another process or machine."""

import functools
import hashlib
import pickle
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle  # it can send a class that was defined in a notebook
from threadpoolctl import threadpool_limits

from shrinkcli.common.errors import InputError
from shrinkcli.runner.plugins import Plugin, loaded_plugins, using_plugins

Work = Callable[[Any], Any]
# Starts a task, and returns a function that waits for its result.
Start = Callable[[Any], Callable[[], Any]]

# Another release of any of these can change the last digits.
NUMERICAL_LIBRARIES = ["numpy", "scipy", "numba", "scikit-learn"]
SAME_EVERYWHERE = "install the same Python, shrinkcli and libraries everywhere"


def packed(work: Work) -> list[bytes]:
    """The work with its plug-ins, and then each large array, so that a cluster can tell a table that it has."""
    arrays: list[pickle.PickleBuffer] = []

    def stays_inside(array: pickle.PickleBuffer) -> bool:
        if is_large := array.raw().nbytes >= 2**15:
            arrays.append(array)
        return not is_large

    pickled = cloudpickle.dumps(work, 5, buffer_callback=stays_inside)
    return [pickle.dumps((environment(), loaded_plugins(), pickled)), *(array.raw().tobytes() for array in arrays)]


def work_on(parts: Sequence[bytes], pickled_task: bytes) -> Any:
    sender, plugins, pickled = pickle.loads(parts[0])
    for name, own in environment().items():
        if own != sender[name]:
            raise InputError(f"a worker has {name} {own}, not {sender[name]}; {SAME_EVERYWHERE}")
    with using_plugins(plugins, Plugin.define):  # their classes must exist before the work is unpickled
        # Copies, because arrays over read-only bytes would need kernels of their own.
        work = pickle.loads(pickled, buffers=map(bytearray, parts[1:]))
        _use_one_thread(len(sys.modules))
        return work(pickle.loads(pickled_task))


@functools.cache
def environment() -> dict[str, str]:
    """The versions of the package, edits included, and of its numerical libraries."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    digest = hashlib.sha256(b"".join(sources).replace(b"\r", b"")).hexdigest()[:16]
    return {"shrinkcli": digest} | {name: version(name) for name in NUMERICAL_LIBRARIES}


@functools.lru_cache(1)
def _use_one_thread(modules_loaded: int) -> None:
    """The search for thread pools is slow, so it is repeated only after new imports."""
    threadpool_limits(1)
