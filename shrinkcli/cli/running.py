"""`shrink run`: check every config, then compute, draw and publish each in turn."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shrinkcli.cli.printing import print_table
from shrinkcli.cli.terminal import Terminal
from shrinkcli.errors import InputError
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.config.bundled import find_config
from shrinkcli.experiments.config.loading import load_experiment
from shrinkcli.experiments.execution.job import RunRecord, compute
from shrinkcli.experiments.execution.plugins import Plugin
from shrinkcli.experiments.execution.workers import Workers, open_workers
from shrinkcli.experiments.storage.files import Stored
from shrinkcli.experiments.storage.folder import claim_folder, default_folder
from shrinkcli.report.build import write_report
from shrinkcli.report.index import verdicts_table


def load_configs(names: Sequence[str], overrides: Sequence[str]) -> list[Experiment]:
    return [load_experiment(find_config(name), overrides) for name in names]


def run_all(
    experiments: Sequence[Experiment],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    plugins: Sequence[Plugin],
    quiet: bool = False,
) -> None:
    folders = [out or default_folder(experiment.name) for experiment in experiments]
    if len(set(folders)) < len(folders):
        twice = max(folders, key=folders.count)
        raise InputError(f"{twice}: one folder holds one experiment; leave out --out, or give each config its own name")
    with open_workers(jobs, scheduler, plugins) as workers:
        results = [_run(*job, workers, tables=not quiet) for job in zip(experiments, folders, strict=True)]

    if not quiet and (verdicts := verdicts_table(results)).rows:
        print_table(verdicts)


def _run(experiment: Experiment, folder: Path, workers: Workers, tables: bool) -> Stored:
    record, terminal = RunRecord(), Terminal(experiment.name, tables)
    with claim_folder(folder, experiment.files) as workspace:
        with record.timing("computing"), terminal.watching():
            compute(experiment, workspace, workers, terminal)
        with record.timing("drawing"):
            stored = Stored.read(workspace.draft)
            write_report(stored, workspace.draft)
        record.write(workspace.draft, workers, terminal.compiled)
        workspace.publish()
        workspace.forget_checkpoints()
    stored = replace(stored, folder=folder)
    terminal.show(stored)
    print(f"Wrote {folder / 'report.html'} and the files beside it.", file=sys.stderr)
    return stored
