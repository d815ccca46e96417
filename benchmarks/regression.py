"""The estimators against their peers, through `fit` and `path`, and how default fits grow with the data."""

import functools
import tracemalloc
from importlib.resources import files

import numpy as np
from sklearn.preprocessing import scale

from benchmarks import regression_peers as peers
from benchmarks.harness import Row, best_seconds
from shrinkcli.regression import (
    CompositeQuantileLasso,
    GroupLasso,
    HuberLasso,
    LADLasso,
    Lasso,
    MTELasso,
    QuantileLasso,
    SparseLTS,
)

SIZES = ["Boston", "2000 × 50", "200 × 1000", "20000 × 100"]
UNTUNED = ["1237 × 37 collinear", "311 × 773 collinear"]
LARGE = {"Lasso path": ["500 × 20000", "5000 × 2000"], "Group lasso path": ["500 × 20000"]}
DEFAULT_FIT_SIZES = ["5000 × 50", "50000 × 50", "200 × 5000"]
ALPHA = 0.1
# Milliseconds at SIZES on another machine, for packages that conda-forge lacks. glmnet's times there scale them.
STATED = {
    "glmnet": (1.5, 3.8, 22, 48),
    "hqreg, smoothed": (18, 67, 14917, 846),
    "hqreg": (13, 38, 320, 574),
    "MTE": (160, 260),
}
DEFAULTS = {
    "lasso": Lasso(),
    "LAD": LADLasso(),
    "adaptive LAD": LADLasso(adaptive=True),
    "adaptive Huber": HuberLasso(adaptive=True),
    "sparse LTS": SparseLTS(),
    "adaptive MTE": MTELasso(adaptive=True),
}


def rows(full, only):
    against_peers = {
        "Lasso path": lasso_path,
        "Lasso, 10-fold CV": lasso_cv,
        "Group lasso path": group_path,
        "Quantile 0.9, one fit": quantile_fit,
        "Composite quantile, one fit": composite_fit,
        "LAD, one fit": lad_fit,
        "LAD path": lad_path,
        "Huber, one fit, fixed scale": huber_fit,
        "Huber path, fixed scale": huber_path,
        "Sparse LTS, 500 starts": lts_fit,
        "MTE, one fit": mte_fit,
    }
    for job, measure in against_peers.items():
        for size in (SIZES + UNTUNED + LARGE.get(job, [])) if only.lower() in job.lower() else []:
            for ours, peer, target, note in measure(size, full):
                yield Row(job, size, 1e3 * ours, peer.name, 1e3 * peer.seconds, target=target, note=note)
    for job, measure in {"Default fit": default_fits, "Peak memory": memory, "50 refits": refits}.items():
        if only.lower() in job.lower():
            yield from measure(job)


@functools.cache
def data(size):
    """Standardised columns. Simulated ones are AR(1), with 8 true variables and a tenth of y shifted by 20."""
    if size == "Boston":
        table = np.loadtxt(str(files("shrinkcli.sources") / "data/boston.csv"), delimiter=",", skiprows=1)
        return np.ascontiguousarray(scale(table[:, :-1])), table[:, -1].copy()
    n, p = map(int, size.split()[:3:2])
    correlation, random = 0.98 if "collinear" in size else 0.5, np.random.default_rng(0)
    columns = random.normal(size=(p, n))
    for j in range(1, p):
        columns[j] = correlation * columns[j - 1] + np.sqrt(1 - correlation**2) * columns[j]
    y = np.array([3, 1.5, 2, -2, 1, -1, 2.5, 1.2]) @ columns[np.arange(8) * (p // 8)] + random.normal(size=n)
    y[: n // 10] += 20
    return np.ascontiguousarray(scale(columns.T)), y


def objective(loss, size, coef, alpha):
    X, y = data(size)
    return loss(y - coef[0] - X @ coef[1:]) + alpha * np.abs(coef[1:]).sum()


def gap(ours, theirs):
    return f"peer's objective {theirs / ours - 1:+.0e}"


def one_fit(model, size, loss, *peers_and_targets):
    seconds = best_seconds(lambda: model.fit(*data(size)))
    for peer, target in peers_and_targets:
        if peer:
            yield seconds, peer, target, gap(model.objective_, objective(loss, size, peer.coef, model.alpha))


@functools.cache
def glmnet_path(size):
    return peers.in_r("path", *data(size))


def against_stated(name, size, target, job):
    if size in SIZES[: len(STATED[name])]:
        index, glmnet = SIZES.index(size), glmnet_path(size)
        speed = 1e3 * glmnet.seconds / STATED["glmnet"][index] if glmnet else 1.0
        note = "stated time, scaled by glmnet's" if glmnet else "stated time, from another machine"
        yield best_seconds(lambda: job(*data(size))), peers.Peer(name, speed * STATED[name][index] / 1e3), target, note


def faster(*candidates):
    return min(filter(None, candidates), key=lambda peer: peer.seconds)


def path_gap(size, path, peer, group_size=1):
    """Compare the sums of the objectives. glmnet stops early, so only the alphas that the peer reached count."""
    (X, y), count = data(size), len(peer.coef)
    firsts = np.arange(0, X.shape[1], group_size)

    def total(intercepts, slopes):
        norms = np.sqrt(np.add.reduceat(slopes**2, firsts, axis=1)) @ np.sqrt(np.diff(firsts, append=X.shape[1]))
        return np.sum((y - intercepts[:, None] - slopes @ X.T) ** 2) / (2 * len(y)) + path.alphas[:count] @ norms

    return gap(total(path.intercepts[:count], path.coefs[:count]), total(peer.coef[:, 0], peer.coef[:, 1:]))


def lasso_path(size, full):
    X, y = data(size)
    path, seconds = Lasso().path(X, y), best_seconds(lambda: Lasso().path(X, y))
    if full or size not in LARGE["Lasso path"]:
        peer = faster(glmnet_path(size), peers.sklearn_path(X, y, path.alphas))
        yield seconds, peer, 2, path_gap(size, path, peer)
    if peer := peers.adelie_path(X, y, path.alphas):
        yield seconds, peer, 3, path_gap(size, path, peer)


def group_path(size, full):
    """Down to 0.01 of the top. adelie runs at its default tolerance, and at one that is about as exact as ours."""
    X, y = data(size)
    group_size = 10 if X.size > 1e6 else 5
    model = GroupLasso(groups=np.arange(X.shape[1]) // group_size)
    alphas = model.fit(X, y).criterion_.alphas[0] * np.geomspace(1, 0.01, 100)
    path, seconds = model.path(X, y, alphas), best_seconds(lambda: model.path(X, y, alphas))
    tolerances = {"adelie": 1e-7} | ({"adelie, tol=1e-14": 1e-14} if full or X.size < 1e6 else {})
    for name, tolerance in tolerances.items():
        if peer := peers.adelie_path(X, y, alphas, group_size, tolerance):
            yield seconds, peer._replace(name=name), 2, path_gap(size, path, peer, group_size)


def check_loss(residuals, quantiles):
    return np.mean(residuals * (quantiles - (residuals < 0)))


def quantile_fit(size, _):
    model = QuantileLasso(ALPHA / 4, quantile=0.9)
    peer = peers.in_r("quantile", *data(size), model.alpha, model.quantile)
    return one_fit(model, size, lambda r: check_loss(r, model.quantile), (peer, 2))


def composite_fit(size, full):
    X, y = data(size)
    if full or X.size < 1e6:
        model, quantiles = CompositeQuantileLasso(ALPHA / 2), np.arange(1, 10) / 10
        peer = peers.highs_composite(X, y, model.alpha, quantiles)
        intercepts, peer = peer.coef[:9], peer._replace(coef=np.append(0, peer.coef[9:]))
        yield from one_fit(model, size, lambda r: check_loss(r[:, None] - intercepts, quantiles), (peer, 20))


def lasso_cv(size, _):
    X, y = data(size)
    peer = faster(peers.in_r("cv", X, y), peers.sklearn_cv(X, y, Lasso().path(X, y).alphas))
    yield best_seconds(lambda: Lasso("cv").fit(X, y)), peer, 5, ""


def lad_fit(size, full):
    X, y = data(size)
    quantreg = peers.in_r("quantile", X, y, ALPHA / 2)
    sklearn = peers.sklearn_lad(X, y, ALPHA) if full or len(X) <= 2000 else None
    return one_fit(LADLasso(ALPHA), size, lambda r: np.abs(r).mean(), (quantreg, 2), (sklearn, 20))


def lad_path(size, _):
    return against_stated("hqreg, smoothed", size, 1, LADLasso().path)


def huber_fit(size, _):
    model = HuberLasso(2 * ALPHA, scale=1.0)

    def loss(residual):
        clipped = residual.clip(-model.threshold, model.threshold)
        return 1 + np.mean(clipped * (2 * residual - clipped))

    return one_fit(model, size, loss, (peers.skglm_huber(*data(size), model.alpha, 1.0, model.threshold), 2))


def huber_path(size, _):
    return against_stated("hqreg", size, 2, HuberLasso(scale=1.0).path)


def lts_fit(size, full):
    X, y = data(size)
    if not full and X.size > 100_000:
        return []
    model, kept = SparseLTS(2 * ALPHA, standardize=False, screen=False), int(0.75 * (len(y) + 1))
    peer = peers.in_r("lts", X, y, model.alpha)
    return one_fit(model, size, lambda r: np.sort(r**2)[:kept].mean() / 2, (peer, 10))


def mte_fit(size, _):
    return against_stated("MTE", size, 20, MTELasso(ALPHA).fit)


@functools.cache
def default_seconds(name, size):
    return best_seconds(lambda: DEFAULTS[name].fit(*data(size)), budget=0.2)


def default_fits(job):
    small, large, wide = DEFAULT_FIT_SIZES
    for name in DEFAULTS:
        ours, base, other = (1e3 * default_seconds(name, size) for size in (large, small, wide))
        note = f"{other:,.0f} ms at {wide}"
        yield Row(f"{job}, {name}", large, ours, f"12 × its time at {small}", 12 * base, target=1, note=note)


def memory(job):
    for size in DEFAULT_FIT_SIZES[1:]:
        X, y = data(size)
        peaks = {}
        for name, model in DEFAULTS.items():
            model.fit(*data("Boston"))  # loading the compiled code is not the fit's memory
            tracemalloc.start()
            model.fit(X, y)
            peaks[name] = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
        worst = max(peaks, key=peaks.get)
        yield Row(
            f"{job}, six default fits", size, peaks[worst], "5 × the data", 5 * X.nbytes / 1e6, "MB", 1, note=worst
        )


def refits(job):
    for size in DEFAULT_FIT_SIZES:
        X, y = data(size)
        half = np.random.default_rng(0).permutation(len(y))[: len(y) // 2]
        each = {
            name: 50 * best_seconds(functools.partial(model.fit(X, y).refit, X[half], y[half]), budget=0.1)
            for name, model in DEFAULTS.items()
        }
        fits = {name: default_seconds(name, size) for name in DEFAULTS}
        note = "in own fits: " + ", ".join(f"{name} {each[name] / fits[name]:.1f}" for name in DEFAULTS)
        ours, limit = 1e3 * sum(each.values()), 4e3 * sum(fits.values())
        yield Row(f"{job}, six methods", size, ours, "4 default fits", limit, target=1, note=note)
