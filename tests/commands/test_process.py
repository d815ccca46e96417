"""A command and a call from Python leave their process, and their results, in order."""

import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import shrinkcli


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("output", [">&-", ">&- 2>&-", "2>&1 | true"])
def test_results_are_written_without_a_reader(shrink, output):
    configs = " ".join(str(shrink.config(name, runs=2)) for name in "ab")
    command = f"'{sys.executable}' -m shrinkcli run {configs} --no-figures --jobs 1 {output}"
    ended = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert shrink.summary("results/a")["methods"] == shrink.summary("results/b")["methods"]


def test_the_second_process_draws_the_same_figures(shrink):
    shrink.finish("run", "geometry", "--out", "there")
    shrink("run", "geometry", "--out", "here")
    assert shrink.files("there") == shrink.files("here") and any(Path("there").glob("*.png"))


def test_runs_on_threads_are_as_one_after_another(shrink):
    def run(out):
        return shrink.files(shrinkcli.run("geometry", out=out, jobs=1, progress=False).folder)

    def state():
        return dict.copy(matplotlib.rcParams), [*warnings.filters], threadpool_info()

    alone = run("alone")
    with threadpool_limits(2), ThreadPoolExecutor(3) as pool:
        before = state()
        assert list(pool.map(run, "abc")) == [alone] * 3
        assert state() == before
