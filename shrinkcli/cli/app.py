"""The commands and their options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from shrinkcli import __version__
from shrinkcli.cli import identify, index, plot, select
from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Jobs, NoFigures, Out, Plugins, Scheduler, Sets
from shrinkcli.cli.streams import readers_may_leave

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def run_command(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status. The arguments default to the command line's."""
    with readers_may_leave():
        try:
            app(arguments, prog_name="shrink")
        except SystemExit as end:
            return int(end.code or 0)
    return 0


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
    no_figures: NoFigures = False,
    quiet: Annotated[bool, Option("--quiet", help="Print no tables.")] = False,
) -> None:
    """Run experiments and write their results."""
    with running_command(plugin, draws=not no_figures) as plugins:
        from shrinkcli.cli.running import load_configs, run_all
        from shrinkcli.runner.workers import Resources

        experiments = load_configs(configs, sets or [])
        run_all(experiments, Resources(jobs, scheduler, plugins), out, figures=not no_figures, quiet=quiet)


for command in select.select, select.predict, identify.identify, plot.plot, index.index:
    app.command()(command)


@app.command()
def check(
    folders: Annotated[list[Path] | None, Argument(metavar="[DIR...]", help="[default: all in results]")] = None,
    differences: Annotated[Path, Option(metavar="DIR", help="Where side-by-side images go.")] = Path(
        "check-differences"
    ),
    sample: Annotated[int | None, Option(metavar="N", min=1, help="Rerun only N points of each sweep.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
) -> None:
    """Rerun stored results; exit 1 if anything differs."""
    with running_command(plugin, draws=True) as plugins:
        from shrinkcli.cli.checking import check_all
        from shrinkcli.runner.workers import Resources

        same = check_all(folders or [Path("results")], differences, Resources(jobs, scheduler, plugins), sample)
    raise typer.Exit(0 if same else 1)


@app.command("list")
def list_all(plugin: Plugins = None) -> None:
    """Show the bundled experiments, methods and scenarios."""
    with running_command(plugin):
        from shrinkcli.cli.catalogue import print_catalogue

        print_catalogue()


@app.command()
def init(
    name: Annotated[str, Argument(metavar="NAME", help="A name from `shrink list`.")],
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="[default: NAME.yaml]")] = None,
    plugin: Plugins = None,
) -> None:
    """Copy a commented config to edit."""
    with running_command(plugin):
        from shrinkcli.cli.catalogue import copy_config

        copy_config(name, file)


@app.command()
def schema(
    markdown: Annotated[bool, Option("--markdown", help="Print it as a reference page.")] = False,
    plugin: Plugins = None,
) -> None:
    """Print the JSON Schema of configs."""
    with running_command(plugin):
        from shrinkcli.cli.catalogue import print_schema

        print_schema(markdown)
