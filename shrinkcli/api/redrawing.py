"""Draws a stored result again, without computing."""

from pathlib import Path

from shrinkcli.experiments.storage.folder import claim_folder
from shrinkcli.experiments.storage.manifest import is_drawn
from shrinkcli.experiments.storage.reading import read_whole
from shrinkcli.report.build import write_report
from shrinkcli.report.result import Result


def redraw(folder: Path) -> None:
    with claim_folder(folder) as workspace:
        config, summary, manifest = read_whole(folder, drawn_too=False)
        write_report(Result.read(folder, config, summary, manifest), workspace.draft)
        workspace.publish(summary, manifest, kept=[name for name in summary["files"] if not is_drawn(name)])
