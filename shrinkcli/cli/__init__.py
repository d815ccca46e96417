"""The `shrink` command. Each command imports what it needs when it is called, so that `--help` is quick."""

import gc
import os
import signal
import sys
import threading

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
    from shrinkcli.cli.app import app

    try:
        app(prog_name="shrink")
    except SystemExit as end:
        if end.code not in (1, 2, 130) or threading.active_count() == 1:
            gc.freeze()
            raise
        # A thread inside a kernel cannot be stopped, and Python would wait for it.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(end.code)
