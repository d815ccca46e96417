"""Whole commands, with start-up and drawing, against a peer's script that writes no figure or report."""

import functools
import sys

import numpy as np
import soundfile

from benchmarks import filters, regression
from benchmarks.harness import Row, best_seconds, rows_of
from benchmarks.shell import SCRATCH, config, program, shrink
from shrinkcli.filters import FILTERS
from shrinkcli.sources.scenarios import G168, FaultySensors
from tests.filters import signals

SCENARIOS = {
    "sensors": ({"type": "faulty_sensors"}, FaultySensors(), 15, 0.8),
    "G.168": ({"type": "g168", "pole": 0.9}, G168(pole=0.9), 36, 0.85),
}
FILTER_SETTINGS = {
    "subset": {"zeros": 36},
    "constrained": {"constraints": [[1]] * 64, "response": [0]},
    **{name: {"fraction": 0.85} for name in ("lasso", "relaxed_lasso", "conceptual_lasso", "ridge")},
}
ESTIMATORS = {
    "lasso": ({"alpha": "cv"}, regression.lasso_cv),
    "lad": ({"alpha": regression.ALPHA}, regression.lad_fit),
    "huber": ({"alpha": 2 * regression.ALPHA, "scale": 1.0}, regression.huber_fit),
    "sparse_lts": ({"alpha": 2 * regression.ALPHA}, regression.lts_fit),
    "mte": ({"alpha": regression.ALPHA}, regression.mte_fit),
}


def row(job, size, ours, peer_name, peer, target=2.0, note="", unit="s"):
    return Row(job, size, ours, peer_name, peer, unit, target, "CLI", note)


def three_methods(scenario, runs, samples=1000):
    settings, _, zeros, fraction = SCENARIOS[scenario]
    methods = {"rls": {}, "subset": {"zeros": zeros}, "lasso": {"fraction": fraction}}
    methods = {name: {"type": name} | own for name, own in methods.items()}
    return config(kind="ensemble", runs=runs, samples=samples, scenario=settings, methods=methods)


def starting(job, full):
    quickest = min(program(sys.executable, "-m", "shrinkcli", "--help").seconds for _ in range(5))
    yield row(job, "--help", quickest, "limit", 0.3, 1)


def ensembles(job, full):
    for name, (_, scenario, *_) in SCENARIOS.items():
        rng = np.random.default_rng(0)
        draw = best_seconds(lambda scenario=scenario, rng=rng: list(scenario.draw(rng, 1000)))
        peer, per_sample = filters.rls_peer(len(next(scenario.draw(rng, 1)).plant))
        one = shrink("run", three_methods(name, 500))
        loop = 500 * (draw + per_sample / 1e3)
        yield row(job, f"{name}, 500 runs, computing", one.computing, f"{peer} alone", loop, 2, one.parts())
        one, two = (shrink("run", three_methods(name, 4000), jobs=jobs) for jobs in (1, 2))
        yield row(job, f"{name}, 4000 runs, in all", one.seconds, f"{peer} alone", 8 * loop, 2, one.parts())
        yield row(job, f"{name}, 4000 runs, two workers", two.computing, "one worker", one.computing, 1.7)


def growth(job, full):
    base = shrink("run", three_methods("sensors", 200, 5000))
    for size, runs, samples in ("10 × the runs", 2000, 5000), ("10 × the samples", 200, 50_000):
        cost = shrink("run", three_methods("sensors", runs, samples))
        note = f"memory from {base.megabytes:.0f} to {cost.megabytes:.0f} MB"
        yield row(job, size, cost.computing, "11 × 200 runs of 5000", 11 * base.computing, 1, note)


@functools.cache
def python_start(module):
    return min(program(sys.executable, "-c", f"import {module}").seconds for _ in range(2))


def one_filter(name, job, full):
    if name == "conceptual_lasso":
        *_, last = filters.table_one_rows(job, full)
        peer, per_sample, module = last.peer_name, last.peer, "numpy"
    else:
        peer, per_sample = (filters.lms_peer if name.endswith(("lms", "apa")) else filters.rls_peer)(64)
        module = peer.split()[0]
    methods = {name: {"type": name} | FILTER_SETTINGS.get(name, {})}
    for runs in 10, 2000:
        cost = shrink("run", config(kind="ensemble", runs=runs, scenario=SCENARIOS["G.168"][0], methods=methods))
        script = python_start(module) + runs * per_sample / 1e3
        yield row(job, f"64 taps, {runs} runs", cost.seconds, peer, script, note=cost.parts())


@functools.cache
def table_file(size):
    X, y = regression.data(size)
    header = ",".join([*(f"x{column}" for column in range(X.shape[1])), "y"])
    np.savetxt(SCRATCH / f"{size}.csv", np.c_[X, y], "%.6g", ",", header=header, comments="")
    return f"{size}.csv"


def peer_start(peer, file):
    """Starting the peer's language, loading it, and reading the table."""
    if peer in ("scikit-learn", "skglm"):
        module = "sklearn.linear_model" if peer == "scikit-learn" else peer
        return program(sys.executable, "-c", f"import {module}, pandas; pandas.read_csv({file!r})").seconds
    return 0 if peer == "MTE" else program("Rscript", "-e", f"library({peer}); x <- read.csv({file!r})").seconds


def each_estimator(job, full):
    for name, (settings, measure) in ESTIMATORS.items():
        for size in "Boston", "2000 × 50" if name in ("sparse_lts", "mte") else "20000 × 100":
            data = {"type": "file", "path": table_file(size), "target": "y"}
            bare = {"repeats": 0, "subsamples": 0, "paths": False, "outliers": {"rule": "cook"}}
            for _, peer, *_ in list(measure(size, False))[:1]:
                cost = shrink(
                    "run", config(kind="selection", data=data, methods={name: {"type": name} | settings}, **bare)
                )
                script = peer.seconds + peer_start(peer.name, data["path"])
                yield row(f"{job}, {name}", size, cost.seconds, peer.name, script, note=cost.parts())


def echo_files(seconds):
    """Write an input and its echo, and return their names."""
    rng = np.random.default_rng(0)
    x = signals.autoregressive(rng, seconds * filters.RATE, 0.9)
    for name, signal in ("in.wav", x), ("echo.wav", signals.respond(rng, x, signals.echo_path(64))):
        soundfile.write(SCRATCH / name, signal.astype(np.float32), filters.RATE, "FLOAT")
    return "in.wav", "echo.wav"


def identifying(job, full):
    for minutes in 1, 60 if full else 10:
        cost = shrink("identify", *echo_files(60 * minutes), "--taps", 64)
        peer, per_sample = filters.rls_peer(64)
        note = f"rls, lasso and nlms; {cost.megabytes:.0f} MB"
        yield row(
            job,
            f"64 taps, {minutes} min",
            cost.seconds,
            f"{peer} alone",
            60 * minutes * filters.RATE * per_sample / 1e6,
            2,
            note,
        )


JOBS = {
    "Starting": starting,
    "Ensemble of rls, sss and lasso": ensembles,
    "Ensemble growth": growth,
    "shrink identify": identifying,
    **{f"One filter, {name}": functools.partial(one_filter, name) for name in FILTERS},
    "One estimator": each_estimator,
}


def rows(full, only):
    return rows_of(JOBS, full, only)
