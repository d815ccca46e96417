"""`shrink identify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shrinkcli.cli.failures import session
from shrinkcli.cli.options import Jobs, Methods, NoFigures, Out, Plugins, Scheduler, Sets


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
    no_figures: NoFigures = False,
) -> None:
    """Find the impulse response between two recordings."""
    with session(plugin) as plugins:
        from shrinkcli.api.identify import identification
        from shrinkcli.cli.running import run_all

        options = {"taps": taps, "channel": channel, "output_channel": output_channel}
        run_all(
            [identification(input, output, options, methods or [], sets or [])],
            out,
            jobs,
            scheduler,
            plugins,
            not no_figures,
        )
