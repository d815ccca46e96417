"""Running an experiment: compute, draw and publish."""

import os
import platform
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shrinkcli import __version__
from shrinkcli.api.progress import Progress
from shrinkcli.api.result import Result, write_draft
from shrinkcli.common.limits import require_memory
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.config.bundled import find_config
from shrinkcli.config.dotted import mapped
from shrinkcli.config.inputs import short_names
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.loading import experiment_from_mapping, load_experiment
from shrinkcli.experiments.sweep.running import run_sweep
from shrinkcli.results import saving
from shrinkcli.results.digits import rounded_data
from shrinkcli.results.files import FORMAT, RUN_RECORD, write_json
from shrinkcli.results.folder import Workspace
from shrinkcli.results.tables import as_stored, with_text_cells
from shrinkcli.runner.checkpoints import Checkpoints
from shrinkcli.runner.parcels import NUMERICAL_LIBRARIES
from shrinkcli.runner.plugins import read_plugins
from shrinkcli.runner.runner import Runner, Watcher
from shrinkcli.runner.workers import Resources, open_workers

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
    result = without_numbers(experiment)
    # The folder is claimed first, so that one that cannot be written costs no computing.
    with saving.claim(result, out) if save else nullcontext() as workspace:
        times = [time.perf_counter()]
        workers = compute(result, experiment, resources, watcher, workspace)
        if workspace:
            times.append(time.perf_counter())
            write_draft(result, workspace, figures=figures)
            write_json(_run_record([*times, time.perf_counter()], workers, watcher), workspace.draft / RUN_RECORD)
            saving.publish(result, workspace)
            Checkpoints(workspace.checkpoints).clear()
    return result


def compute(
    result: Result, experiment: Experiment, resources: Resources, watcher: Watcher, workspace: Workspace | None
) -> int:
    """Fill in the result's numbers, and return the number of workers. Without a workspace, no checkpoint is written."""
    require_memory(experiment.name, experiment.bytes_needed(resources.workers_here()))
    checkpoints = Checkpoints()
    if workspace:
        checkpoints = Checkpoints.open(workspace.checkpoints, result.config, experiment.inputs, resources.plugins)
    opening = open_workers(resources, watcher.note, experiment.runs_users_code(), experiment.holds_the_gil())
    with watcher.watching(), opening as workers:
        runner = Runner(workers, checkpoints, watcher)
        count = workers.count
        outcome = run_sweep(experiment, runner) if experiment.sweep else experiment.outcome(runner)

    shorten = partial(_with_file_names, sorted(short_names(experiment.inputs).items(), reverse=True))
    result.summary = {"format": FORMAT, "made_by": "shrink", "kind": experiment.kind}
    result.summary["plugins"] = [Path(plugin.path).name for plugin in resources.plugins]
    result.summary |= mapped(rounded_data(outcome.summary), shorten, str)
    for name in list(outcome.tables):  # one at a time, so that long curves are not held twice
        result.tables[name] = as_stored(with_text_cells(outcome.tables.pop(name), shorten))
    result.files = outcome.files
    return count


def without_numbers(experiment: Experiment) -> Result:
    inputs = dict(experiment.inputs)
    return Result(
        experiment.to_data(), {}, source=experiment.source, inputs=inputs, on_disk=saving.carried_inputs(inputs)
    )


def _with_file_names(names: list[tuple[str, str]], text: str) -> str:
    """Replaces the absolute path of an input, wherever a text has one, with the file's name."""
    for path, name in names:
        text = text.replace(path, name)
    return text


def _run_record(times: list[float], workers: int, watcher: Watcher) -> dict[str, Any]:
    """What may differ between two runs: versions, the machine and timings."""
    versions = {"shrinkcli": __version__, "python": platform.python_version()}
    return {
        "versions": versions | {name: version(name) for name in [*NUMERICAL_LIBRARIES, "pandas", "matplotlib"]},
        "machine": {"system": platform.system(), "processor": platform.machine(), "workers": workers},
        "seconds": {"computing": round(times[1] - times[0], 3), "drawing": round(times[2] - times[1], 3)},
        "compiled": watcher.compiled,
    }
