"""Other packages' solvers for the same objectives. Each returns its name, its seconds and its (intercept, slopes)."""

import importlib.util
import os
import shutil
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from sklearn.linear_model import LassoCV, QuantileRegressor, lasso_path

from benchmarks.harness import best_seconds

R_PACKAGES = {"path": "glmnet", "cv": "glmnet", "quantile": "quantreg", "lts": "robustHD"}


class Peer(NamedTuple):
    name: str
    seconds: float
    coef: np.ndarray | None = None


def in_r(peer, X, y, alpha=0.0, quantile=0.5):
    """None if there is no Rscript on PATH, or it lacks the package."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        X.tofile(Path(folder, "X"))
        y.tofile(Path(folder, "y"))
        job = f"peer,n,p,alpha,quantile\n{peer},{len(X)},{X.shape[1]},{alpha},{quantile}\n"
        Path(folder, "job.csv").write_text(job)
        script = Path(__file__).with_name("regression.R")
        done = subprocess.run(["Rscript", script, folder], capture_output=True, text=True, check=False)
        if "there is no package called" in done.stderr:
            return None
        if done.returncode:
            raise RuntimeError(done.stderr)
        coef = np.fromfile(Path(folder, "coef"))
    return Peer(R_PACKAGES[peer], float(done.stdout), coef.reshape(-1, X.shape[1] + 1) if peer == "path" else coef)


def adelie_path(X, y, alphas, group_size=1, tolerance=1e-7):
    """None unless ADELIE_PYTHON names the python of an environment with adelie. The tolerance is adelie's default."""
    if not (python := os.environ.get("ADELIE_PYTHON")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        firsts = np.arange(0, X.shape[1], group_size)
        np.savez(Path(folder, "job.npz"), X=X, y=y, alphas=alphas, firsts=firsts, tolerance=tolerance)
        subprocess.run([python, "-I", Path(__file__).with_name("regression_adelie.py"), folder], check=True)
        with np.load(Path(folder, "answer.npz")) as answer:
            return Peer("adelie", float(answer["seconds"]), answer["coef"])


def timed(job):
    """Return a job's result and its time. One that takes over a second runs only once."""
    with warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        result = job()
        seconds = time.process_time() - start
        return result, seconds if seconds > 1 else best_seconds(job, budget=0.3)


def sklearn_path(X, y, alphas):
    (_, slopes, _), seconds = timed(lambda: lasso_path(X, y - y.mean(), alphas=alphas))
    return Peer("scikit-learn", seconds, np.column_stack([np.full(len(alphas), y.mean()), slopes.T]))


def sklearn_cv(X, y, alphas):
    return Peer("scikit-learn", timed(lambda: LassoCV(alphas=alphas, cv=10).fit(X, y))[1])


def sklearn_lad(X, y, alpha):
    return _fitted("QuantileRegressor", QuantileRegressor(alpha=alpha / 2), X, y)


def highs_composite(X, y, alpha, quantiles):
    """The K intercepts, then the slopes. HiGHS gets the dual programme, which it solves faster than the primal."""
    (n, p), count = X.shape, len(quantiles)
    levels = sparse.kron(sparse.eye(count), np.ones((1, n)))
    constraints = sparse.block_array([[levels, None], [np.tile(X.T, count), sparse.eye(p)]], format="csc")
    upper, limit = quantiles.repeat(n), np.full(p, n * count * alpha)
    bounds = np.column_stack([np.append(upper - 1, -limit), np.append(upper, limit)])
    costs = np.append(-np.tile(y, count), np.zeros(p))
    result, seconds = timed(lambda: linprog(costs, A_eq=constraints, b_eq=np.zeros(count + p), bounds=bounds))
    return Peer("HiGHS", seconds, -result.eqlin.marginals)


def skglm_huber(X, y, alpha, scale, threshold):
    """None if skglm is not installed."""
    if not importlib.util.find_spec("skglm"):
        return None
    from skglm import GeneralizedLinearEstimator, datafits, penalties, solvers

    loss, penalty = datafits.Huber(threshold * scale), penalties.L1(alpha * scale / 2)
    model = GeneralizedLinearEstimator(loss, penalty, solvers.AndersonCD(tol=1e-6, fit_intercept=True))
    model.fit(X, y)  # compiles
    return _fitted("skglm", model, X, y)


def _fitted(name, model, X, y):
    seconds = timed(lambda: model.fit(X, y))[1]
    return Peer(name, seconds, np.append(model.intercept_, model.coef_))
