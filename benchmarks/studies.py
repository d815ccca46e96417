"""Studies of LMS filters against a loop around padasip and against NumPy, and complex filters against real ones."""

import time

import numpy as np
import padasip
from scipy.linalg import toeplitz

import shrinkcli
from benchmarks.harness import Row, best_seconds, rows_of
from shrinkcli.filters import FILTERS

SIZES = [(16, 1500, 20), (256, 8000, 4)]  # taps, samples and runs
STEPS = np.array([0.1, 0.2, 0.4, 0.8])  # times the number of taps


def ours(taps, samples, runs):
    config = {
        "kind": "ensemble",
        "runs": runs,
        "samples": samples,
        "scenario": {"type": "sparse_plant", "taps": taps, "nonzero": 4, "snr_db": 30},
        "methods": {"lms": {"type": "lms", "step": {"tune": STEPS / taps}}},
        "windows": {"early": [1, samples // 2]},
        "levels": {"coarse": {"below": -15}},
    }
    return shrinkcli.run(config, jobs=1, progress=False).summary["methods"]["lms"]["mse_db"]


def peer(taps, samples, runs):
    rng = np.random.default_rng(0)

    def curves(step):
        errors, deviations = np.zeros((2, samples))
        for _ in range(runs):
            plant, x = np.zeros(taps), rng.standard_normal(samples)
            plant[rng.permutation(taps)[:4]] = 0.5
            X = toeplitz(x, np.r_[x[0], np.zeros(taps - 1)])
            d = X @ plant + np.sqrt(1e-3) * rng.standard_normal(samples)
            _, error, weights = padasip.filters.FilterLMS(taps, mu=step, w="zeros").run(d, X)
            errors += error**2 / runs
            deviations += np.sum((weights - plant) ** 2, axis=1) / runs
        return 10 * np.log10(errors[samples * 4 // 5 :].mean()), deviations

    return curves(min(STEPS / taps, key=lambda step: curves(step)[0]))[0]


def tuned_study(job, full):
    for size in SIZES:
        seconds = [best_seconds(lambda run=run, size=size: run(*size)) for run in (ours, peer)]
        note = f"MSE {ours(*size):.1f} dB against {peer(*size):.1f} dB"
        yield Row(job, "{} taps, {} samples, {} runs".format(*size), seconds[0], "padasip", seconds[1], "s", note=note)


def vectorised_ours(taps, samples, runs):
    config = {
        "kind": "ensemble",
        "runs": runs,
        "samples": samples,
        "scenario": {"type": "sparse_plant", "taps": taps, "nonzero": 8, "snr_db": 30},
        "methods": {
            "lms": {"type": "lms", "step": 0.32 / taps},
            "za": {"type": "za_lms", "step": 0.32 / taps, "attraction": 1e-5},
        },
    }
    return shrinkcli.run(config, jobs=1, progress=False).summary["methods"]["za"]["msd_db"]


def vectorised_peer(taps, samples, runs):
    """All runs at once, one sample at a time. It keeps the curves of the MSE and the deviation."""
    rng = np.random.default_rng(0)
    plants = rng.standard_normal((runs, taps)) * (rng.random((runs, taps)).argsort(axis=1) < 8)
    plants /= np.linalg.norm(plants, axis=1, keepdims=True)
    newest_first = np.c_[rng.standard_normal((runs, samples)), np.zeros((runs, taps - 1))]
    weights, (errors, deviations) = np.zeros((2, runs, taps)), np.zeros((2, 2, samples))
    for k in range(samples):
        x = newest_first[:, samples - 1 - k :][:, :taps]
        d = np.einsum("ij,ij->i", x, plants) + np.sqrt(1e-3) * rng.standard_normal(runs)
        for index, w in enumerate(weights):
            error = d - np.einsum("ij,ij->i", x, w)
            if index:
                w -= 1e-5 * np.sign(w)
            w += (0.32 / taps * error)[:, np.newaxis] * x
            distance = (w - plants).ravel()
            errors[index, k], deviations[index, k] = error @ error / runs, distance @ distance / runs
    return 10 * np.log10(deviations[1, samples * 4 // 5 :].mean())


def vectorised_study(job, full):
    vectorised_ours(64, 10, 1)
    for size in (64, 2000, 10_000 if full else 2000), (64, 2000, 100), (512, 8000, 100):
        seconds, levels = [], []
        for run in vectorised_ours, vectorised_peer:
            start = time.process_time()
            levels.append(run(*size))
            seconds.append(time.process_time() - start)
        name, note = "{} taps, {} samples, {} runs".format(*size), "MSD {:.1f} dB against {:.1f} dB".format(*levels)
        yield Row(job, name, seconds[0], "NumPy, vectorised over the runs", seconds[1], "s", target=3, note=note)


def complex_filters(job, full):
    """A ratio of 0.25 means four times as long."""
    x, y, d = np.random.default_rng(0).standard_normal((3, 4000))
    for name in "lms", "nlms", "apa", "ipnlms", "pnlms", "za_lms", "rza_lms", "l0_lms", "rls":
        for taps in 64, 256:
            settings = {"taps": taps} | ({} if name == "rls" else {"step": 0.1 / taps})
            own, real = (
                1e6 / len(d) * best_seconds(lambda: FILTERS[name](**settings).run(signal, d), budget=0.1)  # noqa: B023
                for signal in (x + 1j * y, x)
            )
            yield Row(job, f"{name}, {taps} taps", own, "the real filter", real, "µs per sample", target=0.25)


def rows(full, only):
    jobs = {"Tuned LMS study": tuned_study, "Two LMS filters": vectorised_study, "Complex filter": complex_filters}
    return rows_of(jobs, full, only)
