"""What a result records about itself: its source, its inputs, its tables, and a checksum of each file."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from shrinkcli.common.errors import InputError
from shrinkcli.results.files import CONFIG, FIGURE_RECORD, MANIFEST, RUN_RECORD, read_json, write_json
from shrinkcli.results.source import Source

_TEXT = {".csv", ".json", ".md", ".tex", ".yaml"}
_DRAWN = {".png", ".pdf", ".svg", ".html", ".md", ".tex"}


@dataclass(frozen=True)
class Manifest:
    source: Source = field(default_factory=Source)
    inputs: list[str] = field(default_factory=list)
    """The values in the config that are paths."""
    tables: dict[str, list[str]] = field(default_factory=dict)
    """Each table's name, and its columns of text."""
    sha256: dict[str, str | None] = field(default_factory=dict)
    """For each of the result's files; None for one that is not watched."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        data = read_json(folder / MANIFEST)
        if data is None or data.pop("seal", None) != _seal(data):
            return None
        return cls(Source.from_data(data.pop("source"), folder), **data)

    def write(self, draft: Path, target: Path) -> None:
        data = vars(self) | {"source": self.source.to_data(target), "sha256": dict(sorted(self.sha256.items()))}
        write_json(data | {"seal": _seal(data)}, draft / MANIFEST)

    def covering(self, paths: Iterable[Path], kept: Iterable[str] = ()) -> Self:
        """With the checksums of these files, and the earlier checksums of those that are `kept`."""
        # The report and the PDFs are left out: they repeat the rest, and are often not kept under version control.
        new = {
            path.name: None if path.suffix in (".pdf", ".html") or path.name == RUN_RECORD else checksum_of(path)
            for path in paths
        }
        earlier = {name: self.sha256[name] for name in kept if name in self.sha256}
        return replace(self, sha256=earlier | new)

    def require_unchanged(self, folder: Path, *, drawn_too: bool) -> None:
        """Refuse a file that was edited, cut or deleted. One that is drawn from the numbers may be missing."""
        for name, checksum in self.sha256.items():
            path = folder / name
            if checksum is None:
                continue
            if is_drawn(name):
                if drawn_too and path.exists() and checksum_of(path) != checksum:
                    raise InputError(f"{path}: changed since the run; `shrink plot {folder}` draws it again")
            elif not path.exists() or checksum_of(path) != checksum:
                raise changed_since_the_run(path)


def is_drawn(name: str) -> bool:
    """Whether `shrink plot` makes this file from the others."""
    return Path(name).suffix in _DRAWN or name == FIGURE_RECORD


def changed_since_the_run(path: Path) -> InputError:
    how = "damaged or changed" if path.exists() else "deleted, so the result has changed"
    return InputError(f"{path}: {how} since the run; restore it, or run the folder's {CONFIG} again")


def checksum_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            # Git may change line ends on the way to another machine.
            digest.update(block.replace(b"\r", b"") if path.suffix in _TEXT else block)
    return digest.hexdigest()


def _seal(data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()[:16]
