"""How a command ends when it cannot finish: one line, no traceback."""

import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NoReturn

from shrinkcli.common.errors import InputError
from shrinkcli.common.text import one_line
from shrinkcli.report.drawing_pool import drawing_ahead
from shrinkcli.runner.plugins import Plugin, read_plugins, using_plugins

_RESUME = "Earlier results are untouched; repeat a run to go on from its finished work."


@contextmanager
def running_command(plugin_paths: list[Path] | None, *, draws: bool = False) -> Iterator[list[Plugin]]:
    """Load the plug-ins, and turn what a user can mend into a message and an exit code."""
    try:
        plugins = read_plugins(plugin_paths or [])
        with drawing_ahead() if draws else nullcontext(), using_plugins(plugins):
            yield plugins
    except (InputError, NotImplementedError) as error:  # the second: a plug-in lacks a method
        _fail(2, str(error))
    except OSError as error:
        _fail(2, f"{error.filename}: {error.strerror}" if error.filename else f"{error.strerror or error}. {_RESUME}")
    except ArithmeticError as error:
        _fail(1, ": ".join([*getattr(error, "__notes__", []), str(error)]))
    except MemoryError as error:
        _fail(2, f"out of memory. {error} Make the job smaller, or lower --jobs.")
    except BrokenExecutor as error:
        _fail(1, f"the workers were lost: {error} {_RESUME}")
    except KeyboardInterrupt:
        _fail(130, f"interrupted. {_RESUME}")


def _fail(code: int, message: str) -> NoReturn:
    print(f"shrink: {one_line(message)}", file=sys.stderr)
    raise SystemExit(code)
