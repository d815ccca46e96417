"""A second process that loads matplotlib while a command is still starting, and later draws on all cores.

A command starts on one core, and loading matplotlib and its fonts takes as long as that start. This module is imported
before anything heavy, so that the fork is early and cheap.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import Any

_MOST_SHARES = 4

_connection: Connection | None = None


def start() -> None:
    """Call this before any thread exists. Where forking is unsafe or there is one core, it does nothing."""
    global _connection
    if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        with suppress(OSError):
            _connection = _fork(_serve)


def in_shares(draw: Callable[[int, int], Any]) -> list[Any]:
    """The values of `draw(share, shares)` for every share. They come from the other process if it is there."""
    global _connection
    if _connection is not None:
        try:
            _connection.send(draw)
            return list(_connection.recv())
        except (OSError, EOFError):  # it failed or was killed; an error in drawing will now be raised here
            _connection = None
    return [draw(0, 1)]


def _serve(connection: Connection) -> None:
    from shrinkcli.machine import granted_cores
    from shrinkcli.report.figures import load_fonts

    load_fonts()
    shares = min(granted_cores(), _MOST_SHARES)
    while True:
        draw = connection.recv()
        others = [_fork(partial(_answer, draw, share, shares)) for share in range(1, shares)]
        connection.send([draw(0, shares), *(other.recv() for other in others)])


def _answer(draw: Callable[[int, int], Any], share: int, shares: int, connection: Connection) -> None:
    connection.send(draw(share, shares))


def _fork(serve: Callable[[Connection], None]) -> Connection:
    """The child writes no file and prints nothing, and it ends once its parent's end of the pipe is closed."""
    ours, theirs = Pipe()
    if os.fork() == 0:
        try:
            ours.close()
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            serve(theirs)
        finally:
            os._exit(0)
    theirs.close()
    return ours
