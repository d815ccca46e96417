"""Regression studies of 1,000 runs through the command, against scripts in scikit-learn and R, on one core."""

import json
import math
import resource
import shutil
import sys
from pathlib import Path

from benchmarks import shell
from benchmarks.harness import Row, rows_of

RUNS = 1000
SIZES = [(60, 8), (200, 40)]  # rows and columns
SCRIPT = Path(__file__).with_name("regression_study_peer.py")
PEERS = {"scikit-learn": [sys.executable, SCRIPT]}
PEERS |= {"R": ["Rscript", SCRIPT.with_suffix(".R")]} if shutil.which("Rscript") else {}


def methods_of(study, rows):
    """The last method is the one whose error is compared."""
    lad = {"type": "lad", "fit_intercept": False}
    return {
        "lasso": [{"type": "least_squares"}, {"type": "oracle"}, {"type": "lasso", "alpha": "cv", "cv": 5}],
        "lad_lasso": [
            {"type": "oracle", "estimator": lad | {"alpha": 0}},
            lad | {"adaptive": True, "alpha": math.log(rows) / rows},
        ],
        "elastic_net": [{"type": "elastic_net", "cv": 5}],
    }[study]


def cpu_seconds(command, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def study(name):
    def measure(job, full):
        for rows, columns in SIZES[: None if full else 1]:
            methods = {f"m{index}": method for index, method in enumerate(methods_of(name, rows))}
            settings = {"kind": "regression_ensemble", "data": {"rows": rows, "columns": columns}, "methods": methods}
            shell.shrink("run", shell.config(runs=2, **settings))  # compiles
            ours = cpu_seconds(shell.shrink, "run", shell.config(runs=RUNS, **settings))
            *_, found = json.loads((shell.SCRATCH / "out/summary.json").read_text())["methods"].values()
            for peer, command in PEERS.items():
                theirs = cpu_seconds(shell.program, *command, name, RUNS, rows, columns)
                error = float((shell.SCRATCH / "peer.txt").read_text())
                note = f"CPU time; median model error {found['median_model_error']:.3g} against {error:.3g}"
                yield Row(job, f"{rows} × {columns}, {RUNS:,} runs", ours, peer, theirs, "s", 3.0, "CLI", note)

    return measure


def rows(full, only):
    titles = {"lasso": "Lasso study", "lad_lasso": "LAD-lasso study", "elastic_net": "Elastic net study"}
    return rows_of({title: study(name) for name, title in titles.items()}, full, only)
