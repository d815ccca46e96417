"""Print one Markdown table of ratios to the peers: python -m benchmarks [SUITE...] [--full]."""

import argparse
import importlib
import os

SUITES = ["filters", "regression", "commands"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--full", action="store_true", help="also run the peers that take minutes")
    parser.add_argument("--only", default="", help="run only the jobs whose name contains this text")
    options = parser.parse_args()
    # Set before NumPy loads, and inherited by R.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

    print("| Job | Size | Via | Ours | Against | Its figure | Ratio | Target | Note |")
    print("|---|---|---|--:|---|--:|--:|--:|---|")
    for suite in options.suites:
        for row in importlib.import_module(f"benchmarks.{suite}").rows(options.full, options.only):
            missed = "" if row.ratio >= row.target else " **missed**"
            print(
                f"| {row.job} | {row.size} | {row.via} | {figure(row.ours)} {row.unit} | {row.peer_name} "
                f"| {figure(row.peer)} {row.unit} | {figure(row.ratio)} | {figure(row.target)}{missed} | {row.note} |",
                flush=True,
            )


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


main()
