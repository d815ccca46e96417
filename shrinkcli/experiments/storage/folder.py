"""Replaces the files of a result folder all at once, and keeps two runs out of each other's way."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from shrinkcli.errors import InputError
from shrinkcli.experiments.storage.files import SUMMARY, read_summary, write_json
from shrinkcli.text import file_stem

_SUFFIX = ".shrink-work"


@dataclass(frozen=True)
class Workspace:
    """A hidden folder where a run's files wait until they are all there."""

    target: Path
    root: Path

    @property
    def draft(self) -> Path:
        return self.root / "draft"

    @property
    def checkpoints(self) -> Path:
        return self.root / "checkpoints"

    @property
    def _ready(self) -> Path:
        return self.root / "ready"

    def publish(self, kept: Sequence[str] = ()) -> None:
        """Put the draft in place of the earlier result, less the files that are `kept`."""
        names = {path.name for path in self.draft.iterdir()}
        for name in sorted(names - set(_own_files(self.target))):
            if os.path.lexists(self.target / name):
                raise InputError(f"{self.target / name}: not written by shrink, and in the way; move it")
        write_json((read_summary(self.draft) or {}) | {"files": sorted(names.union(kept))}, self.draft / SUMMARY)
        # From this rename on the result counts as written: whoever opens the folder next completes the move.
        self.draft.rename(self._ready)
        try:
            self.move_in()
        except KeyboardInterrupt:
            self.move_in()

    def forget_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)

    def move_in(self) -> None:
        """Move a complete draft into the target. It can be repeated from any point."""
        if (self._ready / SUMMARY).exists():
            self.target.mkdir(exist_ok=True)
            for name in set(_own_files(self.target)) - set(_own_files(self._ready)):
                (self.target / name).unlink(missing_ok=True)
            for path in sorted(self._ready.iterdir(), key=lambda path: path.name == SUMMARY):
                path.replace(self.target / path.name)
        shutil.rmtree(self._ready, ignore_errors=True)


def default_folder(name: str) -> Path:
    return Path("results", file_stem(name))


@contextlib.contextmanager
def claim_folder(target: Path, inputs: Sequence[Path] = ()) -> Iterator[Workspace]:
    """Lock a result folder, and refuse one that holds other people's work or the run's own input."""
    if target.exists() and not target.is_dir():
        raise InputError(f"{target}: a file, not a folder; choose another --out")
    workspace = Workspace(target, _work_folder(target.resolve()))
    workspace.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workspace.root / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{target}: another run is writing here; wait for it, or choose another --out") from None
    try:
        workspace.move_in()
        _require_replaceable(target, inputs)
        shutil.rmtree(workspace.draft, ignore_errors=True)
        workspace.draft.mkdir()
        yield workspace
    finally:
        shutil.rmtree(workspace.draft, ignore_errors=True)
        if not any(workspace.root.glob("*/*")):
            shutil.rmtree(workspace.root, ignore_errors=True)
        lock.release()


def _work_folder(target: Path) -> Path:
    """Beside the target, unless files cannot be renamed from there into it."""
    if target.exists() and (target.is_mount() or not os.access(target.parent, os.W_OK)):
        return target / _SUFFIX
    return target.with_name(f".{target.name}{_SUFFIX}")


def _own_files(folder: Path) -> list[str]:
    return list((read_summary(folder) or {}).get("files", []))


def _require_replaceable(target: Path, inputs: Sequence[Path]) -> None:
    own = _own_files(target)
    if not own and any(path.name != _SUFFIX for path in target.glob("*")):
        why = f" (or its {SUMMARY} is damaged)" if (target / SUMMARY).exists() else ""
        raise InputError(f"{target}: not empty, and not a result of shrink{why}; use another folder")
    for path in inputs:
        if path.parent == target.resolve() and path.name in own:
            raise InputError(f"{path}: an input that the result would replace; choose another --out")
