"""A second process that loads matplotlib while a command is still starting, and later draws on all cores.

A command starts on one core, and loading matplotlib and its fonts takes as long as that start. This module is imported
before anything heavy, so that the fork is early and cheap.
"""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import Any

Map = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_MOST_PROCESSES = 4

_connection: Connection | None = None


def start() -> None:
    """Call this before any thread exists. Where forking is unsafe or there is one core, it does nothing."""
    global _connection
    if sys.platform == "linux" and _cores() > 1:
        with suppress(OSError):
            _connection = _fork(_serve)


def submit(draw: Callable[[Map], Any]) -> Callable[[], Any]:
    """Return a function that waits for `draw(map)`. The other process, if it is there, starts at once on all cores."""
    global _connection
    connection, _connection = _connection, None  # until the answer is read, so that none is taken for another's
    if connection:
        with suppress(OSError):
            connection.send(draw)

    def wait() -> Any:
        global _connection
        if connection:
            with suppress(OSError, EOFError):  # it failed or was killed; an error in drawing is raised again below
                answer, _connection = connection.recv(), connection
                return answer
        return draw(lambda work, items: list(map(work, items)))

    return wait


def _serve(connection: Connection) -> None:
    from shrinkcli.report.figures import warm_up

    warm_up()
    while True:
        connection.send(connection.recv()(_forked_map))


def _forked_map(work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    """Each process takes the next item that is left. They inherit the items, which need not be pickled."""
    turns, writer = os.pipe()
    os.write(writer, bytes(range(len(items))))
    os.close(writer)

    def share() -> dict[int, Any]:
        return {turn[0]: work(items[turn[0]]) for turn in iter(partial(os.read, turns, 1), b"")}

    others = [_fork(lambda parent: parent.send(share())) for _ in items[1 : min(_cores(), _MOST_PROCESSES)]]
    done = share()
    for other in others:
        done |= other.recv()
    os.close(turns)
    return [done[turn] for turn in range(len(items))]


def _cores() -> int:
    return len(os.sched_getaffinity(0))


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
