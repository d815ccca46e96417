"""The commands and their options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from shrinkcli import __version__
from shrinkcli.cli.failures import session

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

Out = Annotated[Path | None, Option(metavar="DIR", help="The folder for the result. [default: results/NAME]")]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, as in scenario.pole=0.5. Repeatable."),
]
Jobs = Annotated[int | None, Option(min=1, max=4096, metavar="N", help="Workers to use. [default: all cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load your own methods or scenarios. Repeatable.")
]
Methods = Annotated[list[str] | None, Option("--methods", "--method", metavar="A,B", help="The methods to run.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"shrink {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Reproduce L1-shrinkage experiments, add your own method, or bring your own data.

    Start with `shrink list`, then `shrink run faulty_sensors`.
    """


@app.command()
def run(
    configs: Annotated[list[str], Argument(metavar="CONFIG...", help="YAML files, or names from `shrink list`.")],
    out: Out = None,
    sets: Sets = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
    quiet: Annotated[bool, Option("--quiet", help="Print no tables.")] = False,
) -> None:
    """Run experiments and write their results."""
    with session(plugin) as plugins:
        from shrinkcli.cli.running import load_configs, run_all

        run_all(load_configs(configs, sets or []), out, jobs, scheduler, plugins, quiet)


@app.command()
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
) -> None:
    """Find the columns of your table that matter."""
    with session(plugin) as plugins:
        from shrinkcli.cli.own_data import selection
        from shrinkcli.cli.running import run_all

        options = {
            "exclude": exclude,
            "categorical": categorical,
            "sheet": sheet,
            "decimal": decimal,
            "encoding": encoding,
        }
        run_all([selection(table, target, options, methods or [], sets or [])], out, jobs, scheduler, plugins)


@app.command()
def identify(
    input: Annotated[Path, Argument(metavar="INPUT", help="What went in: WAV, FLAC or one-column CSV.")],
    output: Annotated[Path, Argument(metavar="OUTPUT", help="What came out.")],
    taps: Annotated[int, Option(metavar="N", help="The length of the impulse response.")],
    methods: Methods = None,
    channel: Annotated[int | None, Option(metavar="N", help="The channel to use, from 1.")] = None,
    output_channel: Annotated[int | None, Option(metavar="N", help="OUTPUT's channel, if it is another.")] = None,
    out: Out = None,
    sets: Sets = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
) -> None:
    """Find the impulse response between two recordings."""
    with session(plugin) as plugins:
        from shrinkcli.cli.own_data import identification
        from shrinkcli.cli.running import run_all

        options = {"taps": taps, "channel": channel, "output_channel": output_channel}
        run_all([identification(input, output, options, methods or [], sets or [])], out, jobs, scheduler, plugins)


@app.command()
def plot(folders: Annotated[list[Path], Argument(metavar="DIR...")], plugin: Plugins = None) -> None:
    """Redraw figures and reports from stored numbers."""
    with session(plugin):
        from shrinkcli.cli.redrawing import redraw

        redraw(folders)


@app.command()
def index(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("results"), plugin: Plugins = None) -> None:
    """Print all verdicts in DIR, and write its index pages."""
    with session(plugin):
        from shrinkcli.cli.redrawing import make_index

        make_index(folder)


@app.command()
def check(
    folders: Annotated[list[Path] | None, Argument(metavar="[DIR...]", help="[default: all in results]")] = None,
    differences: Annotated[Path, Option(metavar="DIR", help="Where side-by-side images go.")] = Path(
        "check-differences"
    ),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
) -> None:
    """Rerun stored results; exit 1 if anything differs."""
    with session(plugin) as plugins:
        from shrinkcli.cli.checking import check_all

        same = check_all(folders or [Path("results")], differences, jobs, scheduler, plugins)
    raise typer.Exit(0 if same else 1)


@app.command("list")
def list_all(plugin: Plugins = None) -> None:
    """Show the bundled experiments, methods and scenarios."""
    with session(plugin):
        from shrinkcli.cli.catalogue import print_catalogue

        print_catalogue()


@app.command()
def init(
    name: Annotated[str, Argument(metavar="NAME", help="A name from `shrink list`.")],
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="[default: NAME.yaml]")] = None,
    plugin: Plugins = None,
) -> None:
    """Copy a commented config to edit."""
    with session(plugin):
        from shrinkcli.cli.catalogue import copy_config

        copy_config(name, file)


@app.command()
def schema(
    markdown: Annotated[bool, Option("--markdown", help="Print it as a reference page.")] = False,
    plugin: Plugins = None,
) -> None:
    """Print the JSON Schema of configs."""
    with session(plugin):
        from shrinkcli.cli.catalogue import print_schema

        print_schema(markdown)
