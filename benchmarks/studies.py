"""A tuned study of LMS filters, against the loop that a researcher would write around padasip."""

import numpy as np
import padasip
from scipy.linalg import toeplitz

import shrinkcli
from benchmarks.harness import Row, best_seconds, rows_of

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


def rows(full, only):
    return rows_of({"Tuned LMS study": tuned_study}, full, only)
