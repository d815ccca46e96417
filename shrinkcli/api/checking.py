"""Reruns a stored result in a scratch folder, and compares the two."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from shrinkcli.api.result import Result
from shrinkcli.api.running import compute, without_numbers
from shrinkcli.common.errors import InputError
from shrinkcli.experiments.loading import load_experiment
from shrinkcli.experiments.sweep.stored import keep_all_but
from shrinkcli.report.build import write_report
from shrinkcli.report.compare_figures import figure_differences, is_side_by_side, same_release, write_side_by_side
from shrinkcli.report.figures import Drawing
from shrinkcli.results.compare import number_differences
from shrinkcli.results.files import CONFIG, FIGURE_RECORD, FORMAT
from shrinkcli.results.folder import Workspace
from shrinkcli.results.manifest import is_drawn
from shrinkcli.results.reading import read_headers
from shrinkcli.results.saving import write_numbers
from shrinkcli.runner.checkpoints import Checkpoints
from shrinkcli.runner.runner import Watcher
from shrinkcli.runner.workers import Resources


class Comparison(NamedTuple):
    differences: list[str]
    left_out: str
    """What could not be compared, and why."""
    images: list[Path]


def check(folder: Path, images: Path, resources: Resources, watcher: Watcher, sample: int | None = None) -> Comparison:
    """Figures that differ are put side by side in `images`. Of a sweep, only `sample` points are rerun."""
    config, summary, manifest = read_headers(folder)
    experiment = load_experiment(folder / CONFIG)
    fresh = without_numbers(experiment)
    with TemporaryDirectory() as scratch:
        workspace = Workspace(folder, Path(scratch))
        draft = workspace.draft
        draft.mkdir()
        points = len(summary.get("points", []))
        current = summary["format"] == FORMAT
        sampled = bool(sample and sample < points and current)  # older sweeps are rerun whole
        if sample and sampled:
            kept = Checkpoints.open(workspace.checkpoints, fresh.config, experiment.inputs, resources.plugins)
            keep_all_but(sample, summary, Result.read(folder, config, summary, manifest).tables, kept)
        compute(fresh, experiment, resources, watcher, workspace)
        write_numbers(fresh, workspace)
        # Another release words and draws the same numbers differently.
        listed = [name for name in summary["files"] if current or not is_drawn(name)]
        write_report(fresh, draft, figures=FIGURE_RECORD in listed, pdf=False)
        numbers = list(number_differences(folder, summary | {"files": listed}, fresh, draft))
        figures = figure_differences(folder, draft) if FIGURE_RECORD in listed else {}
        differences = numbers + [text for texts in figures.values() for text in texts]

        left_out = "" if current else "figures not compared: an earlier shrink drew them"
        if not all(same_release(folder / path.name, path) for path in draft.glob("*.png")):
            left_out = "pixels not compared: another matplotlib release drew them"
        if sampled:
            left_out = "; ".join(filter(None, [f"{sample} of its {points} points were rerun", left_out]))
        pictured = folder
        if numbers and not figures and FIGURE_RECORD in listed:  # so show what the stored numbers would draw
            pictured = workspace.root
            with suppress(Exception):  # they differ from the rerun's, and may be too damaged to draw
                Drawing(Result.read(folder, config, summary, manifest), pdf=False).write(pictured)
                figures = figure_differences(pictured, draft)
        for file in figures:
            write_side_by_side(pictured / file, draft / file, images / file)
    return Comparison(differences, left_out, [images / file for file in figures])


def require_free(images: Path, folder: Path) -> None:
    """Refuse a place for the images where they could be written over a result or a file of the user's."""
    if images.resolve().is_relative_to(folder.resolve()) or (images / CONFIG).exists():
        raise InputError(f"--differences: {images} is a result's folder, or lies in one; choose another")
    for path in images, images.parent:
        if os.path.lexists(path) and not path.is_dir():
            raise InputError(f"--differences: {path} is not a folder; choose another")
    for path in images.glob("*.png"):
        if not is_side_by_side(path):
            raise InputError(f"--differences: {path} was not written by `shrink check`; move it, or choose another")
