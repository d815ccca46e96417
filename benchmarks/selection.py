"""How often the conclusion of `shrink select` is wrong, and what it costs.

`python -m benchmarks selection` gives the ratios to the promised limits, and `python -m benchmarks.selection` gives the
figures of docs/selection.md.
"""

import sys
import time

import numpy as np
import pandas as pd

import shrinkcli
from benchmarks import selection_real as real
from benchmarks.harness import Row, rows_of
from benchmarks.selection_tables import DESIGNS, outliers, with_category

FIRST_SEED = 3000
_TESTS_ALONE = {"paths": False, "repeats": 0, "subsamples": 0}  # the verdicts depend on none of these


def tested(frame, target="y", **options):
    return shrinkcli.select(frame, target, methods="lasso", set=_TESTS_ALONE, jobs=1, progress=False, **options)


def score(name, tables):
    """False firm variables or groups in a table, and the share of true variables that are firm, alone or in a group."""
    false, found = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + tables):
        frame, true, options = DESIGNS[name](np.random.default_rng(seed))
        conclusion = tested(frame, **options).summary["conclusion"]
        firm = [{name} for name in conclusion["firm"]] + [set(group) for group in conclusion["firm_groups"]]
        false.append(sum(not own & true for own in firm))
        found += [any(variable in own for own in firm) for variable in true]
    return np.mean(false), np.mean(found) if found else np.nan


def copies(names, draws):
    """A row for each copy in each draw: its effect's size, whether it is firm, and whether its interval covers."""
    rows = []
    for place, name in enumerate(real.DEVELOPED_ON + real.KEPT_APART):
        for seed in range(draws * (name in names)):
            if drawn := real.planted(name, np.random.default_rng([seed, place])):
                frame, target, truth = drawn
                effects = tested(frame, target).tables["effects"].set_index("variable").reindex(list(truth))
                for size, (copy, own) in zip(real.SIZES, effects.iterrows(), strict=True):
                    covers = np.nan if pd.isna(own["low"]) else float(own["low"] <= truth[copy] <= own["high"])
                    rows.append([name, seed, size, own["status"] == "firm", covers])
    return pd.DataFrame(rows, columns=["table", "seed", "size", "firm", "covers"])


def errors(job, full):
    for name in DESIGNS:
        false, found = score(name, 100)
        # A count of 0 has no ratio, so it is shown as half a variable.
        yield Row(f"{job}, false firm", name, max(false, 0.005), "the limit", 0.25, "a table", 1, note="100 tables")
        if not np.isnan(found):
            yield Row(f"{job}, strong effects not firm", name, max(100 * (1 - found), 0.5), "the limit", 10, "%", 1)


def seconds(frame, **options):
    start = time.process_time()
    shrinkcli.select(frame, "y", jobs=1, progress=False, **options)
    return time.process_time() - start


def speed(job, full):
    rng = np.random.default_rng(FIRST_SEED)
    seconds(outliers(rng, scatter=5).frame)  # loads the kernels
    for rows, columns in (5000, 50), (50_000, 50), (200, 5000):
        frame = outliers(rng, rows=rows, columns=columns).frame
        whole, without = seconds(frame), seconds(frame, set={"conclusion": False})
        yield Row(job, f"{rows} × {columns}", whole, "twice the run without a conclusion", 2 * without, "s", 1)
    frame = with_category(rng, levels=2000, rows=6000, spread=1).frame
    yield Row(job, "2000 levels in 6000 rows", seconds(frame), "the limit", 60, "s", 1)


def rows(full, only):
    jobs = {"conclusion": errors} if full else {}  # it takes a quarter of an hour
    return rows_of(jobs | {"the cost of a conclusion": speed}, full, only)


def print_tables(tables):
    print("| Design | False firm in a table | Strong effects firm |\n|---|--:|--:|")
    for name in DESIGNS:
        false, found = score(name, tables)
        print(f"| {name} | {false:.2f} | {'' if np.isnan(found) else f'{100 * found:.0f} %'} |", flush=True)
    found = copies(real.KEPT_APART, 2)
    print(f"\nOn {found['table'].nunique()} real tables, intervals cover {found['covers'].mean():.1%}. Share firm:")
    print(found.groupby("size")["firm"].mean().to_string())


if __name__ == "__main__":
    print_tables(int(sys.argv[1]) if sys.argv[1:] else 20)
