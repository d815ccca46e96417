"""How long a user waits for whole commands, on all cores, against release 0.1.0 in the same run."""

import compileall
import functools
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.commands import echo_files, table_file
from benchmarks.harness import Row, rows_of
from benchmarks.regression import DEFAULT_FIT_SIZES
from benchmarks.shell import SCRATCH, program

ROOT = Path(__file__).parents[1]
RELEASE = "43efae0"
TWO_RUNS = ["run", "faulty_sensors", "--set", "runs=2"]


@functools.cache
def trees():
    """Both have bytecode, as an install does."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "shrinkcli", "configs"], cwd=ROOT)
    (released := SCRATCH / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", released], input=archive, check=True)
    for tree in released, ROOT:
        compileall.compile_dir(tree / "shrinkcli", quiet=1)
    return ROOT, released


def seconds(tree, arguments, **environment):
    out = ["--out", f"waiting-{tree.name}"] if arguments[0] != "list" else []
    return program(sys.executable, "-m", "shrinkcli", *arguments, *out, PYTHONPATH=str(tree), **environment).seconds


def least_of_each(commands, repeats):
    """Taken in turn, so that a slow spell of the machine falls on both. The first round may compile."""
    rounds = [[seconds(tree, one) for tree, one in zip(trees(), commands, strict=True)] for _ in range(repeats + 1)]
    return [min(times) for times in zip(*rounds, strict=True)]


def commands(job, full):
    for arguments, ours_only, target in [
        (["run", "faulty_sensors"], [], 2),
        (["run", "g168_echo"], [], 2),
        (["run", "boston_housing"], [], 1.5),
        (TWO_RUNS, ["--no-figures"], 2.5),
        (["list"], [], 3),
    ]:
        ours, theirs = least_of_each([arguments + ours_only, arguments], 5 if full else 3)
        yield Row(job, " ".join(arguments + ours_only), ours, "release 0.1.0", theirs, "s", target, "CLI")


def first_runs(job, full):
    for name, arguments in {
        " ".join(TWO_RUNS): TWO_RUNS,
        "run boston_housing": ["run", "boston_housing"],
        "select": ["select", table_file("100 × 8"), "--target", "y"],
        "identify": ["identify", *echo_files(5), "--taps", "64"],
    }.items():
        ours, theirs = (
            seconds(tree, arguments, NUMBA_CACHE_DIR=str(SCRATCH / f"empty-{tree.name}-{name}")) for tree in trees()
        )
        yield Row(job, name, ours, "release 0.1.0", theirs, "s", 1, "CLI")


def selecting(job, full):
    """With all its resampling, the command may compute for twice as long as the release did."""
    for size in "100 × 8", *DEFAULT_FIT_SIZES:  # the first one compiles
        computing = []
        for tree in trees():
            seconds(tree, ["select", table_file(size), "--target", "y"])
            computing.append(
                json.loads((SCRATCH / f"waiting-{tree.name}/run.json").read_text())["seconds"]["computing"]
            )
        if size in DEFAULT_FIT_SIZES:
            yield Row(job, size, computing[0], "release 0.1.0", computing[1], "s", 0.5, "CLI")


def rows(full, only):
    jobs = {"Whole command": commands, "First run, with compiling": first_runs, "shrink select, computing": selecting}
    return rows_of(jobs, full, only)
