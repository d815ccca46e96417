"""`shrink select`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shrinkcli.cli.failures import session
from shrinkcli.cli.options import Jobs, Methods, NoFigures, Out, Plugins, Scheduler, Sets


def select(
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or xlsx file.")],
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    methods: Methods = None,
    exclude: Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave a column out; repeat for more.")] = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read it as a category. Repeatable.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark, . or ,")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's encoding, such as cp1251.")] = None,
    out: Out = None,
    sets: Sets = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
    no_figures: NoFigures = False,
) -> None:
    """Find the columns of your table that matter."""
    with session(plugin) as plugins:
        from shrinkcli.api.select import selection
        from shrinkcli.cli.running import run_all

        options = {
            "exclude": exclude,
            "categorical": categorical,
            "sheet": sheet,
            "decimal": decimal,
            "encoding": encoding,
        }
        run_all(
            [selection(table, target, options, methods or [], sets or [])],
            out,
            jobs,
            scheduler,
            plugins,
            not no_figures,
        )
