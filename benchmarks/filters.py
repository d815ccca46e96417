"""The adaptive filters against padasip, pyroomacoustics, scikit-learn and NumPy, in µs per sample.

Each timed call makes a new filter, so the start-up phase and Python's overhead count.
"""

import functools
import warnings
from time import process_time

import numpy as np
import padasip
from pyroomacoustics import adaptive
from sklearn.linear_model import lars_path_gram

from benchmarks.harness import Row, best_seconds, rows_of
from shrinkcli.filters import FILTERS, Filter, Lasso
from tests.filters import oracles, signals

RATE = 8000
POLES = {"white": 0.0, "AR(0.9)": 0.9, "AR(0.99)": 0.99}


@functools.cache
def problem(kind, taps):
    """X and d for the faulty sensors, or for an echo path: 8 samples a tap, and at least 1000."""
    rng = np.random.default_rng(taps)
    if kind == "sensors":
        return signals.faulty_sensors(rng)
    x = excitation(rng, kind, max(1000, 8 * taps))
    return x, signals.respond(rng, x, signals.echo_path(taps))


speech = functools.cache(signals.speech)


def excitation(rng, kind, samples):
    return speech()[:samples] if kind == "speech" else signals.autoregressive(rng, samples, POLES[kind])


def matrix(kind, taps):
    X, d = problem(kind, taps)
    return (signals.delay_line(X, taps) if X.ndim == 1 else X), d


def per_sample(job, samples, budget=0.3):
    return 1e6 * best_seconds(job, budget=budget) / samples


def ours(name, kind, taps, repeats=1, **settings):
    X, d = problem(kind, taps)
    X, d = np.concatenate([X] * repeats), np.tile(d, repeats)

    def job():
        adaptive_filter = FILTERS.get(name, name)(taps=taps, **settings)
        adaptive_filter.reveal(plant)
        adaptive_filter.run(X, d)

    plant = signals.echo_path(taps)
    return per_sample(job, len(d))


def feed(peer, x, d):
    for sample, desired in zip(x, d, strict=True):
        peer.update(sample, desired)


def fastest(jobs, samples):
    times = {name: per_sample(job, samples, budget=0.15) for name, job in jobs.items()}
    return min(times.items(), key=lambda item: item[1])


def rls_peer(taps):
    samples = 500 if taps <= 128 else 100
    x, d = (values[:samples] for values in problem("white", taps))
    X = signals.delay_line(x, taps)
    jobs = {"pyroomacoustics RLS": lambda: feed(adaptive.RLS(taps, 1.0, 1e-2, np.float64), x, d)}
    if taps <= 128:  # its matrix products make it cubic
        jobs["padasip RLS"] = lambda: padasip.filters.FilterRLS(taps, mu=1.0, eps=1e-2, w="zeros").run(d, X)
    return fastest(jobs, samples)


def lms_peer(taps):
    x, d = (values[:1000] for values in problem("white", taps))
    X = signals.delay_line(x, taps)
    jobs = {
        "pyroomacoustics NLMS": lambda: feed(adaptive.NLMS(taps), x, d),
        "padasip NLMS": lambda: padasip.filters.FilterNLMS(taps, mu=0.5, w="zeros").run(d, X),
        "padasip LMS": lambda: padasip.filters.FilterLMS(taps, mu=1e-3, w="zeros").run(d, X),
    }
    return fastest(jobs, len(d))


def row(job, kind, taps, time, peer, target, note=""):
    return Row(job, f"{taps} taps, {kind}", time, *peer, unit="µs", target=target, note=note)


def rls_rows(job, full):
    for taps, target in {16: 15, 37: 15, 50: 30, 64: 15, 128: 5, 255: 5, 512: 12}.items():
        yield row(job, "white", taps, ours("rls", "white", taps), rls_peer(taps), target)
    time = ours("rls", "AR(0.99)", 64, forgetting=0.99)
    yield row(job, "AR(0.99)", 64, time, rls_peer(64), 15, "forgetting 0.99")


def lasso_rows(job, full):
    cases = [
        ("sensors", 50, 0.8, 10),
        ("white", 50, 0.85, 10),
        ("white", 64, 0.85, 3),
        ("AR(0.9)", 64, 0.85, 3),
        ("AR(0.99)", 61, 0.85, 3),
        ("white", 256, 0.85, 1),
        ("AR(0.9)", 256, 0.85, 1),
    ]
    if speech() is not None:
        cases += [("speech", 64, 0.85, 3), ("speech", 256, 0.85, 2)]
    for kind, taps, fraction, target in cases:
        time = ours("lasso", kind, taps, fraction=fraction)
        yield row(job, kind, taps, time, rls_peer(taps), target, f"fraction {fraction}")
    yield row(job, "AR(0.9)", 256, ours("lasso", "AR(0.9)", 256), rls_peer(256), 1, "automatic penalty")


def lars_rows(job, full):
    for kind, taps, fraction in ("sensors", 50, 0.8), ("AR(0.9)", 64, 0.85):
        X, d = matrix(kind, taps)
        history = Lasso(fraction=fraction, delta=1e-2).run(X, d, keep_weights=True).weights
        # LARS is told each sample's penalty, and stops there.
        problems = [
            (R, p, np.abs(p - R @ w).max()) for (R, p), w in zip(oracles.normal_equations(X, d), history, strict=True)
        ][10::20]

        def lars(problems=problems):
            with warnings.catch_warnings(action="ignore"):
                for R, p, level in problems:
                    lars_path_gram(p, R, n_samples=1, alpha_min=level, method="lasso", return_path=False)

        peer = "scikit-learn LARS", per_sample(lars, len(problems))
        yield row(job, kind, taps, ours("lasso", kind, taps, fraction=fraction, delta=1e-2), peer, 800)


def table_one_rows(job, full):
    for kind, taps, fraction in ("sensors", 50, 0.8), ("AR(0.9)", 64, 0.85):
        X, d = matrix(kind, taps)
        peer = "Table I in NumPy", per_sample(functools.partial(oracles.table_one, X, d, fraction), len(d))
        yield row(job, kind, taps, ours("conceptual_lasso", kind, taps, fraction=fraction, delta=1e-2), peer, 30)


def other_least_squares_rows(job, full):
    cases = {
        "subset": {"zeros": 36},
        "relaxed_lasso": {"fraction": 0.85},
        "ridge": {"fraction": 0.85},
        "constrained": {"constraints": np.ones((64, 1)), "response": [0.0]},
        "l1_rls": {},
        "oracle_rls": {},
    }
    for name, settings in cases.items():
        yield row(
            job, "AR(0.9)", 64, ours(name, "AR(0.9)", 64, **settings), rls_peer(64), 4 if name == "ridge" else 2, name
        )


def lms_rows(job, full):
    for taps, target in {64: 30, 101: 8, 512: 8}.items():
        for name in "lms", "nlms", "ipnlms", "za_lms", "rza_lms":
            settings = {} if name.endswith("nlms") else {"step": 0.3 / taps}
            yield row(job, "white", taps, ours(name, "white", taps, 8, **settings), lms_peer(taps), target, name)


def affine_projection_rows(job, full):
    for taps in 64, 512:
        X, d = (values[:1000] for values in matrix("AR(0.9)", taps))
        time = per_sample(
            lambda X=X, d=d: padasip.filters.FilterAP(X.shape[1], mu=0.5, order=4, w="zeros").run(d, X), len(d)
        )
        yield row(job, "AR(0.9)", taps, ours("apa", "AR(0.9)", taps, order=4), ("padasip AP", time), 8, "order 4")


class PlainNLMS(Filter):
    """NLMS as a user would write it."""

    step: float = 0.5
    delta: float = 1e-3

    compiled = True

    def update(self, x, d):
        error = d - x @ self.weights
        self.weights += self.step * error * x / (self.delta + x @ x)


def plug_in_rows(job, full):
    for taps in 16, 64, 512:
        time, built_in = (ours(cls, "white", taps, 8, delta=1e-3) for cls in (PlainNLMS, "nlms"))
        yield row(job, "white", taps, time, ("the built-in NLMS", built_in), 1 / 3, "compiled = True")


def real_time_rows(job, full):
    period = 1e6 / RATE
    for kind in ["AR(0.9)", *["speech"] * (speech() is not None)]:
        for forgetting in 1, 0.9995:
            time = audio_time(kind, 4096, {"forgetting": forgetting})
            yield row(job, kind, 4096, time, ("real time", period), 1, f"automatic penalty, forgetting {forgetting}")
        taps, time = longest_in_time(kind, {"fraction": 0.85}, period, 16 if full else 64)
        yield row(job, kind, taps, time, ("real time", period), 1, "fraction 0.85; the longest that keeps up")


def audio_time(kind, taps, settings):
    """The time for the first two seconds of audio, where the support changes most."""
    rng = np.random.default_rng(0)
    x = excitation(rng, kind, 2 * RATE)
    d = signals.respond(rng, x, signals.echo_path(taps))
    Lasso(taps=taps, **settings).run(x[:1], d[:1])
    start = process_time()
    Lasso(taps=taps, **settings).run(x, d)
    return 1e6 * (process_time() - start) / len(d)


def longest_in_time(kind, settings, period, increment):
    taps, time = 128, audio_time(kind, 128, settings)
    while (longer := audio_time(kind, taps + increment, settings)) < period:
        taps, time = taps + increment, longer
    return taps, time


def economy_rows(job, full):
    """Error against time, on a G.168 path after 256 of 1,024 taps at 30 dB SNR. The steps are long_echo's."""
    methods = {
        "rls": {},
        "nlms": {"step": 0.7},
        "ipnlms": {"step": 0.7, "proportion": 0.9},
        "lasso": {},
        "relaxed_lasso": {},
    }
    plant, cuts = np.r_[np.zeros(256), signals.echo_path(768)], [1000, 4000, 2 * RATE]
    for kind in ["AR(0.9)", *["speech"] * (speech() is not None)]:
        rng, times = np.random.default_rng(0), {}
        x = excitation(rng, kind, cuts[-1])
        d = signals.respond(rng, x, plant, 10**-1.5 * signals.respond(rng, x, plant, 0).std())
        for name, settings in methods.items():
            FILTERS[name](taps=1024, **settings).run(x[:1], d[:1])
            adaptive_filter, errors, start = FILTERS[name](taps=1024, **settings), [], process_time()
            for block in zip(np.split(x, cuts[:-1]), np.split(d, cuts[:-1]), strict=True):
                adaptive_filter.run(*block)
                errors.append(10 * np.log10(np.sum((adaptive_filter.weights - plant) ** 2) / (plant @ plant)))
            times[name] = 1e6 * (process_time() - start) / len(d)
            note = ", ".join(f"{error:.1f} dB after {cut} samples" for error, cut in zip(errors, cuts, strict=True))
            yield row(job, kind, 1024, times[name], ("our RLS", times["rls"]), 1, f"{name}; misalignment {note}")


JOBS = {
    "RLS": rls_rows,
    "Exact Lasso filter": lasso_rows,
    "Exact Lasso filter, against LARS": lars_rows,
    "ConceptualLasso": table_one_rows,
    "Other least-squares filters": other_least_squares_rows,
    "LMS family": lms_rows,
    "Affine projection": affine_projection_rows,
    "A user's NLMS": plug_in_rows,
    "Exact Lasso filter at 8 kHz": real_time_rows,
    "Long echo path": economy_rows,
}


def rows(full, only):
    return rows_of(JOBS, full, only)
