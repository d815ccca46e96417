"""What a result stores about the fitted response."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.fft import rfft

from shrinkcli.claims.evidence import decibels
from shrinkcli.common.spool import Spool
from shrinkcli.experiments.identification.windows import Windows
from shrinkcli.response.estimate import Estimate
from shrinkcli.response.signals import stretches
from shrinkcli.response.verdict import Verdict


def response_summary(estimate: Estimate, verdict: Verdict) -> dict[str, Any]:
    fit, pair, causes = estimate.fit, estimate.pair, list(verdict.doubts)
    return {
        "trusted": not causes,
        "problems": list(verdict.doubts.values()),
        "causes": causes,
        "error_db": float(decibels(fit.error)),
        "error_parts_db": {cause: float(decibels(share)) for cause, share in fit.shares.items() if share},
        "fit": fit.method,
        "lasso": fit.lasso,
        "first_tap": fit.model.first,
        "taps": fit.model.lags.taps,
        "delay": estimate.delay,
        "gain": float(estimate.weights.sum()),
        "gain_error": estimate.gain_error,
        **_figures_of_fit(estimate),
        "input_offset": pair.x.mean,
        "output_offset": pair.d.mean + fit.noise.offset * pair.d.level,
        "determined_bands": verdict.bands,
        "whole_band": verdict.whole_band,
        "drift_ppm": 1e6 * estimate.drift or None,
        "changes_at": [fit.change_row] if "path_change" in causes else [],
    }


def _figures_of_fit(estimate: Estimate) -> dict[str, float]:
    """Generalised cross-validation gives the residual on rows that were not fitted."""
    fit, sums, turned_down = estimate.fit, np.zeros((2, 5)), 0
    for rows in stretches(*np.clip(fit.model.known_rows(fit.pair), *fit.pair.overlap).tolist()):
        weights, clicks = fit.noise.weights(*rows), fit.noise.clicks(*rows)
        both = np.array([fit.pair.d.read(*rows), fit.model.residual(fit.pair, *rows) - fit.noise.offset])
        sums[0] += len(weights), *both.sum(axis=1), *np.sum(both**2, axis=1)
        sums[1] += weights.sum(), *(both - clicks) @ weights, *(both - clicks) ** 2 @ weights
        turned_down += int(np.count_nonzero(weights < 1 / 4))
    means = sums[:, 1:] / sums[:, :1]
    plain, weighted = np.subtract(*decibels(means[:, 2:] - means[:, :2] ** 2).T).tolist()
    held_out = weighted + 2 * float(decibels(1 - min(fit.freedom / sums[0, 0], 1)))
    return {"erle_db": plain, "held_out_erle_db": held_out, "share_turned_down": float(turned_down / sums[0, 0])}


def follow_response(estimate: Estimate, samples: int, windows: Windows) -> Spool:
    """Fill in the windows for the signals and the fixed response. Return its residual."""
    fit, pair, whole = estimate.fit, estimate.pair, Spool(dtype=np.float32)
    for start, stop in stretches(0, samples):
        residual = fit.model.residual(pair, start, stop) - fit.noise.offset
        windows.add("input", start, pair.aligned_input(start, stop) ** 2)
        windows.add("output", start, (pair.d.read(start, stop) - fit.noise.offset) ** 2)
        windows.add("nonzero", start, (pair.d.samples[start:stop] != 0).astype(float))
        windows.add("residual", start, residual**2)
        windows.add("weight", start, fit.noise.weights(start, stop))
        whole.append(residual)
    return whole


def response_tables(estimate: Estimate, rate: float | None, windows: Windows) -> dict[str, pd.DataFrame]:
    pair, weights, lags = estimate.pair, estimate.weights, estimate.fit.model.lags
    count = len(estimate.determined) - 1
    every = ceil(lags.taps / count)
    # The phase leaves out the bulk delay, which would only wrap it round and round.
    spectrum = rfft(np.roll(np.pad(weights, (0, 2 * count * every - lags.taps)), lags.first - estimate.delay))
    coarse = np.rint(np.arange(len(spectrum)) / every).astype(int)
    frequency_response = {
        "frequency": np.linspace(0, (rate or 1) / 2, len(spectrum)),
        "gain_db": 20 * np.log10(np.maximum(np.abs(spectrum), 1e-12 * np.abs(spectrum).max() + 1e-300)),
        "phase_degrees": np.degrees(np.angle(spectrum)),
        "error_db": 20 * np.log10(estimate.standard_errors(len(spectrum) - 1)),
        "determined": estimate.determined[coarse].astype(int),
    }
    over_time = {
        "sample": windows.ends,
        "output_db": decibels(windows.means("output")) + 20 * np.log10(pair.d.level),
        "erle_db": windows.erle("residual"),
        "row_weight": windows.means("weight"),
    }
    return {
        "response": pd.DataFrame({"tap": range(*lags), "weight": weights}),
        "frequency_response": pd.DataFrame(frequency_response),
        "response_curve": pd.DataFrame(over_time),
    }
