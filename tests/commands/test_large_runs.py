"""Interruption, resuming and clusters, with real processes."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

# While the file `hold` exists, the runs take long, and after a while never end.
PLUGIN = """
import os, time
from pathlib import Path
from shrinkcli.sources.scenarios import FaultySensors, register

draws = []

@register("held")
class Held(FaultySensors):
    def draw(self, rng, samples):
        draws.append(1)
        hold = Path({folder!r}, "hold")
        time.sleep(0.15 * hold.exists())
        while hold.exists() and len(draws) > 12:
            Path({folder!r}, f"stuck-{{os.getpid()}}").touch()
            time.sleep(0.05)
        yield from super().draw(rng, samples)
"""
COMMAND = ["run", "small.yaml", "--plugin", "held.py", "--no-figures", "--out"]


@pytest.fixture
def held(shrink):
    Path("held.py").write_text(PLUGIN.format(folder=str(Path.cwd())))
    shrink.config(runs=40, scenario={"type": "held", "sensors": 8, "faulty": [2]})
    shrink(*COMMAND, "whole", "--jobs", 1)
    Path("hold").touch()


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_goes_on(shrink, held, stop, code):
    shrink("run", "geometry", "--no-figures", "--out", "out")
    earlier = shrink.files()
    process = shrink.start(*COMMAND, "out", "--jobs", 2)
    shrink.wait_for("stuck-*")
    shrink.wait_for(".out.shrink-work/checkpoints/*/Runs.npz")
    process.send_signal(stop)
    _, errors = process.communicate(timeout=30)  # the workers share the pipe, so this waits for their end too
    assert process.returncode == code and "Traceback" not in errors
    assert ("interrupted" in errors) == (stop == signal.SIGINT)
    assert shrink.files() == earlier
    Path("hold").unlink()
    assert "Resuming" in shrink(*COMMAND, "out", "--jobs", 1).stderr
    assert shrink.files() == shrink.files("whole")


SLOW_START = """
import pathlib, sys, time
if "--process-name" in sys.orig_argv:
    pathlib.Path("starting").touch()
    time.sleep(1)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_while_the_workers_start(shrink):
    Path("held.py").write_text(PLUGIN.format(folder=str(Path.cwd())))
    Path("sitecustomize.py").write_text(SLOW_START)
    shrink.config(runs=40, scenario={"type": "held", "sensors": 8, "faulty": [2]})
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path.cwd()), os.environ.get("PYTHONPATH", "")])}
    process = shrink.start(*COMMAND, "out", "--jobs", 2, env=env, start_new_session=True)
    shrink.wait_for("starting")
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in errors


@pytest.mark.parametrize("changed", [None, "small.yaml", "plant.csv", "plugin.py", "version"])
def test_only_the_same_job_resumes(shrink, no_figures, monkeypatch, changed):
    Path("plant.csv").write_text("1\n")
    Path("plugin.py").write_text("1\n")
    shrink.config(
        scenario={"type": "plant_file", "path": "plant.csv"}, methods={"a": {"type": "rls"}}, sweep={"seed": [1]}
    )
    command = ["run", "small.yaml", "--plugin", "plugin.py", "--jobs", 1]
    with monkeypatch.context() as patch:
        patch.setattr("shrinkcli.report.build.write_report", lambda *_, **__: signal.raise_signal(signal.SIGINT))
        shrink(*command, code=130)
    if changed == "version":
        monkeypatch.setattr("shrinkcli.runner.checkpoints.environment", lambda: "another")
    elif changed:
        with Path(changed).open("a") as file:
            file.write("near_zero: 2" if changed == "small.yaml" else "2")
    assert ("Resuming" in shrink(*command).stderr) == (changed is None)


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def cluster(address, tmp_path_factory, request):
    """A test's parameter names the process that cannot import shrinkcli."""
    dask, elsewhere = [sys.executable, "-m", "dask"], tmp_path_factory.mktemp("cluster")
    lacking = tmp_path_factory.mktemp("lacking")
    (lacking / "shrinkcli.py").write_text("raise ImportError")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options = {"scheduler": ["--port", address.rpartition(":")[2]], "worker": [address, "--no-nanny", "--nthreads=1"]}
    processes = []

    def start(role):
        folder = lacking if role == request.param else elsewhere
        processes.append(subprocess.Popen([*dask, role, *options[role], *local], cwd=folder))

    from distributed import Client

    try:
        start("scheduler")
        start("worker")
        with Client(address, timeout=60) as client:
            client.wait_for_workers(1, timeout=60)
        yield SimpleNamespace(address=address, processes=processes, start=start)
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("cluster", ["scheduler"], indirect=True)
def test_a_cluster_gives_the_same_digits_though_its_last_worker_dies(shrink, held, cluster):
    process = shrink.start(*COMMAND, "out", "--scheduler", cluster.address)
    shrink.wait_for("stuck-*")
    cluster.processes[-1].kill()
    next(line for line in process.stderr if "Waiting" in line)
    Path("hold").unlink()
    cluster.start("worker")
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert shrink.files() == shrink.files("whole")
    shrink.run(base={"kind": "selection", "data": {"type": "boston"}, "methods": {"a": {"type": "lasso"}}}, out="table")
    shrink("check", "table", "--scheduler", cluster.address)


@pytest.mark.parametrize("cluster", ["worker"], indirect=True)
def test_a_worker_without_shrinkcli_is_refused(shrink, cluster):
    assert "cannot import shrinkcli" in shrink.refuses("run", shrink.config(), "--scheduler", cluster.address)


def test_an_unreachable_scheduler(shrink, address):
    assert "cannot connect" in shrink.refuses("run", shrink.config(), "--scheduler", address)


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_a_job_past_the_memory_cap_is_refused(shrink):
    import resource

    config = shrink.config(samples=30_000_000)
    printed = shrink.finish(
        "run", config, code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30,) * 2)
    )
    assert "GB of memory, and this process may use" in printed
