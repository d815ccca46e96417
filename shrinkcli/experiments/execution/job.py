"""Runs one experiment, or its sweep, and stores the numbers in a draft folder."""

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

from shrinkcli import __version__
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.execution.checkpoints import Checkpoints
from shrinkcli.experiments.execution.runner import Runner, Watcher
from shrinkcli.experiments.execution.workers import Workers, forked
from shrinkcli.experiments.storage.files import RUN_RECORD, write_json
from shrinkcli.experiments.storage.folder import Workspace
from shrinkcli.experiments.sweep import run_sweep
from shrinkcli.limits import require_memory

_LIBRARIES = ["numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib"]


def compute(experiment: Experiment, workspace: Workspace, workers: Workers, watcher: Watcher) -> None:
    require_memory(experiment.name, experiment.bytes_needed(workers.count_here()))
    checkpoints = Checkpoints.open(workspace.checkpoints, experiment.to_data(), experiment.files, workers.plugins)
    with forked(workers, experiment.warm_up) if experiment.holds_the_gil() else nullcontext(workers) as suited:
        runner = Runner(suited, checkpoints, watcher, workspace.draft)
        result = run_sweep(experiment, runner) if experiment.sweep else experiment.outcome(runner)
    plugins = [Path(plugin.path).name for plugin in workers.plugins]
    result.write(workspace.draft, experiment.to_data(workspace.target), plugins)


class RunRecord:
    """What may differ between two runs: versions, the machine and timings."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(time.perf_counter() - start, 3)

    def write(self, folder: Path, workers: Workers, compiled: bool) -> None:
        versions = {"shrinkcli": __version__, "python": platform.python_version()}
        record: dict[str, Any] = {
            "versions": versions | {name: version(name) for name in _LIBRARIES},
            "machine": {"system": platform.system(), "processor": platform.machine(), "workers": workers.count()},
            "seconds": self.seconds,
            "compiled": compiled,
        }
        write_json(record, folder / RUN_RECORD)
