"""Puts a result's numbers and inputs into its folder."""

import contextlib
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from shrinkcli.common.errors import InputError
from shrinkcli.config.inputs import HeldInput, relative_path, renamed
from shrinkcli.config.yaml_text import format_yaml
from shrinkcli.results import naming
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import CONFIG, MANIFEST, SUMMARY, write_text
from shrinkcli.results.folder import Workspace, claim_folder
from shrinkcli.results.manifest import Manifest, is_drawn
from shrinkcli.results.tables import text_columns, write_csv


@contextlib.contextmanager
def claim(result: ResultData, out: Path | None) -> Iterator[Workspace]:
    """Lock `out`, or else this source's default folder."""
    target = out or naming.default_folder(result.config["name"], result.source, partial(_config_for, result))
    with claim_folder(target, [path for path in result.inputs.values() if isinstance(path, Path)]) as workspace:
        if not (out or naming.is_vacant(target) or naming.holds(target, result.source, partial(_config_for, result))):
            raise InputError(f"{target}: another run has just written here; give the command again")
        yield workspace


def write_numbers(result: ResultData, workspace: Workspace) -> None:
    draft = workspace.draft
    write_text(format_yaml(_config_for(result, workspace.target)), draft / CONFIG)
    for name, table in result.tables.items():
        write_csv(table, draft / f"{name}.csv")
    for name, write in result.files.items():
        write(draft / name)
    for found in result.inputs.values():
        if isinstance(found, HeldInput):
            found.write(found.value, draft / found.name)
        elif _is_carried(result, found, workspace.target):
            shutil.copyfile(found, draft / found.name)
    for name in result.summary.get("files", []):  # the large files of a loaded result
        own = name in (SUMMARY, MANIFEST) or is_drawn(name) or (draft / name).exists()
        if result.folder and not own and (result.folder / name).exists():
            shutil.copyfile(result.folder / name, draft / name)


def publish(result: ResultData, workspace: Workspace) -> None:
    target = workspace.target
    names = _input_names(result, target)
    manifest = Manifest(result.source, [*names.values()], {name: text_columns(t) for name, t in result.tables.items()})
    result.summary["files"] = workspace.publish(result.summary, manifest)
    result.config, result.folder = renamed(result.config, names), target
    result.inputs = {name: (target / name).resolve() for name in names.values()}


def _is_carried(result: ResultData, path: Path, target: Path) -> bool:
    """Data that came from Python lies in its result's folder, and goes wherever the result goes."""
    manifest = Manifest.read(path.parent)
    homes = [folder.resolve() for folder in (result.folder, target) if folder]
    return bool(manifest and path.parent in homes and path.name in manifest.inputs and path.name in manifest.sha256)


def _input_names(result: ResultData, target: Path) -> dict[str, str]:
    return {
        text: found.name
        if isinstance(found, HeldInput) or _is_carried(result, found, target)
        else relative_path(found, target)
        for text, found in result.inputs.items()
    }


def _config_for(result: ResultData, target: Path) -> dict[str, Any]:
    return dict(renamed(result.config, _input_names(result, target)))
