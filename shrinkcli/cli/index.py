"""`shrink index`."""

import os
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
        from shrinkcli.common.text import one_line
        from shrinkcli.report.index.overview import Overview
        from shrinkcli.report.index.terminal import summary_lines
        from shrinkcli.results.reading import result_folders

        folders = result_folders(folder)
        if folders == [folder]:
            raise InputError(f"{folder}: this is one result; give the folder that holds several")
        results, causes = [], []
        for one in folders:
            try:
                results.append(load(one))
            except (InputError, OSError) as error:
                causes.append(one_line(str(error)))
        if not results:
            raise InputError(causes[0])
        # The pages are kept and shared, so they name each file from their own folder.
        overview = Overview(results, [cause.removeprefix(f"{folder}{os.sep}") for cause in causes])
        overview.write(folder)
        print("\n".join(summary_lines(overview, shutil.get_terminal_size().columns)), flush=True)
        print(f"Wrote {folder / 'index.html'} and {folder / 'README.md'}.", file=sys.stderr)
        for cause in causes:
            print(f"shrink: left out {cause}", file=sys.stderr)
        if causes:
            raise SystemExit(1)
