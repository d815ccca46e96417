"""How well the default estimators select and predict: python -m benchmarks.scoreboard [PART ...] [--full]."""

import argparse
import contextlib
import importlib.util
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.stats import gmean
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import HuberRegressor, LassoCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.scoreboard_real import held_out_errors, real_tables
from benchmarks.scoreboard_tables import Scenario, prediction_error
from shrinkcli.regression import (
    HuberLasso,
    LADLasso,
    Lasso,
    MTELasso,
    QuantileLasso,
    SparseLTS,
    criteria,
    quantile_scoring,
    scoring,
    sparse_lts,
)

METHODS = {
    "Lasso": Lasso(),
    "LAD": LADLasso(),
    "Adaptive LAD": LADLasso(adaptive=True),
    "Adaptive Huber": HuberLasso(adaptive=True),
    "Adaptive MTE": MTELasso(adaptive=True),
    "Sparse LTS": SparseLTS(),
}
WEAK = (0.4,) * 5
SPARSE = [
    Scenario(50, 20),
    Scenario(50, 20, ()),
    Scenario(50, 20, errors="outliers"),
    Scenario(50, 20, errors="leverage"),
    Scenario(200, 20, WEAK, "outliers"),
    Scenario(200, 20, WEAK, "outliers", 1e37),
    Scenario(60, 200, errors="t3"),
    Scenario(100, 1000),
    Scenario(100, 1000, ()),
    Scenario(100, 1000, errors="outliers"),
    Scenario(100, 1000, errors="leverage"),
]
DENSE = [Scenario(100, 20, tuple(np.linspace(0.1, 2, 16))), Scenario(100, 20, (0.3,) * 16)]
HEAD = ["Rows × columns", "Effects", "Errors"]


def peers(count):
    """Missed and false variables for each table. robustHD takes minutes on a wide table, so it gets only the others."""
    print_head(*HEAD, *METHODS, "glmnet", "robustHD", "abess")
    for scenario in SPARSE:
        samples = scenario.samples(count if scenario.p < 1000 else count // 2)
        chosen = [[model.fit(X, y).coef_ != 0 for X, y, _ in samples] for model in METHODS.values()]
        chosen.append(in_r("glmnet", samples))
        chosen.append(in_r("robustHD", samples[: count // 4]) if scenario.p < scenario.n else None)
        chosen.append(by_abess(samples))
        print_row(scenario, *(selection_errors(each, samples) for each in chosen))


def prediction(count):
    """The prediction error in units of σ, and sparse LTS's estimate of σ."""
    models = {
        "Lasso": Lasso(),
        "penalised": Lasso(relax=False),
        "by CV": Lasso("cv"),
        "Adaptive Huber": HuberLasso(adaptive=True),
        "Sparse LTS": SparseLTS(),
        "adaptive": SparseLTS(adaptive=True),
    }
    print_head(*HEAD, *models, "LTS's scale")
    for scenario in [SPARSE[0], SPARSE[3], SPARSE[7], SPARSE[10], *DENSE]:
        errors, scales = [], []
        for X, y, truth in scenario.samples(count // 2 if scenario.p < 1000 else count // 4):
            errors.append([prediction_error(model.fit(X, y), truth) for model in models.values()])
            scales.append(models["Sparse LTS"].scale_)
        print_row(scenario, *(f"{value:.2f}" for value in [*np.mean(errors, axis=0), np.mean(scales)]))


def real(_):
    """Held-out error over scikit-learn's, as a geometric mean over real tables, and on the worst of them."""
    groups = [real_tables(), real_tables(unseen=True)]
    contests = [
        (LassoCV(), 2, [Lasso()]),
        (HuberRegressor(max_iter=1000), 1, [HuberLasso(), LADLasso(), MTELasso(), SparseLTS()]),
    ]
    print_head("Estimator", "Against", "Seen", "Unseen", "Worst", "Seen, penalised")
    for peer, order, models in contests:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            theirs = [held_out_errors(make_pipeline(StandardScaler(), peer), tables, order) for tables in groups]
        for model in models:
            ratios = [held_out_errors(model, tables, order) / each for tables, each in zip(groups, theirs, strict=True)]
            penalised = held_out_errors(model.set_params(relax=False), groups[0], order) / theirs[0]
            figures = *map(gmean, ratios), max(map(max, ratios)), gmean(penalised)
            print_row(type(model).__name__, type(peer).__name__, *(f"{figure:.3f}" for figure in figures))


def rules(count):
    """What each rule of our own buys: the selection with it and without, and the ratio of errors on real tables."""
    patch, lts, huber, median = mock.patch.object, SparseLTS(), HuberLasso(adaptive=True), QuantileLasso()
    no_factor = patch(criteria, "small_sample_factor", lambda *_: 1.0)
    no_elimination = patch(criteria._Walk, "eliminate_backwards", lambda *_: None)
    one_price = patch(sparse_lts._LTSScoring, "outlier_prices", scoring.Scoring.outlier_prices)
    cases = [
        ("Outliers at a price", SPARSE[4], huber, patch(scoring, "OUTLIER_PRICE", 1e9)),
        ("The same for quantiles", SPARSE[4], median, patch(quantile_scoring, "_OUTLIER_PRICE", 1e9)),
        ("Quantiles' efficiency", SPARSE[0], median, patch(quantile_scoring, "_efficiency", lambda _: 1.0)),
        ("Small-sample factor", Scenario(20, 8), Lasso(), no_factor),
        ("Elimination under ties", Scenario(200, 10, errors="ties"), LADLasso(), no_elimination),
        ("LTS's lower prices", SPARSE[3], lts, one_price),
        ("LTS's screen", Scenario(100, 200, errors="far leverage"), lts, patch(lts, "screen", False)),
        ("Trimmed scaling", Scenario(60, 100, errors="clusters"), lts, patch(lts, "standardize", "robust")),
    ]
    print_head("Rule", *HEAD, "Estimator", "With", "Without", "Real tables")
    tables = real_tables()
    for name, scenario, model, removed in cases:
        samples, figures, errors = scenario.samples(count), [], []
        for context in (contextlib.nullcontext(), removed):
            with context:
                figures.append(selection_errors([model.fit(X, y).coef_ != 0 for X, y, _ in samples], samples))
                errors.append(held_out_errors(model, tables, order=2 if type(model) is Lasso else 1))
        print_row(name, scenario, model, *figures, f"{gmean(errors[0] / errors[1]):.3f}")


def selection_errors(chosen, samples):
    if chosen is None:
        return "not run"
    chosen, true = np.array(chosen, bool), np.array([sample.coef != 0 for sample in samples[: len(chosen)]])
    return f"{(true & ~chosen).sum(axis=1).mean():.2f}/{(chosen & ~true).sum(axis=1).mean():.2f}"


def in_r(package, samples):
    """None if there is no Rscript on PATH, or it lacks the package."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        for k, (X, y, _) in enumerate(samples):
            np.column_stack([X, y]).tofile(Path(folder, str(k)))
        command = ["Rscript", Path(__file__).with_suffix(".R"), package, folder, *map(str, [*X.shape, len(samples)])]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "there is no package called" in done.stderr:
        return None
    if done.returncode:
        raise RuntimeError(done.stderr)
    return np.loadtxt(done.stdout.splitlines(), ndmin=2)


def by_abess(samples):
    """Best subset selection with its defaults. None if abess is not installed."""
    if not importlib.util.find_spec("abess"):
        return None
    from abess import LinearRegression

    return [LinearRegression().fit(X, y).coef_ != 0 for X, y, _ in samples]


def print_head(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parts = {"peers": peers, "prediction": prediction, "real": real, "rules": rules}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART", help=", ".join(parts))
    parser.add_argument("--full", action="store_true", help="200 tables for each scenario in place of 40")
    options = parser.parse_args()
    with threadpool_limits(1):
        for part in options.parts:
            parts[part](200 if options.full else 40)
