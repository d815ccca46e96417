"""The `shrink` command. Each command imports what it needs when it is called, so that `--help` is quick."""

import gc
import os
import signal
import threading

from shrinkcli.cli.app import run_command


def main() -> None:
    """Set up a process of our own, and run the command in it."""
    # Set before NumPy loads: BLAS threads would fight the workers, and starting them takes time.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # A batch system's SIGTERM gets the same tidy end as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The libraries make nearly this many lasting objects as they load, and scanning those takes up to half a second.
    gc.set_threshold(600_000)
    status = run_command()
    if status and threading.active_count() > 1:
        os._exit(status)  # a thread inside a kernel cannot be stopped, and Python would wait for it
    gc.freeze()
    raise SystemExit(status)
