"""Computes one experiment, or its sweep."""

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from shrinkcli import __version__
from shrinkcli.common.limits import require_memory
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.sweep import run_sweep
from shrinkcli.results.folder import Workspace
from shrinkcli.runner.checkpoints import Checkpoints
from shrinkcli.runner.parcels import NUMERICAL_LIBRARIES
from shrinkcli.runner.runner import Runner, Watcher
from shrinkcli.runner.workers import Resources, open_workers

_LIBRARIES = [*NUMERICAL_LIBRARIES, "pandas", "matplotlib"]


class RunRecord:
    """What may differ between two runs: versions, the machine and timings."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.workers = 0

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(time.perf_counter() - start, 3)

    def to_data(self, compiled: bool) -> dict[str, Any]:
        versions = {"shrinkcli": __version__, "python": platform.python_version()}
        return {
            "versions": versions | {name: version(name) for name in _LIBRARIES},
            "machine": {"system": platform.system(), "processor": platform.machine(), "workers": self.workers},
            "seconds": self.seconds,
            "compiled": compiled,
        }


def compute(
    experiment: Experiment, resources: Resources, watcher: Watcher, workspace: Workspace | None, record: RunRecord
) -> Outcome:
    """Without a workspace, no checkpoint is written."""
    require_memory(experiment.name, experiment.bytes_needed(resources.workers_here()))
    checkpoints = Checkpoints()
    if workspace:
        checkpoints = Checkpoints.open(
            workspace.checkpoints, experiment.to_data(), experiment.inputs, resources.plugins
        )
    opening = open_workers(resources, watcher.note, experiment.runs_users_code(), experiment.holds_the_gil())
    with record.timing("computing"), opening as workers:
        record.workers = workers.count
        runner = Runner(workers, checkpoints, watcher)
        return run_sweep(experiment, runner) if experiment.sweep else experiment.outcome(runner)
