"""Runs the experiments of a command in turn, and prints what each found."""

import sys
from collections.abc import Sequence
from pathlib import Path

from shrinkcli.api.progress import Progress
from shrinkcli.api.running import run_experiment
from shrinkcli.cli.printing import print_result
from shrinkcli.common.errors import InputError
from shrinkcli.common.text import one_line
from shrinkcli.experiments.base import Experiment
from shrinkcli.results.naming import usual_folder
from shrinkcli.runner.workers import Resources


def run_all(
    experiments: Sequence[Experiment], resources: Resources, out: Path | None, *, figures: bool, quiet: bool = False
) -> None:
    """Exit with status 1 at the end if a method failed anywhere."""
    if out and len(experiments) > 1:
        raise InputError(f"{out}: one folder holds one experiment; leave out --out")
    failed = False
    with resources.shared() as shared:
        for experiment in experiments:
            result = run_experiment(experiment, shared, Progress(experiment.name), save=True, out=out, figures=figures)
            if not quiet:
                print_result(result)
            assert result.folder
            usual = usual_folder(experiment.name)
            why = "" if out or result.folder == usual else f" It has a folder of its own, as {usual} holds other work."
            _tell(f"Wrote {result.folder / 'report.html'} and the files beside it.{why}")
            for line in result.failures:
                _tell(f"shrink: {line}")
            failed |= bool(result.failures)
    if failed:
        raise SystemExit(1)


def _tell(message: str) -> None:
    print(one_line(message), file=sys.stderr)
