"""`shrink plot` and `shrink index`, which compute nothing."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from shrinkcli.cli.printing import print_table
from shrinkcli.errors import InputError
from shrinkcli.experiments.storage.files import CONFIG, DAMAGE, SUMMARY, Stored, result_folders
from shrinkcli.experiments.storage.folder import claim_folder
from shrinkcli.report.build import write_report
from shrinkcli.report.index import in_reading_order, verdicts_table, write_index


def redraw(parents: Sequence[Path]) -> None:
    for folder in (folder for parent in parents for folder in result_folders(parent)):
        with claim_folder(folder) as workspace:
            stored = Stored.read(folder)
            try:
                write_report(stored, workspace.draft)
            except DAMAGE as error:
                raise InputError(f"{folder}: its numbers are damaged ({error}); run its {CONFIG} again") from error
            shutil.copyfile(folder / SUMMARY, workspace.draft / SUMMARY)
            workspace.publish(kept=stored.summary["files"])
        print(f"Redrew {folder / 'report.html'} and its figures.", file=sys.stderr)


def make_index(parent: Path) -> None:
    folders = result_folders(parent)
    if folders == [parent]:
        raise InputError(f"{parent}: this is one result; give the folder that holds several")
    results = in_reading_order([Stored.read(folder) for folder in folders])
    write_index(parent, results)
    print_table(verdicts_table(results))
    print(f"Wrote {parent / 'index.html'} and {parent / 'README.md'}.", file=sys.stderr)
