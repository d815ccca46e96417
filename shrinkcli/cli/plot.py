"""`shrink plot`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Plugins

_STYLE = "`ieee` for one column of a journal, or a matplotlib style or style file. Repeatable."
_SET = "Change a figure or a label, as in figures.learning_curves.smooth=10. Repeatable."


def plot(
    folders: Annotated[list[Path], Argument(metavar="DIR...")],
    style: Annotated[list[str] | None, Option(metavar="NAME|FILE", help=_STYLE)] = None,
    sets: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help=_SET)] = None,
    plugin: Plugins = None,
) -> None:
    """Redraw figures and reports from stored numbers.

    With --style or --set, new figures are written beside the result's own, which stay as they are.
    """
    with running_command(plugin):
        from shrinkcli.api.redrawing import draw_styled, redraw
        from shrinkcli.results.reading import result_folders

        for folder in (folder for parent in folders for folder in result_folders(parent)):
            if style or sets:
                for path in draw_styled(folder, style or [], sets or []):
                    if path.suffix == ".pdf":
                        print(path)
            else:
                redraw(folder)
                print(f"Redrew {folder / 'report.html'} and its figures.", file=sys.stderr)
