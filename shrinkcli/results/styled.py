"""Figures that `shrink plot` drew in another style or with other settings.

They lie in the result's folder but are no part of the result, so nothing checks them. A list of their names tells them
from the user's own files, and lets a rerun remove them, since they would show numbers that are gone.
"""

import os
from pathlib import Path

from shrinkcli.common.errors import InputError
from shrinkcli.results.files import read_json, write_json

_LIST = "styled.json"


def add_styled(draft: Path, folder: Path) -> list[Path]:
    """Move every file of the draft into the result's folder."""
    names, earlier = sorted(path.name for path in draft.iterdir()), _listed(folder)
    for name in [*names, _LIST]:
        if os.path.lexists(folder / name) and name not in earlier:
            raise InputError(f"{folder / name}: not written by shrink, and in the way; move it")
    write_json({"made_by": "shrink", "files": sorted({*names, *earlier} - {_LIST})}, draft / _LIST)
    (draft / _LIST).replace(folder / _LIST)
    return [(draft / name).replace(folder / name) for name in names]


def remove_styled(folder: Path) -> None:
    for name in _listed(folder):
        (folder / name).unlink(missing_ok=True)


def _listed(folder: Path) -> list[str]:
    """The list itself comes last."""
    record = read_json(folder / _LIST) or {}
    if record.get("made_by") != "shrink":
        return []
    return [
        *(name for name in record.get("files", []) if Path(name).name == name and name.endswith((".pdf", ".png"))),
        _LIST,
    ]
