"""What a job is granted, and what travels to its workers."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pytest
from joblib.externals import loky

from shrinkcli.common import machine
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.runner import workers
from shrinkcli.runner.checkpoints import Checkpoints
from shrinkcli.runner.compiling import would_compile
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


@pytest.mark.parametrize("users_code", [False, True])
def test_a_table_goes_once_to_each_process(monkeypatch, users_code):
    table, sent = np.random.default_rng(0).standard_normal((1000, 50)), []
    with workers.open_workers(workers.Resources(jobs=2), users_code, True) as opened:
        pool = loky.ProcessPoolExecutor if users_code else ProcessPoolExecutor
        submit = pool.submit

        def counting(self, work, message, parts, stale):
            sent.append(len(message) + sum(map(len, parts.values())))
            return submit(self, work, message, parts, stale)

        monkeypatch.setattr(pool, "submit", counting)
        runner = Runner(opened, Checkpoints(), Watcher())
        for reduce in np.sum, np.max:
            assert np.array_equal(list(runner.map("", partial(reduce, table), [0] * 9))[-1], reduce(table, 0))
        assert sum(sent) < 2.2 * table.nbytes
        table += 1
        assert np.array_equal(next(runner.map("", partial(np.sum, table), [0])), table.sum(0))


def test_a_process_that_has_lost_the_table_gets_it_again():
    table = np.ones((1000, 50))

    def total_then_forget(task):
        from shrinkcli.runner import parcels

        parcels._kept.clear()
        return table.sum()

    with workers.open_workers(workers.Resources(jobs=2), False, True) as opened:
        assert list(Runner(opened, Checkpoints(), Watcher()).map("", total_then_forget, range(6))) == [50_000] * 6


def test_asking_whether_a_step_would_compile_compiles_nothing_and_does_no_harm():
    offset = 1  # a closure is never in the cache
    add = kernel(lambda number: number + offset)
    assert would_compile(lambda: add(1)) and not add.signatures
    assert add(1) == 2
    assert not would_compile(lambda: add(1))
