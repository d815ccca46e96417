"""`shrink index`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Plugins


def index(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("results"), plugin: Plugins = None) -> None:
    """Sum up the results in DIR, and write its index pages."""
    with running_command(plugin):
        from shrinkcli.api.result import load
        from shrinkcli.common.errors import InputError
        from shrinkcli.report.index import Overview, summary_lines
        from shrinkcli.results.reading import result_folders

        folders = result_folders(folder)
        if folders == [folder]:
            raise InputError(f"{folder}: this is one result; give the folder that holds several")
        overview = Overview([load(one) for one in folders])
        overview.write(folder)
        print("\n".join(summary_lines(overview, shutil.get_terminal_size().columns)), flush=True)
        print(f"Wrote {folder / 'index.html'} and {folder / 'README.md'}.", file=sys.stderr)
