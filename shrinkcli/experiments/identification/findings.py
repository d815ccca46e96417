"""What a result stores about the fitted response."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.fft import rfft

from shrinkcli.claims.evidence import decibels
from shrinkcli.experiments.identification.windows import Windows
from shrinkcli.response.bands import runs_of
from shrinkcli.response.estimate import Estimate
from shrinkcli.response.signals import Spool
from shrinkcli.response.verdict import Verdict


def response_summary(estimate: Estimate, verdict: Verdict) -> dict[str, Any]:
    pair, model, change = estimate.pair, estimate.fit.model, estimate.path_change
    causes = [doubt.cause for doubt in verdict.doubts]
    step = (verdict.rate or 1) / 2 / (len(estimate.bands.determined) - 1)
    return {
        "trusted": not causes,
        "problems": [doubt.text for doubt in verdict.doubts],
        "causes": causes,
        "fit": "lasso" if estimate.fit.lasso == "chosen" else "least squares",
        "lasso": estimate.fit.lasso,
        "first_tap": model.first,
        "taps": len(model.weights),
        "delay": estimate.delay,
        "gain": float(estimate.weights.sum()),
        "gain_error": estimate.gain_error,
        "held_out_erle_db": float(decibels(estimate.fit.held_out_erle)),
        "input_offset": pair.x.mean,
        "output_offset": estimate.output_offset,
        "hum": [frequency * (verdict.rate or 1) for frequency in estimate.hum],
        "trend": estimate.trend,
        "share_turned_down": estimate.share_turned_down,
        "determined_bands": [[low * step, (high - 1) * step] for low, high in runs_of(estimate.bands.determined)],
        "whole_band": verdict.whole_band,
        "drift_ppm": 1e6 * estimate.drift.ratio if estimate.drift else None,
        "changes_at": change.rows if change and "path_change" in causes else [],
    }


def follow_response(estimate: Estimate, samples: int, windows: Windows) -> Spool:
    """Fill in the windows for the signals and the fixed response. Return its residual."""
    pair, whole = estimate.pair, Spool(dtype=np.float32)
    for start, stop, echo, residual in estimate.fit.model.predictions(pair, 0, samples):
        output = echo + residual
        windows.add("input", start, pair.aligned_input(start, stop) ** 2)
        windows.add("output", start, output**2)
        windows.add("nonzero", start, (pair.recorded.samples[start:stop] != 0).astype(float))
        windows.add("residual", start, residual**2)
        windows.add("weight", start, estimate.fit.weighting.read(start, stop))
        whole.append(residual)
    return whole


def response_tables(estimate: Estimate, rate: float | None, windows: Windows) -> dict[str, pd.DataFrame]:
    pair, weights, lags = estimate.pair, estimate.weights, estimate.fit.model.lags
    count = len(estimate.bands.determined) - 1
    every = ceil(lags.taps / count)
    # The phase leaves out the bulk delay, which would only wrap it round and round.
    spectrum = rfft(np.roll(np.pad(weights, (0, 2 * count * every - lags.taps)), lags.first - estimate.delay))
    coarse = np.rint(np.arange(len(spectrum)) / every).astype(int)
    frequency_response = {
        "frequency": np.linspace(0, (rate or 1) / 2, len(spectrum)),
        "gain_db": 20 * np.log10(np.maximum(np.abs(spectrum), 1e-12 * np.abs(spectrum).max() + 1e-300)),
        "phase_degrees": np.degrees(np.angle(spectrum)),
        "error_db": 20 * np.log10(estimate.bands.standard_errors[coarse] * (pair.d.level / pair.x.level)),
        "determined": estimate.bands.determined[coarse].astype(int),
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
