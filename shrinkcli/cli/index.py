"""`shrink index`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from shrinkcli.cli.failures import session
from shrinkcli.cli.options import Plugins


def index(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("results"), plugin: Plugins = None) -> None:
    """Print all verdicts in DIR, and write its index pages."""
    with session(plugin):
        from shrinkcli.cli.printing import print_table
        from shrinkcli.errors import InputError
        from shrinkcli.experiments.storage.reading import result_folders
        from shrinkcli.report.index import in_reading_order, verdicts_table, write_index
        from shrinkcli.report.result import load

        folders = result_folders(folder)
        if folders == [folder]:
            raise InputError(f"{folder}: this is one result; give the folder that holds several")
        results = in_reading_order([load(one) for one in folders])
        write_index(folder, results)
        print_table(verdicts_table(results))
        print(f"Wrote {folder / 'index.html'} and {folder / 'README.md'}.", file=sys.stderr)
