"""Replaces the files of a result folder all at once, and keeps two runs out of each other's way.

A run writes a draft in a hidden folder. One rename makes the draft `ready`, and from then on the result counts as
written: its files are moved in, and whoever next opens the folder completes a move that was cut short.
"""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from shrinkcli.common.errors import InputError
from shrinkcli.results.files import CONFIG, MANIFEST, SUMMARY, read_summary, write_json
from shrinkcli.results.manifest import Manifest
from shrinkcli.results.styled import remove_styled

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

    def publish(
        self, summary: dict[str, Any], manifest: Manifest, kept: Sequence[str] = ()
    ) -> tuple[list[str], Manifest]:
        """Put the draft in place of the earlier result, less the `kept` files. Return the names and checksums."""
        names = (
            {path.name for path in self.draft.iterdir()} | {SUMMARY} | ({MANIFEST} if summary["format"] > 1 else set())
        )
        for name in sorted(names - set(own_files(self.target))):
            if os.path.lexists(self.target / name):
                raise InputError(f"{self.target / name}: not written by shrink, and in the way; move it")
        files = sorted(names.union(kept))
        write_json(summary | {"files": files}, self.draft / SUMMARY)
        if MANIFEST in names:
            manifest = manifest.covering(self.draft.iterdir(), kept)
            manifest.write(self.draft, self.target)
        _require_writable(self.target)
        self.draft.rename(self._ready)
        try:
            self.move_in()
        except KeyboardInterrupt:
            self.move_in()
        return files, manifest

    def move_in(self) -> None:
        """Move a complete draft into the target. It can be repeated from any point."""
        if not self._ready.exists():
            return
        with FileLock(self.root / "moving"):
            if (self._ready / SUMMARY).exists():
                self.target.mkdir(exist_ok=True)
                if (self._ready / CONFIG).exists():  # new numbers, and not only a redrawing
                    remove_styled(self.target)
                for name in set(own_files(self.target)) - set(own_files(self._ready)):
                    (self.target / name).unlink(missing_ok=True)
                for path in sorted(self._ready.iterdir(), key=lambda path: path.name == SUMMARY):
                    path.replace(self.target / path.name)
            shutil.rmtree(self._ready, ignore_errors=True)


@contextlib.contextmanager
def claim_folder(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Workspace]:
    """Lock a result folder. Refuse one that cannot be written, or holds other people's work or the run's input."""
    _require_writable(target)
    workspace = _workspace(target)
    workspace.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workspace.root / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{target}: another run is writing here; wait for it, or choose another --out") from None
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        raise InputError(
            f"{target}: this file system has no locks, which keep two runs apart; give --out a folder on a local disk"
        ) from None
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


def finish_publishing(folder: Path) -> None:
    """Every reader calls this first, so that none sees a mix of old and new files."""
    if folder.resolve().name:
        for root in _work_folders(folder.resolve()):
            if os.access(root, os.F_OK):
                Workspace(folder, root).move_in()


def finish_publishing_in(parent: Path) -> None:
    """A first result that was cut short may not have its folder yet."""
    for root in parent.glob(f".*{_SUFFIX}"):
        finish_publishing(parent / root.name[1:].removesuffix(_SUFFIX))


def own_files(folder: Path) -> list[str]:
    """The files that shrink wrote here, known from either of the two lists of them."""
    manifest = Manifest.read(folder)
    return [*(read_summary(folder) or {}).get("files", []), *([MANIFEST, *manifest.sha256] if manifest else [])]


def is_vacant(folder: Path) -> bool:
    return not folder.is_file() and all(path.name == _SUFFIX for path in folder.glob("*"))


def _work_folders(target: Path) -> tuple[Path, Path]:
    return target.with_name(f".{target.name}{_SUFFIX}"), target / _SUFFIX


def _workspace(target: Path) -> Workspace:
    """Beside the target, unless files cannot be renamed from there into it."""
    real = target.resolve()
    if real.exists() and (os.path.ismount(real) or not os.access(real.parent, os.W_OK)):
        return Workspace(target, real / _SUFFIX)
    return Workspace(target, _work_folders(real)[0])


def _require_writable(target: Path) -> None:
    nearest = next(path for path in [target, *target.absolute().parents] if os.path.lexists(path))
    if not nearest.is_dir():
        what = "a file, not a folder" if nearest.exists() else "a link that leads nowhere"
        raise InputError(f"{nearest}: {what}; choose another --out")
    for path in [nearest, *(target / name for name in own_files(target))]:
        # The mode is read too, because the system lets its administrator write anywhere.
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise InputError(f"{path}: write-protected; make it writable, or choose another --out")


def _require_replaceable(target: Path, inputs: Iterable[Path]) -> None:
    own = own_files(target)
    if not own and not is_vacant(target):
        why = f" (or its {SUMMARY} is damaged)" if (target / SUMMARY).exists() else ""
        raise InputError(f"{target}: not empty, and not a result of shrink{why}; use another folder")
    manifest = Manifest.read(target)
    for path in inputs:
        # Data that came from Python is part of its result, and is carried over to the next.
        if path.parent == target.resolve() and path.name in own and not (manifest and path.name in manifest.inputs):
            raise InputError(f"{path}: an input that the result would replace; choose another --out")
