"""`shrink identify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Decimal, Encoding, Jobs, Methods, NoFigures, Out, Plugins, Scheduler, Sets


def identify(
    input: Annotated[Path, Argument(metavar="INPUT", help="What went in: WAV, FLAC or CSV.")],
    output: Annotated[
        Path | None, Argument(metavar="[OUTPUT]", help="What came out. Leave it out if INPUT holds both.")
    ] = None,
    taps: Annotated[int | None, Option(metavar="N", help="The length of the response. [default: chosen]")] = None,
    open_loop: Annotated[bool, Option("--open-loop", help="No controller set the input from the output.")] = False,
    methods: Methods = None,
    channel: Annotated[
        str | None,
        Option("--channel", "--input-column", metavar="N|NAME", help="The channel or column to use, from 1."),
    ] = None,
    output_channel: Annotated[
        str | None,
        Option("--output-channel", "--output-column", metavar="N|NAME", help="The output's, if it is another."),
    ] = None,
    rate: Annotated[
        float | None, Option(metavar="HZ", help="A CSV file's sample rate. [default: from its times]")
    ] = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    out: Out = None,
    sets: Sets = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
    no_figures: NoFigures = False,
) -> None:
    """Find the impulse response between two recordings, and say whether it can be trusted."""
    with running_command(plugin, draws=not no_figures) as plugins:
        from shrinkcli.api.identify import identification
        from shrinkcli.cli.running import run_all
        from shrinkcli.runner.workers import Resources

        options: dict[str, object] = {"taps": taps, "channel": channel, "output_channel": output_channel}
        options |= {"rate": rate, "decimal": decimal, "encoding": encoding, "open_loop": open_loop}
        experiment = identification(input, output, options, methods or [], sets or [])
        run_all([experiment], Resources(jobs, scheduler, plugins), out, figures=not no_figures)
