"""Standard output and error that may have no reader. A command still finishes its work, and writes its results."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


@contextmanager
def readers_may_leave() -> Iterator[None]:
    """Python gives None for a stream that was closed before the start."""
    with (
        open(os.devnull, "w") as nowhere,  # noqa: PTH123
        redirect_stdout(_Stream(sys.stdout or nowhere, nowhere)),
        redirect_stderr(_Stream(sys.stderr or nowhere, nowhere)),
    ):
        yield


class _Stream:
    def __init__(self, stream: TextIO, nowhere: TextIO) -> None:
        self._stream, self._nowhere = stream, nowhere
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:  # as when `head` has its lines
            os.dup2(self._nowhere.fileno(), self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
