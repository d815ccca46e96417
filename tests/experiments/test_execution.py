"""What a job is granted, and what travels to its workers."""

import os
import time
from functools import partial

import numpy as np
import psutil
import pytest

from shrinkcli.common import machine
from shrinkcli.runner import parcels, workers
from shrinkcli.runner.checkpoints import Checkpoints
from shrinkcli.runner.runner import Runner, Watcher


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/job/step", {"job/memory.max": "4000000", "job/step/memory.max": "max"}),
        ("0::/seen/from/the/host", {"memory.max": "4000000"}),
        ("3:cpu:/a\n2:memory:/a", {"memory/a/memory.limit_in_bytes": "4000000"}),
    ],
)
def test_a_containers_memory(tmp_path, monkeypatch, own, files):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    assert machine.granted_memory() == 4_000_000


@pytest.mark.parametrize("memory", [{"SLURM_MEM_PER_NODE": "100"}, {"SLURM_MEM_PER_CPU": "50"}])
def test_a_slurm_jobs_cores_and_memory(monkeypatch, memory):
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    for name, value in (memory | {"SLURM_CPUS_PER_TASK": "2"}).items():
        monkeypatch.setenv(name, value)
    assert (machine.granted_cores(), machine.granted_memory()) == (2, 100 << 20)


def test_work_moves_to_processes_once_the_threads_have_waited_long(monkeypatch):
    table = np.random.default_rng(0).standard_normal((1000, 50))

    def total(table, row):
        time.sleep(0.02)  # to a thread's clock, this is like waiting for the GIL
        table[row] *= 1  # kernels for read-only arrays would have to be compiled too
        return os.getpid(), table[row].sum()

    monkeypatch.setattr(workers, "_SECONDS_TO_START_PROCESSES", 0.05)
    for holds_the_gil in False, True:
        with workers.open_workers(workers.Resources(jobs=2), print, False, holds_the_gil) as opened:
            runner = Runner(opened, Checkpoints(), Watcher())
            places, sums = zip(*runner.map("", partial(total, table), range(20)), strict=True)
        assert sums == tuple(row.sum() for row in table[:20])
        assert places[0] == os.getpid() and (places[-1] != os.getpid()) == holds_the_gil
    assert not psutil.pid_exists(places[-1])


def test_the_runs_of_one_command_share_their_processes():
    with workers.Resources(jobs=2).shared() as shared:
        places = []
        for users_code, holds_the_gil in (True, False), (False, True), (False, False):
            with workers.open_workers(shared, print, users_code, holds_the_gil) as opened:
                places += Runner(opened, Checkpoints(), Watcher()).map("", lambda _: os.getpid(), [0])
        assert [place == os.getpid() for place in places] == [False, False, True] and psutil.pid_exists(places[0])
    assert not any(map(psutil.pid_exists, places[:2]))


def test_a_worker_with_another_library_names_it(monkeypatch):
    parts, ours = parcels.packed(abs), parcels.environment()
    monkeypatch.setattr(parcels, "environment", lambda: ours | {"scipy": "0.1"})
    with pytest.raises(ValueError, match=f"scipy 0.1, not {ours['scipy']}"):
        parcels.work_on(parts, b"")
