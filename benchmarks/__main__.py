"""Measure ratios to the peers, and write them to docs/performance.csv. Rows that were not measured again stay."""

import argparse
import csv
import importlib
import os
from pathlib import Path

SUITES = ["filters", "regression", "commands", "studies", "regression_studies", "identify", "selection"]
TABLE = Path(__file__).parents[1] / "docs/performance.csv"
COLUMNS = ["suite", "job", "size", "via", "ours", "against", "its_figure", "unit", "ratio", "target", "met", "note"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--full", action="store_true", help="also run the peers that take minutes")
    parser.add_argument("--only", default="", help="run only the jobs whose name contains this text")
    options = parser.parse_args()
    # Set before NumPy loads, and inherited by R.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

    for suite in options.suites:
        records = []
        for row in importlib.import_module(f"benchmarks.{suite}").rows(options.full, options.only):
            ours, theirs, ratio, target = map(figure, [row.ours, row.peer, row.ratio, row.target])
            met = "yes" if row.ratio >= row.target else "no"
            cells = [suite, row.job, row.size, row.via, ours, row.peer_name, theirs, row.unit, ratio, target, met]
            records.append(dict(zip(COLUMNS, [*cells, row.note], strict=True)))
            print(
                f"{row.job}, {row.size} ({row.via}): {ours} {row.unit} against {theirs} for {row.peer_name}; "
                f"ratio {ratio}, target {target}{'' if met == 'yes' else ' MISSED'}. {row.note}",
                flush=True,
            )
        store(records)


def store(records):
    """Replace the rows of the jobs that were measured."""
    measured = {(record["suite"], record["job"]) for record in records}
    earlier = csv.DictReader(TABLE.read_text(encoding="utf-8").splitlines()) if TABLE.exists() else []
    rows = [row for row in earlier if (row["suite"], row["job"]) not in measured] + records
    with TABLE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: row["suite"]))


def figure(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


main()
