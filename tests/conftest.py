import gc
import io
import json
import os
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

# Set before NumPy loads, as the command does.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import matplotlib  # noqa: F401  With it loaded, a command draws in this process, where tests can watch.
import pytest
import yaml

from shrinkcli.cli.app import run_command

gc.set_threshold(100_000)  # scanning the libraries' lasting objects would slow every test

SMALL_ENSEMBLE = {
    "kind": "ensemble",
    "runs": 8,
    "samples": 200,
    "scenario": {"type": "faulty_sensors", "sensors": 8, "faulty": [2]},
    "methods": {
        "rls": {"type": "rls"},
        "sss": {"type": "subset", "zeros": 3},
        "lasso": {"type": "lasso", "fraction": 0.8},
    },
}


class Shrink:
    """The command, in a folder of its own."""

    def __call__(self, *arguments, code=0):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
            status = run_command([str(argument) for argument in arguments])
        result = SimpleNamespace(stdout=out.getvalue(), stderr=errors.getvalue())
        result.output = result.stdout + result.stderr
        assert status == code, result.output
        return result

    def refuses(self, *arguments):
        (line,) = self(*arguments, code=2).stderr.splitlines()
        return line

    def config(self, name="small", base=SMALL_ENSEMBLE, **changes):
        path = Path(f"{name}.yaml")
        path.write_text(yaml.safe_dump(base | changes, sort_keys=False, allow_unicode=True), encoding="utf-8")
        return path

    def run(self, *arguments, out="out", **changes):
        self("run", self.config(**changes), "--out", out, *arguments)
        return self.summary(out)

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "shrinkcli", *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    def finish(self, *arguments, code=0, **options):
        process = self.start(*arguments, **options)
        output, errors = process.communicate(timeout=240)
        assert process.returncode == code, output + errors
        return output + errors

    @staticmethod
    def summary(folder="out"):
        return json.loads(Path(folder, "summary.json").read_bytes(), parse_constant=pytest.fail)

    @staticmethod
    def files(folder="out"):
        return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "run.json"}

    @staticmethod
    def wait_for(pattern):
        deadline = time.monotonic() + 120
        while not any(Path().glob(pattern)):
            assert time.monotonic() < deadline, f"{pattern} never appeared"
            time.sleep(0.02)


@pytest.fixture(autouse=True)
def built_in_methods_stay_on_threads(monkeypatch):
    """On a busy machine they would move to processes, which see nothing that a test has patched."""
    monkeypatch.setattr("shrinkcli.runner.workers._SECONDS_TO_START_PROCESSES", float("inf"))


@pytest.fixture
def shrink(tmp_path, monkeypatch):
    from shrinkcli.filters import FILTERS
    from shrinkcli.regression import ESTIMATORS
    from shrinkcli.sources.scenarios import SCENARIOS

    monkeypatch.chdir(tmp_path)
    yield Shrink()
    for registry in FILTERS, ESTIMATORS, SCENARIOS:
        for name in registry.added():
            del registry[name]
    for name in [name for name in sys.modules if name.startswith("shrink_plugin_")]:
        del sys.modules[name]


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a small run, so tests of numbers leave it out."""
    monkeypatch.setattr("shrinkcli.report.figures.Drawing.write", lambda *_: {})


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]
