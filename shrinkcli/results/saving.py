"""Puts a result's numbers and inputs into its folder."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from shrinkcli.common.errors import InputError
from shrinkcli.config.inputs import HeldInput, Inputs, relative_path, renamed
from shrinkcli.config.yaml_text import format_yaml
from shrinkcli.results import naming
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import CONFIG, write_text
from shrinkcli.results.folder import Workspace, claim_folder
from shrinkcli.results.manifest import Manifest, checksum_of
from shrinkcli.results.tables import text_columns, write_csv


@contextlib.contextmanager
def claim(result: ResultData, out: Path | None) -> Iterator[Workspace]:
    """Lock `out`, or else this source's default folder."""
    target = out or naming.default_folder(result.config["name"], result.source)
    with claim_folder(target, [path for path in result.inputs.values() if isinstance(path, Path)]) as workspace:
        if not (out or naming.is_vacant(target) or naming.stored_source(target) == result.source):
            raise InputError(f"{target}: another run has just written here; give the command again")
        yield workspace


def write_numbers(result: ResultData, workspace: Workspace) -> None:
    draft = workspace.draft
    write_text(format_yaml(renamed(result.config, _input_names(result, workspace.target))), draft / CONFIG)
    for name, table in result.tables.items():
        write_csv(table, draft / f"{name}.csv")
    for name, write in result.files.items():
        write(draft / name)
    for found in result.inputs.values():
        if isinstance(found, HeldInput):
            found.write(found.value, draft / found.name)
    for path, checksum in result.on_disk.items():
        if not path.exists() or checksum_of(shutil.copyfile(path, draft / path.name)) != checksum:
            raise InputError(f"{path}: replaced or deleted since this result used it, so the result cannot be saved")


def publish(result: ResultData, workspace: Workspace) -> None:
    target = workspace.target
    names = _input_names(result, target)
    manifest = Manifest(result.source, [*names.values()], {name: text_columns(t) for name, t in result.tables.items()})
    result.summary["files"], manifest = workspace.publish(result.summary, manifest)
    result.config, result.folder = renamed(result.config, names), target
    result.inputs = {
        names[text]: found if isinstance(found, HeldInput) else (target / names[text]).resolve()
        for text, found in result.inputs.items()
    }
    result.note_files_in(target, manifest)


def carried_inputs(inputs: Inputs) -> dict[Path, str]:
    """Data that came from Python lies in its result's folder, and goes wherever a rerun of that result goes."""
    carried: dict[str, Path] = {}
    for path in inputs.values():
        manifest = Manifest.read(path.parent) if isinstance(path, Path) else None
        if isinstance(path, Path) and manifest and path.name in manifest.inputs and path.name in manifest.sha256:
            carried.setdefault(path.name, path)
    return {path: checksum_of(path) for path in carried.values()}


def _input_names(result: ResultData, target: Path) -> dict[str, str]:
    return {
        text: found.name if isinstance(found, HeldInput) or found in result.on_disk else relative_path(found, target)
        for text, found in result.inputs.items()
    }
