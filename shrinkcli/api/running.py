"""Running an experiment: compute, draw and publish."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from shrinkcli.api.progress import Progress
from shrinkcli.api.result import Result, write_draft
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.config.bundled import find_config
from shrinkcli.config.inputs import short_names, with_texts
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.job import RunRecord, compute
from shrinkcli.experiments.loading import experiment_from_mapping, load_experiment
from shrinkcli.results import saving
from shrinkcli.results.digits import rounded_data
from shrinkcli.results.files import FORMAT, RUN_RECORD, plain, write_json
from shrinkcli.results.folder import Workspace
from shrinkcli.results.tables import as_stored, with_text_cells
from shrinkcli.runner.plugins import read_plugins
from shrinkcli.runner.runner import Watcher
from shrinkcli.runner.workers import Resources

PathLike = str | os.PathLike[str]


def run(
    config: PathLike | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    figures: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    plugins: Sequence[PathLike] = (),
    progress: bool = True,
) -> Result:
    """Run an experiment, given as a bundled name, the path of a YAML file, or a dict of the same keys.

    `set` changes settings by dotted key, as in `{"scenario.pole": 0.5}`. No file is written unless `out` names a
    folder, and `figures=False` leaves the figures out of it. `jobs` limits the cores, `scheduler` is the address of a
    Dask scheduler, and `plugins` are Python files that register methods. Bad input raises `ValueError`.
    """
    with callers_warning_filters:
        loaded = read_plugins([Path(path) for path in plugins])
        for plugin in loaded:
            plugin.load()
        if isinstance(config, Mapping):
            experiment = experiment_from_mapping(config, set or {})
        else:
            experiment = load_experiment(find_config(os.fspath(config)), set or {})
    return run_for_python(experiment, Resources(jobs, scheduler, loaded), out, figures, progress)


def run_for_python(
    experiment: Experiment, resources: Resources, out: PathLike | None, figures: bool, progress: bool
) -> Result:
    """Where a command would exit with status 1 for a method that failed in one cell, this warns."""
    watcher = Progress(experiment.name) if progress else Watcher()
    folder = None if out is None else Path(out)
    with callers_warning_filters:
        result = run_experiment(experiment, resources, watcher, save=folder is not None, out=folder, figures=figures)
    for line in result.failures:
        warnings.warn(line, RuntimeWarning, stacklevel=3)
    return result


def run_experiment(
    experiment: Experiment,
    resources: Resources,
    watcher: Watcher,
    *,
    save: bool,
    out: Path | None = None,
    figures: bool = True,
) -> Result:
    """Compute a result and, if it is to be saved, draw it and publish it in `out` or its default folder."""
    record = RunRecord()
    # The folder is claimed first, so that one that cannot be written costs no computing.
    with saving.claim(_without_numbers(experiment), out) if save else nullcontext() as workspace:
        result = computed(experiment, resources, watcher, workspace, record)
        if workspace:
            with record.timing("drawing"):
                write_draft(result, workspace, figures=figures)
            write_json(record.to_data(watcher.compiled), workspace.draft / RUN_RECORD)
            saving.publish(result, workspace)
            workspace.forget_checkpoints()
    return result


def computed(
    experiment: Experiment, resources: Resources, watcher: Watcher, workspace: Workspace | None, record: RunRecord
) -> Result:
    with watcher.watching():
        outcome = compute(experiment, resources, watcher, workspace, record)
    head = {"format": FORMAT, "made_by": "shrink", "kind": experiment.kind}
    head["plugins"] = [Path(plugin.path).name for plugin in resources.plugins]
    result = replace(_without_numbers(experiment), summary=head | _stored_summary(outcome, experiment))
    result.tables, result.files = _stored_tables(outcome, experiment), outcome.files
    return result


def _without_numbers(experiment: Experiment) -> Result:
    inputs = dict(experiment.inputs)
    return Result(
        experiment.to_data(), {}, source=experiment.source, inputs=inputs, on_disk=saving.carried_inputs(inputs)
    )


def _stored_summary(outcome: Outcome, experiment: Experiment) -> dict[str, Any]:
    return dict(with_texts(rounded_data(plain(outcome.summary)), _PathShortener(experiment)))


def _stored_tables(outcome: Outcome, experiment: Experiment) -> dict[str, pd.DataFrame]:
    shorten, stored = _PathShortener(experiment), {}
    for name in list(outcome.tables):  # one at a time, so that long curves are not held twice
        stored[name] = as_stored(with_text_cells(outcome.tables.pop(name), shorten))
    return stored


class _PathShortener:
    """Replaces the absolute path of an input, wherever a text has one, with the file's name."""

    def __init__(self, experiment: Experiment) -> None:
        self._names = sorted(short_names(experiment.inputs).items(), reverse=True)

    def __call__(self, text: str) -> str:
        for path, name in self._names:
            text = text.replace(path, name)
        return text
