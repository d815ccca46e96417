"""`shrink check`: rerun into a scratch folder, and compare."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from shrinkcli.cli.terminal import Terminal
from shrinkcli.experiments.config.loading import load_experiment
from shrinkcli.experiments.execution.job import compute
from shrinkcli.experiments.execution.plugins import Plugin
from shrinkcli.experiments.execution.workers import Workers, open_workers
from shrinkcli.experiments.storage.files import CONFIG, DAMAGE, Stored, result_folders
from shrinkcli.experiments.storage.folder import Workspace
from shrinkcli.report.build import write_figures, write_report
from shrinkcli.report.compare import number_differences
from shrinkcli.report.compare_figures import figure_differences, same_release, write_side_by_side
from shrinkcli.text import one_line

_MOST_LINES = 200


def check_all(
    parents: Sequence[Path], images: Path, jobs: int | None, scheduler: str | None, plugins: Sequence[Plugin]
) -> bool:
    results = [Stored.read(folder) for parent in parents for folder in result_folders(parent)]
    with open_workers(jobs, scheduler, plugins) as workers:
        same = [_check(stored, images / stored.folder.resolve().name, workers) for stored in results]
    print(f"{sum(same)} of {len(same)} results are the same as their rerun.")
    return all(same)


def _check(stored: Stored, images: Path, workers: Workers) -> bool:
    experiment = load_experiment(stored.folder / CONFIG)
    with TemporaryDirectory() as scratch:
        workspace, terminal = Workspace(stored.folder, Path(scratch)), Terminal(experiment.name, tables=False)
        workspace.draft.mkdir()
        with terminal.watching():
            compute(experiment, workspace, workers, terminal)
        fresh = Stored.read(workspace.draft)
        write_report(fresh, fresh.folder, pdf=False)

        figures = figure_differences(stored.folder, fresh.folder)
        numbers = list(number_differences(stored, fresh))
        differences = numbers + [text for texts in figures.values() for text in texts]
        pixels = all(same_release(stored.folder / path.name, path) for path in fresh.folder.glob("*.png"))
        how = "" if pixels or differences else " (pixels not compared: another matplotlib release drew them)"
        print(f"{stored.folder}: {'DIFFERS' if differences else 'same'}{how}", flush=True)
        for text in differences[:_MOST_LINES]:
            print(f"  {one_line(text)}")
        if len(differences) > _MOST_LINES:
            print(f"  and {len(differences) - _MOST_LINES:,} more")

        pictured = stored.folder
        if numbers and not figures:  # the stored figures are sound, so show what the stored numbers would draw
            pictured = workspace.root
            with suppress(OSError, *DAMAGE):  # they may be too damaged to draw
                write_figures(stored, pictured, pdf=False)
                figures = figure_differences(pictured, fresh.folder)
        for file in figures:
            write_side_by_side(pictured / file, fresh.folder / file, images / file)
            print(f"  side by side: {images / file}")
    return not differences
