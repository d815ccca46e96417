"""Runs programs as a user would, in a scratch folder, and measures them from outside."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import yaml

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    computing: float = 0.0
    drawing: float = 0.0

    def parts(self):
        rest = self.seconds - self.computing - self.drawing
        return f"start-up {rest:.1f} s, computing {self.computing:.1f} s, drawing {self.drawing:.1f} s"


# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def program(*command, **environment):
    start = time.perf_counter()
    wrapped = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(wrapped, cwd=SCRATCH, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(time.perf_counter() - start, float(done.stdout))


def shrink(*arguments, jobs=1, **environment):
    """The whole command, by the wall clock. If it had to compile, and that is not the point, it runs again."""
    command = [sys.executable, "-m", "shrinkcli", *arguments, "--jobs", jobs, "--out", "out"]
    cost = program(*command, **environment)
    record = json.loads((SCRATCH / "out/run.json").read_text())
    if record["compiled"] and not environment:
        return shrink(*arguments, jobs=jobs)
    return cost._replace(**record["seconds"])


def config(**settings):
    (SCRATCH / "config.yaml").write_text(yaml.safe_dump(settings))
    return "config.yaml"
