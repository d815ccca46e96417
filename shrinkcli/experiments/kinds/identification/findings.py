"""What a result stores about the fitted response."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.fft import rfft

from shrinkcli.experiments.evidence import decibels
from shrinkcli.experiments.kinds.identification.windows import Windows
from shrinkcli.experiments.kinds.identification.writing import Write
from shrinkcli.response.bands import runs_of
from shrinkcli.response.estimate import Estimate
from shrinkcli.response.signals import stretches
from shrinkcli.response.verdict import Verdict

_TURNED_DOWN = 0.25  # a row's weight
_WORTH_A_NOTE = 0.02  # of the rows
_NOTABLE_OFFSET = 0.1  # of a signal's level


def response_summary(estimate: Estimate, verdict: Verdict, turned_down: float) -> dict[str, Any]:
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
        "share_turned_down": turned_down,
        "determined_bands": [[low * step, (high - 1) * step] for low, high in runs_of(estimate.bands.determined)],
        "drift_ppm": 1e6 * estimate.drift.ratio if estimate.drift else None,
        "changes_at": change.rows if change and "path_change" in causes else [],
    }


def response_notes(estimate: Estimate, verdict: Verdict, turned_down: float) -> list[str]:
    x, d = estimate.pair.x, estimate.pair.d
    notes = list(verdict.notes())
    if max(abs(x.mean) / x.level, abs(estimate.output_offset) / d.level) > _NOTABLE_OFFSET:
        notes.append(
            f"Offsets were removed: {x.mean:.4g} from the input and {estimate.output_offset:.4g} from the output."
        )
    if turned_down > _WORTH_A_NOTE and not verdict.doubts:
        notes.append(
            f"{100 * turned_down:.0f} % of the samples were weighted down, as the output has something there that the "
            "input does not explain, such as double talk, clicks or distortion."
        )
    return notes


def follow_response(estimate: Estimate, samples: int, windows: Windows, write: Write | None) -> float:
    """Fill in the windows for the signals and the fixed response. Return the share of rows that were turned down."""
    pair, turned_down = estimate.pair, 0
    for start, stop, echo, residual in estimate.fit.model.residuals(pair, 0, samples):
        output = echo + residual
        windows.add("input", start, pair.aligned_input(start, stop) ** 2)
        windows.add("output", start, output**2)
        windows.add("sounding", start, (pair.recorded.samples[start:stop] != 0).astype(float))
        windows.add("residual", start, residual**2)
        windows.add("weight", start, estimate.fit.weighting.read(start, stop))
        if write:
            write(residual * pair.d.level)
    for part in stretches(*pair.overlap):
        turned_down += int(np.count_nonzero(estimate.fit.weighting.read(*part) < _TURNED_DOWN))
    return turned_down / pair.rows


def response_tables(estimate: Estimate, rate: float | None, windows: Windows) -> dict[str, pd.DataFrame]:
    pair, weights, lags = estimate.pair, estimate.weights, estimate.fit.model.lags
    count = len(estimate.bands.determined) - 1
    every = -(-lags.taps // count)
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
