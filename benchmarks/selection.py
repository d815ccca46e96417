"""How often the conclusion of `shrink select` is wrong, and what it costs.

`python -m benchmarks selection` gives the ratios to the promised limits, and `python -m benchmarks.selection` gives the
table of docs/selection.md.
"""

import functools
import sys
import time
from typing import NamedTuple

import numpy as np
import pandas as pd

import shrinkcli
from benchmarks.harness import Row, rows_of
from benchmarks.selection_tables import DEVELOPED_ON, VALIDATED_ON, outliers, with_category

FIRST_SEED = 3000


class Score(NamedTuple):
    false_firm: float  # for each table
    found: float | None  # the share of true variables that are firm
    false_in_halves: float  # the share of halves that select a useless variable, over the level of the tests
    false_curves: int  # tables in which a variable is called curved; every effect is straight


def conclude(frame, **options):
    """With the default settings, but for the paths, which the conclusion does not use."""
    return shrinkcli.select(frame, "y", jobs=1, progress=False, **{"set": {"paths": False}} | options)


@functools.cache
def score(name, tables):
    false, found, in_halves, curves = [], [], [], 0
    for seed in range(FIRST_SEED, FIRST_SEED + tables):
        frame, true, options = (DEVELOPED_ON | VALIDATED_ON)[name](np.random.default_rng(seed))
        result = conclude(frame, **options)
        conclusion, shares = result.summary["conclusion"], result.tables["stability"]
        false.append(len(set(conclusion["firm"]) - true))
        found += [variable in conclusion["firm"] for variable in true]
        in_halves.append(shares["share"][~shares["variable"].isin(true)].mean() / conclusion["test_level"])
        curves += bool(conclusion["curved"])
    return Score(np.mean(false), np.mean(found) if found else None, np.mean(in_halves), curves)


def errors(job, full):
    tables = 100 if full else 20
    for name in DEVELOPED_ON | VALIDATED_ON:
        own = score(name, tables)
        # A count of 0 has no ratio, so it is shown as half a variable.
        note = f"{tables} tables; a half selects a useless variable {own.false_in_halves:.2f} times as often as allowed"
        yield Row(
            f"{job}, false firm", name, max(own.false_firm, 0.5 / tables), "the bound", 0.1, "a table", 1, note=note
        )
        if own.found is not None:
            missed = max(100 * (1 - own.found), 50 / tables)
            yield Row(f"{job}, strong effects not firm", name, missed, "the limit", 10, "%", 1)


def seconds(frame, **options):
    start = time.process_time()
    conclude(frame, **options)
    return time.process_time() - start


def speed(job, full):
    rng = np.random.default_rng(FIRST_SEED)
    seconds(outliers(rng, scatter=5).frame)  # loads the kernels
    for rows, columns in (5000, 50), (50_000, 50), (200, 5000):
        frame = outliers(rng, rows=rows, columns=columns).frame
        whole, without = seconds(frame, set={}), seconds(frame, set={"conclusion": False})
        yield Row(job, f"{rows} × {columns}", whole, "twice the run without a conclusion", 2 * without, "s", 1)
    frame = with_category(rng, levels=2000, rows=6000, spread=1).frame
    yield Row(job, "2000 levels in 6000 rows", seconds(frame, set={}), "the limit", 60, "s", 1)


def rows(full, only):
    jobs = {"conclusion": errors} if full else {}  # it takes a quarter of an hour
    return rows_of(jobs | {"the cost of a conclusion": speed}, full, only)


def print_table(tables, only=""):
    print("| Tables | False firm | Strong effects firm | Useless selected in a half, over θ | False curves |")
    print("|---|--:|--:|--:|--:|")
    for name in VALIDATED_ON | DEVELOPED_ON:
        if only in name:
            own = score(name, tables)
            found = "" if pd.isna(own.found) else f"{100 * own.found:.0f} %"
            cells = name, f"{own.false_firm:.2f}", found, f"{own.false_in_halves:.2f}", str(own.false_curves)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print_table(int(sys.argv[1]) if sys.argv[1:] else 20, *sys.argv[2:])
