"""The files of the kernel cache. Whatever goes wrong with them, the worst case is compiling again.

There is no index for processes to share. An entry is one file, named by a hash of all that it depends on, and written
by an atomic rename. Its checksum covers that name too, so a file that is cut, damaged or misplaced counts as absent.
"""

import contextlib
import hashlib
import os
import uuid
from pathlib import Path

MAX_BYTES = 256 * 2**20  # several times what all kernels take for one kind of CPU

_CORE = Path(__file__).resolve().parents[1]
_PACKAGE = _CORE.parent
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_first_digests: dict[Path, str] = {}


def watch(file: str) -> None:
    """Note the state of a kernel's source while it is being imported."""
    with contextlib.suppress(OSError):
        for folder in _source_folders(file):
            if folder not in _first_digests:
                _first_digests[folder] = _folder_digest(folder)


def source_digest(file: str) -> str | None:
    """Hash the source that a kernel in this file may use. Contents count and locations do not, so copies share kernels.

    None means that the files may not be the code in memory: there are none, or one was edited after `watch` saw it.
    """
    with contextlib.suppress(OSError):
        digests = {folder: _folder_digest(folder) for folder in _source_folders(file)}
        if digests.items() <= _first_digests.items():
            return "".join(digests.values())
    return None


def _source_folders(file: str) -> list[Path]:
    """Return core/ and the file's own folder, which inside this package is the whole subpackage."""
    own = Path(file).resolve(strict=True).parent
    if _PACKAGE in own.parents:
        own = _PACKAGE / own.relative_to(_PACKAGE).parts[0]
    return [_CORE] if own == _CORE else [_CORE, own]


def _folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    # A folder outside the package may be somebody's home, which is no place to search.
    for path in sorted(folder.glob("**/[!.]*.py" if folder.parent == _PACKAGE else "[!.]*.py")):
        digest.update(os.fsencode(path.relative_to(folder)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def load(folder: Path, key: str) -> bytes | None:
    """Return what was stored under the key, if it is there and whole."""
    path = _entry(folder, key)
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    if checksum != _checksum(key, payload):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # marks it as in use, for _evict
    return payload


def store(folder: Path, key: str, payload: bytes) -> None:
    """Store the payload under the key, if the folder can be written."""
    path = _entry(folder, key)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.kernel")  # _evict also finds one that a killed process left
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_checksum(key, payload) + payload)
        draft.replace(path)
        _evict(folder)
    except OSError:
        with contextlib.suppress(OSError):
            draft.unlink()


def _entry(folder: Path, key: str) -> Path:
    return folder / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.kernel"


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def _evict(folder: Path) -> None:
    """Keep the most recently used entries, up to MAX_BYTES."""
    entries = []
    for path in folder.glob("*.kernel"):
        with contextlib.suppress(OSError):  # another process may have just removed it
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > MAX_BYTES:
            with contextlib.suppress(OSError):
                path.unlink()
