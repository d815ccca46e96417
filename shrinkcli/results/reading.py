"""Opens result folders of any released format."""

from pathlib import Path
from typing import Any

from shrinkcli.common.errors import InputError
from shrinkcli.config.yaml_text import read_yaml
from shrinkcli.results import format1
from shrinkcli.results.files import CONFIG, FIGURE_RECORD, MANIFEST, SUMMARY, read_summary
from shrinkcli.results.folder import finish_publishing, finish_publishing_in
from shrinkcli.results.manifest import Manifest, changed_since_the_run

_COMMON_KEYS = {"kind", "name", "title", "about", "paper", "based_on", "sweep", "claims"}


def read_headers(folder: Path) -> tuple[dict[str, Any], dict[str, Any], Manifest]:
    """The config, the summary and the manifest, not yet verified."""
    finish_publishing(folder)
    summary = read_summary(folder)
    if summary is None:
        if (folder / MANIFEST).exists():
            raise changed_since_the_run(folder / SUMMARY)
        raise InputError(f"{folder}: not a result folder: its {SUMMARY} is missing, damaged or foreign")
    config = read_yaml(folder / CONFIG).data if (folder / CONFIG).exists() else None
    if not (isinstance(config, dict) and config.keys() >= _COMMON_KEYS):
        raise changed_since_the_run(folder / CONFIG)
    manifest = format1.manifest_of(folder, config, summary) if summary["format"] == 1 else Manifest.read(folder)
    if manifest is None:
        raise changed_since_the_run(folder / MANIFEST)
    return config, summary, manifest


def read_whole(folder: Path, *, drawn_too: bool = True) -> tuple[dict[str, Any], dict[str, Any], Manifest]:
    """As `read_headers`, but a result that has changed since its run is refused."""
    config, summary, manifest = read_headers(folder)
    manifest.require_unchanged(folder, drawn_too=drawn_too)
    if summary["format"] == 1:
        format1.require_whole(folder, config, summary)
    return config, summary, manifest


def result_folders(parent: Path) -> list[Path]:
    """The folder itself if it holds a result, or else the result folders in it."""
    finish_publishing(parent)
    if (parent / SUMMARY).exists() or (parent / CONFIG).exists():
        return [parent]
    finish_publishing_in(parent)
    # One that has lost its summary still counts, so that it is refused and not passed over.
    found = sorted(
        folder
        for folder in parent.glob("[!.]*/")
        if (folder / FIGURE_RECORD).exists() or Manifest.read(folder) or read_summary(folder)
    )
    if not found:
        raise InputError(f"{parent}: no results here; make some with `shrink run`")
    return found
