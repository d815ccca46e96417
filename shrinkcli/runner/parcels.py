"""Work on its way to another process. Its large parts, such as a table, travel apart, once to each worker."""

import functools
import hashlib
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits

from shrinkcli.common.errors import InputError
from shrinkcli.runner.plugins import Plugin, loaded_plugins, using_plugins

# Another release of any of these can change the last digits.
NUMERICAL_LIBRARIES = ["numpy", "scipy", "numba", "scikit-learn"]
MOST_KEPT_PARTS = 16
_LARGE_BYTES = 1 << 15

_kept: dict[str, bytes] = {}


class PartsLost(Exception):
    """This worker lacks a large part that was sent earlier."""


@dataclass(frozen=True)
class Parcel:
    head: tuple[str, Sequence[Plugin], list[bytes | str]]
    """The sender's environment, its plug-ins, and the pickled work with its buffers. A text is a large part's key."""
    parts: dict[str, bytes]

    @classmethod
    def of(cls, work: Callable[[Any], Any]) -> Self:
        import cloudpickle  # it can send a class that was defined in a notebook

        buffers: list[pickle.PickleBuffer] = []

        def in_band(buffer: pickle.PickleBuffer) -> bool:
            if large := buffer.raw().nbytes >= _LARGE_BYTES:
                buffers.append(buffer)
            return not large

        pickled = cloudpickle.dumps(work, 5, buffer_callback=in_band)
        pieces: list[bytes | str] = []
        parts = {}
        for piece in [pickled, *(buffer.raw().tobytes() for buffer in buffers)]:
            if len(piece) < _LARGE_BYTES:
                pieces.append(piece)
            else:
                pieces.append(key := hashlib.sha256(piece).hexdigest())
                parts[key] = piece
        return cls((environment(), loaded_plugins(), pieces), parts)

    def message(self, task: Any) -> bytes:
        import cloudpickle

        return pickle.dumps((*self.head, cloudpickle.dumps(task)))


def work_on(message: bytes, parts: Mapping[str, bytes]) -> Any:
    """What a worker does with a message."""
    sender, plugins, pieces, task = pickle.loads(message)
    if sender != environment():
        raise InputError("a worker has another version of shrinkcli or its libraries; install the same ones everywhere")
    if any(isinstance(piece, str) and piece not in parts for piece in pieces):
        raise PartsLost
    # Copies, because arrays over read-only bytes would need kernels of their own.
    pickled, *buffers = (bytearray(parts[piece]) if isinstance(piece, str) else piece for piece in pieces)
    with using_plugins(plugins):  # their classes must exist before the work is unpickled
        work = pickle.loads(pickled, buffers=buffers)
        _use_one_thread(len(sys.modules))
        return work(pickle.loads(task))


def work_and_keep(message: bytes, new: dict[str, bytes], stale: Sequence[str]) -> Any:
    """For a local worker, which has to keep the large parts itself."""
    for key in stale:
        _kept.pop(key, None)
    _kept.update(new)
    return work_on(message, _kept)


@functools.cache
def environment() -> str:
    """Identifies this version of the package, edits included, and of its numerical libraries."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    releases = " ".join(map(version, NUMERICAL_LIBRARIES))
    return hashlib.sha256(b"".join([*sources, releases.encode()]).replace(b"\r", b"")).hexdigest()


@functools.lru_cache(1)
def _use_one_thread(modules_loaded: int) -> None:
    """The search for thread pools is slow, so it is repeated only after new imports."""
    threadpool_limits(1)
