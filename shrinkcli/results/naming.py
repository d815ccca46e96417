"""The default folder of a result: `results/NAME`, unless a result from another source is there."""

from pathlib import Path

from shrinkcli.common.errors import InputError
from shrinkcli.common.text import file_stem
from shrinkcli.results.files import CONFIG
from shrinkcli.results.folder import finish_publishing, is_vacant
from shrinkcli.results.manifest import Manifest
from shrinkcli.results.reading import read_headers
from shrinkcli.results.source import Source

_PARENT = Path("results")


def usual_folder(name: str) -> Path:
    return _PARENT / file_stem(name)


def default_folder(name: str, source: Source) -> Path:
    """The folder that holds this source's last result, or else a vacant one whose name tells it from the first."""
    first = usual_folder(name)

    def folders(unlike: Source | None) -> list[Path]:
        suffixes = [suffix for suffix in source.suffixes(unlike) if suffix and suffix not in name.split("-")]
        return [first, *(usual_folder(f"{name}-{suffix}") for suffix in [*suffixes, source.code(first)])]

    for folder in folders(None):
        if stored_source(folder) == source:
            return folder
    other = stored_source(first)
    for folder in folders(other):
        if is_vacant(folder) and (folder == first or not folder.is_symlink()):
            return folder
    raise InputError(f"{folder}: taken by another result; choose a folder with --out")


def stored_source(folder: Path) -> Source | None:
    """It is known even if the result's other files have been edited."""
    try:
        finish_publishing(folder)
        return (Manifest.read(folder) or read_headers(folder)[2]).source  # format 1 has no manifest
    except (InputError, OSError):
        return None


def source_of_config(path: Path) -> Source | None:
    """A result's own config counts as that result's source."""
    return stored_source(path.parent) if path.name == CONFIG else None
