"""Users' Python files, which register filters, scenarios and regressors."""

import hashlib
import sys
import threading
import traceback
import types
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from shrinkcli.common.errors import InputError

_PREFIX = "shrink_plugin_"
_loading = threading.Lock()


@dataclass(frozen=True)
class Plugin:
    """The source travels with each chunk, so workers need no copy of the file."""

    path: str
    source: bytes

    @property
    def module_name(self) -> str:
        return _PREFIX + hashlib.sha256(self.source).hexdigest()[:16]

    def load(self) -> None:
        with _loading:
            if self.module_name not in sys.modules:
                module = sys.modules[self.module_name] = types.ModuleType(self.module_name)
                vars(module).update(__file__=self.path, __plugin__=self)
                try:
                    exec(compile(self.source, self.path, "exec"), module.__dict__)
                except BaseException:
                    del sys.modules[self.module_name]
                    raise


@contextmanager
def using_plugins(plugins: Sequence[Plugin]) -> Iterator[None]:
    """Load plug-ins, and report an exception that passes through one by its line there."""
    try:
        for plugin in plugins:
            plugin.load()
        yield
    except (Exception, SystemExit) as error:
        if message := _place_in(plugins, error):
            raise InputError(message) from None
        raise


def _place_in(plugins: Sequence[Plugin], error: BaseException) -> str | None:
    if error.__cause__ and (message := _place_in(plugins, error.__cause__)):
        return message
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((str(error.filename), error.lineno))
    sources = {plugin.path: plugin.source for plugin in plugins}
    for path, line in reversed(places):
        if path in sources and line:
            code = b"".join(sources[path].splitlines()[line - 1 : line]).decode(errors="replace").strip()
            return f"{path}, line {line}: {type(error).__name__}: {error}, in `{code}`"
    return None


def loaded_plugins() -> list[Plugin]:
    """In a notebook, a class stays registered after the run that loaded its file."""
    return [module.__plugin__ for name, module in list(sys.modules.items()) if name.startswith(_PREFIX)]


def read_plugins(paths: Sequence[Path]) -> list[Plugin]:
    return [Plugin(str(path), path.read_bytes()) for path in paths]
