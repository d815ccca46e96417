"""The names of a result's files, and its JSON files."""

import json
import math
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from shrinkcli.common.errors import InputError

FORMAT = 3
SUMMARY, CONFIG, MANIFEST = "summary.json", "config.yaml", "manifest.json"
FIGURE_RECORD, RUN_RECORD = "figures.json", "run.json"


def read_summary(folder: Path) -> dict[str, Any] | None:
    """The summary of a folder that is shrink's own, or else None."""
    summary = read_json(folder / SUMMARY)
    if summary is None or summary.get("made_by") != "shrink":
        return None
    if summary.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"{folder}: its format, {summary.get('format')}, is from a later shrink; upgrade")
    if any(Path(name).name != name or name in ("", "..") for name in summary.get("files", [])):
        raise InputError(f"{folder / SUMMARY}: 'files' names something outside the folder; remove that entry")
    return summary


def read_json(path: Path) -> dict[str, Any] | None:
    """None if the file is missing, or does not hold a JSON object."""
    try:
        data = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return data if isinstance(data, dict) else None


def write_json(data: Any, path: Path, indent: int | None = 1) -> None:
    write_text(json.dumps(plain(data), indent=indent, ensure_ascii=False, allow_nan=False) + "\n", path)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(text)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A text file that takes the place of `path` only once it is whole."""
    is_stream = path.exists() and not path.is_file()
    real = path if is_stream else path.resolve()
    if real.is_file() and not os.access(real, os.W_OK):
        raise InputError(f"{path}: write-protected; make it writable, or choose another place")
    draft = real if is_stream else real.with_name(f".{uuid.uuid4().hex}.part")
    try:
        # A file name that is not UTF-8 has lone surrogates, whose escapes JSON reads back.
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            yield file
        if not is_stream:
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
    except OSError as error:
        error.filename = error.filename and str(path)
        raise
    finally:
        if not is_stream:
            draft.unlink(missing_ok=True)


def plain(data: Any) -> Any:
    """Strict JSON: no NumPy types, and null for what is not a finite number."""
    if isinstance(data, Mapping):
        return {key: plain(value) for key, value in data.items()}
    if isinstance(data, list | tuple | np.ndarray):
        return [plain(value) for value in data]
    value = data.item() if isinstance(data, np.generic) else data
    return None if isinstance(value, float) and not math.isfinite(value) else value
