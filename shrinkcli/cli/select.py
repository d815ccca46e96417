"""`shrink select` and `shrink predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Decimal, Encoding, Jobs, Methods, NoFigures, Out, Plugins, Scheduler, Sets
from shrinkcli.common.text import one_line

Table = Annotated[Path, Argument(metavar="TABLE", help="A CSV, TSV or xlsx file.")]
Missing = Annotated[
    list[str] | None, Option(metavar="VALUE", help="A value that means missing, such as -999. Repeatable.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]


def select(
    table: Table,
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    methods: Methods = None,
    exclude: Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave a column out; repeat for more.")] = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read it as a category. Repeatable.")
    ] = None,
    groups: Annotated[
        str | None, Option(metavar="COLUMN", help="It says which rows belong together, such as one subject's.")
    ] = None,
    keep: Annotated[list[str] | None, Option(metavar="COLUMN", help="Keep it in every model. Repeatable.")] = None,
    missing: Missing = None,
    log: Annotated[bool, Option("--log", help="Fit the logarithm of the target.")] = False,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    out: Out = None,
    sets: Sets = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
    no_figures: NoFigures = False,
) -> None:
    """Find the columns of your table that matter, and the model to use."""
    with running_command(plugin, draws=not no_figures) as plugins:
        from shrinkcli.api.select import selection
        from shrinkcli.cli.running import run_all
        from shrinkcli.runner.workers import Resources

        reading = {
            "exclude": exclude,
            "categorical": categorical,
            "groups": groups,
            "missing": missing,
            "sheet": sheet,
            "decimal": decimal,
            "encoding": encoding,
        }
        experiment = selection(table, target, reading, methods or [], sets or [], keep or [], log)
        run_all([experiment], Resources(jobs, scheduler, plugins), out, figures=not no_figures)


def predict(
    folder: Annotated[Path, Argument(metavar="DIR", help="A result of `shrink select`.")],
    table: Table,
    out: Annotated[Path, Option(metavar="FILE.csv", help="Where the predictions go.")] = Path("predictions.csv"),
    missing: Missing = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Predict new rows with the model that `shrink select` concluded with."""
    with running_command(None):
        from shrinkcli.api.predict import predictions, write_predictions
        from shrinkcli.api.result import load
        from shrinkcli.common.wording import counted

        reading = {"missing": missing or [], "sheet": sheet, "decimal": decimal, "encoding": encoding}
        found, notes = predictions(load(folder), table, reading)
        write_predictions(found, out)
        for line in [*notes, f"Wrote {out}, with {counted(len(found), 'row')}."]:
            print(one_line(line), file=sys.stderr)
