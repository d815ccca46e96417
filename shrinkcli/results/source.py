"""Where a result came from. Only a rerun of the same source may replace it in its default folder."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from shrinkcli.config.inputs import relative_path


@dataclass(frozen=True)
class Source:
    parts: dict[str, str | Path] = field(default_factory=dict)
    """The kind, the config or the input files, the question asked of them, and each override. Paths are absolute."""

    def to_data(self, folder: Path) -> dict[str, Any]:
        return {
            key: {"path": relative_path(part, folder)} if isinstance(part, Path) else part
            for key, part in self.parts.items()
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], folder: Path) -> Self:
        return cls(
            {key: (folder / part["path"]).resolve() if isinstance(part, dict) else part for key, part in data.items()}
        )

    def suffixes(self, unlike: "Source | None" = None) -> Iterator[str]:
        """Endings for a folder's name, the most readable first. With `unlike`, those that tell the two apart."""
        for key, part in self.parts.items():
            theirs = _words(key, unlike.parts[key]) if unlike and key in unlike.parts else []
            yield from (word for word in _words(key, part) if word not in theirs)

    def code(self, folder: Path) -> str:
        """The ending for a folder's name where no word is left to tell it from the others."""
        return hashlib.sha256(ascii(sorted(self.to_data(folder).items())).encode()).hexdigest()[:8]


def _words(key: str, part: str | Path) -> list[str]:
    if isinstance(part, Path):
        return [part.stem, part.parent.name, part.suffix.lstrip("."), part.parent.parent.name]
    if key.endswith("channel"):
        return [key + part]
    return [] if key.startswith("set ") else ["bundled"] if key == "bundled" else [part]
