"""Users' Python files, which register filters, scenarios and regressors."""

import hashlib
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from shrinkcli.common.errors import InputError
from shrinkcli.config.registry import added_classes, remove_classes

_PREFIX = "shrink_plugin_"
_loading = threading.RLock()
# For each file: the version that was loaded last, and the classes that it registered.
_loaded: dict[Path, tuple["Plugin", dict[tuple[str, str], type]]] = {}


@dataclass(frozen=True)
class Plugin:
    """The source travels with each chunk, so workers need no copy of the file."""

    path: str
    source: bytes

    @property
    def module_name(self) -> str:
        return _PREFIX + hashlib.sha256(self.source).hexdigest()[:16]

    def load(self) -> None:
        """Make the file's names stand for this version's classes, whatever was registered before."""
        with _loading:
            earlier, classes = _loaded.get(path := Path(self.path).resolve(), (self, {}))
            in_force = dict(classes.items() & added_classes().items())
            if earlier == self and classes and in_force == classes:
                return
            remove_classes(in_force)
            for version in earlier, self:
                sys.modules.pop(version.module_name, None)
            before = added_classes()
            self.define()
            _loaded[path] = self, {key: cls for key, cls in added_classes().items() if before.get(key) is not cls}

    def define(self) -> None:
        """Enough for a worker, which finds a class by its module and not by its registered name."""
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
def using_plugins(plugins: Sequence[Plugin], load: Callable[[Plugin], None] = Plugin.load) -> Iterator[None]:
    """Load plug-ins, and report an exception that passes through one by its line there."""
    try:
        for plugin in plugins:
            load(plugin)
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
