"""The `shrink` command. Each command imports what it needs when it is called, so that `--help` is quick."""

import atexit
import gc
import os
import signal
import sys
import threading
from contextlib import suppress

from shrinkcli.cli.deferred_imports import defer_imports

_DRAWING_COMMANDS = [["run"], ["select"], ["identify"], ["plot"], ["check"]]


def main() -> None:
    # Set before NumPy loads: BLAS threads would fight the workers, and starting them takes time.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # A batch system's SIGTERM gets the same tidy end as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The libraries make nearly this many lasting objects as they load, and scanning those takes up to half a second.
    gc.set_threshold(600_000)
    defer_imports()
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    if sys.argv[1:2] in _DRAWING_COMMANDS and not {"--no-figures", "--help"}.intersection(sys.argv):
        from shrinkcli.report import drawing_process

        drawing_process.start()
    is_done = threading.Event()
    atexit.register(lambda: _exit_now(0) if is_done.is_set() else None)  # first, so that it runs after all others
    from shrinkcli.cli.app import app

    try:
        app(prog_name="shrink")
    except SystemExit as end:
        if end.code in (1, 2, 130) and threading.active_count() > 1:
            _exit_now(end.code)  # a thread inside a kernel cannot be stopped, and Python would wait for it
        # Freeing every object would be a tenth of a short command. Only a plug-in may rely on that to close a file.
        if end.code == 0 and not any(word.startswith("--plugin") for word in sys.argv):
            is_done.set()
        gc.freeze()
        raise


def _exit_now(status: int) -> None:
    with suppress(OSError):  # if the output is lost, Python's usual exit says so
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
