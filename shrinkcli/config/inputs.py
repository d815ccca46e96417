"""The data that settings name: users' files, and arrays or tables held in memory."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import PlainSerializer, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from shrinkcli.config.dotted import mapped


@dataclass(frozen=True, eq=False)
class HeldInput:
    """Data from Python that stands in for a file. A saved result holds it as a file, so that it can be rerun."""

    name: str
    """The file name that the config gives."""
    value: Any
    write: Callable[[Any, Path], object]
    """Writes the value to a path."""
    digest: str
    """Tells this content from any other."""


# By the text that stands for each in a checked config: an absolute path, or a held input's name.
Inputs = dict[str, Path | HeldInput]


@dataclass
class InputFinder:
    """Finds the inputs of one config while it is checked, and remembers them."""

    folder: Path = Path()
    found: Inputs = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    """The absolute path for each path as the user wrote it."""
    users_code: bool = False
    """Whether a `type` names a class that a user has registered."""

    def find(self, written: str) -> Path:
        # Unlike pathlib, os.path leaves a name such as ~$book.csv as it is.
        path = Path(self.folder, os.path.expanduser(written)).resolve()  # noqa: PTH111
        if not path.is_file():
            hint = "" if self.folder.resolve() == Path.cwd() else "; a path in a config starts from the config's folder"
            raise ValueError(f"there is no file {path}{hint}")
        self.found[str(path)], self.spellings[written] = path, str(path)
        return path


def _find_input(given: Any, check: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Path | HeldInput:
    finder = info.context if isinstance(info.context, InputFinder) else InputFinder()
    if isinstance(given, str) and isinstance(held := finder.found.get(given), HeldInput):
        return held
    check(given)
    return finder.find(str(given))


def _text_of(found: Path | HeldInput) -> str:
    return found.name if isinstance(found, HeldInput) else str(found)


InputFile = Annotated[Path, WrapValidator(_find_input), PlainSerializer(_text_of)]
if TYPE_CHECKING:  # only `select` and `identify` hold inputs
    InputData = Path | HeldInput
else:
    InputData = InputFile


def relative_path(path: Path, folder: Path) -> str:
    """The path as seen from the folder, so that a project can move and a result names no home folder."""
    if path.drive != folder.resolve().drive:  # Windows has no relative path between drives
        return str(path)
    return Path(os.path.relpath(path, folder.resolve())).as_posix()


def short_names(inputs: Inputs) -> dict[str, str]:
    """For each file, as much of the end of its path as tells it from the others."""
    paths = {text: path for text, path in inputs.items() if isinstance(path, Path)}
    for length in range(1, max((len(path.parts) for path in paths.values()), default=0) + 1):
        names = {text: "/".join(path.parts[1:][-length:]) for text, path in paths.items()}
        if len(set(names.values())) == len(set(paths.values())):
            return names
    return {}


def renamed(data: Any, names: Mapping[str, str]) -> Any:
    return mapped(data, lambda text: names.get(text, text), str)
