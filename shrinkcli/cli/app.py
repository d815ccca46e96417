"""The commands and their options."""

from collections.abc import Sequence
from typing import Annotated

import typer
from typer import Argument, Option

from shrinkcli import __version__
from shrinkcli.cli import catalogue, checking, identify, index, plot, select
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
        from shrinkcli.cli.running import run_all
        from shrinkcli.config.bundled import find_config
        from shrinkcli.experiments.loading import load_experiment
        from shrinkcli.runner.workers import Resources

        experiments = [load_experiment(find_config(name), sets or []) for name in configs]
        run_all(experiments, Resources(jobs, scheduler, plugins), out, figures=not no_figures, quiet=quiet)


for command in select.select, select.predict, identify.identify, plot.plot, index.index, checking.check:
    app.command()(command)
app.command("list")(catalogue.list_all)
app.command()(catalogue.init)
app.command()(catalogue.schema)
