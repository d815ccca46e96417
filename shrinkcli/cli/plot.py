"""`shrink plot`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from shrinkcli.cli.failures import session
from shrinkcli.cli.options import Plugins


def plot(folders: Annotated[list[Path], Argument(metavar="DIR...")], plugin: Plugins = None) -> None:
    """Redraw figures and reports from stored numbers."""
    with session(plugin):
        from shrinkcli.api.redrawing import redraw
        from shrinkcli.experiments.storage.reading import result_folders

        for folder in (folder for parent in folders for folder in result_folders(parent)):
            redraw(folder)
            print(f"Redrew {folder / 'report.html'} and its figures.", file=sys.stderr)
