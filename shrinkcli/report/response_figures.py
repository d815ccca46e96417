"""A fitted impulse response: its taps, its frequency response, and how well it holds over time."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shrinkcli.report.style import COLOURS, legend, look, panels, stems, title

MOST_STEMS, _MOST_POINTS = 160, 1200
_RANGE_DB = 90
_SMOOTHING = 15  # windows, of at most 500
_BLUE, _ORANGE, _GREY = COLOURS[2], COLOURS[3], "#777777"


def response_figure(response: pd.DataFrame, rate: float | None) -> Figure:
    taps, weights = response["tap"].to_numpy(float), response["weight"].to_numpy(float)
    figure, (linear, decay) = panels(2, 1, 1.9, sharex=True)
    if len(taps) <= MOST_STEMS:
        stems(linear, taps, weights, _BLUE)
        linear.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    else:
        linear.plot(*_extremes(taps, weights), color=_BLUE, linewidth=0.6)
    linear.set_ylabel("Output per unit of input")
    squares = (weights / (np.abs(weights).max() or 1.0)) ** 2
    span = 1 if len(taps) <= MOST_STEMS else ceil(len(taps) / 400)
    starts = np.arange(0, len(taps), span)
    levels = _decibels(np.maximum.reduceat(squares, starts))
    name = "Each tap" if span == 1 else f"Largest of {span} taps"
    decay.plot(taps[starts] + (span - 1) / 2, levels, "o", color=_BLUE, markersize=3 if span == 1 else 1.5, gid=name)
    remaining = np.cumsum(squares[::-1])[::-1]
    decay.plot(
        taps[starts], _decibels(remaining[starts] / (remaining[0] or 1.0)), color=_ORANGE, gid="Energy still to come"
    )
    decay.set(xlabel="Tap (lag in samples)", ylabel="Decay (dB)")
    decay.set_ylim(max(decay.get_ylim()[0], -_RANGE_DB), 4)
    if rate:
        scale, unit = (1000 / rate, "ms") if np.abs(taps).max() < 10 * rate else (1 / rate, "s")
        conversions = (lambda lag: np.multiply(lag, scale), lambda time: np.divide(time, scale))
        linear.secondary_xaxis("top", functions=conversions).set_xlabel(f"Lag ({unit})")
    legend(figure, decay)
    return figure


def long_weights_figure(taps: np.ndarray, weights: Mapping[str, np.ndarray]) -> Figure:
    """For filters with too many taps to draw each as a stem."""
    figure, all_axes = panels(len(weights), 1 if len(weights) <= 5 else 2, 1.3, sharex=True, sharey=True)
    for axes, (name, values) in zip(all_axes, weights.items(), strict=True):
        axes.plot(*_extremes(taps, values), color=_BLUE, linewidth=0.6)
        axes.set_ylabel("Weight")
        title(axes, name, ": diverged" if np.isnan(values).all() else f": {np.sum(values == 0):,} zeros")
    all_axes[-1].set_xlabel("Tap (lag in samples)")
    return figure


def frequency_figure(table: pd.DataFrame, rate: float | None) -> Figure:
    frequency, gain, phase, error = (
        table[name].to_numpy(float) for name in ("frequency", "gain_db", "phase_degrees", "error_db")
    )
    determined = table["determined"].to_numpy(bool)
    figure, (gains, phases) = panels(2, 1, 1.9, sharex=True)
    span = ceil(len(frequency) / _MOST_POINTS)
    if span > 1:
        gains.plot(*_extremes(frequency, gain), color=COLOURS[4], linewidth=0.4, gid="Gain")
        starts = np.arange(0, len(gain), 4 * span)
        mean = np.add.reduceat(10 ** ((gain - gain.max()) / 10), starts) / np.diff(starts, append=len(gain))
        centres = np.minimum(starts + 2 * span, len(gain) - 1)
        gains.plot(frequency[centres], gain.max() + _decibels(mean), color=_BLUE, gid="Gain, smoothed")
    else:
        gains.plot(frequency, gain, color=_BLUE, gid="Gain")
    gains.plot(frequency[::span], error[::span], "--", color=_GREY, linewidth=0.9, gid="Standard error")
    top = gain[determined].max() if determined.any() else gain.max()
    gains.set(ylabel="Gain (dB)", ylim=(max(min(gain.min(), error.min(), top - 20) - 3, top - _RANGE_DB), top + 8))
    has_phase = determined & (gain > error + 6)
    phases.plot(frequency[::span], np.where(has_phase, phase, np.nan)[::span], ".", color=_BLUE, markersize=1.5)
    phases.set(ylabel="Phase (degrees)", ylim=(-190, 190), yticks=range(-180, 181, 90), xlim=(0, frequency[-1]))
    phases.set_xlabel("Frequency (Hz)" if rate else "Frequency (cycles per sample)")
    if not determined.all():
        edges = np.flatnonzero(np.diff(np.r_[False, ~determined, False])).reshape(-1, 2)
        bands = [(low, high - low) for low, high in frequency[np.minimum(edges, len(frequency) - 1)]]
        for axes in gains, phases:
            axes.broken_barh(bands, (0, 1), transform=axes.get_xaxis_transform(), color="black", alpha=0.1, linewidth=0)
        gains.plot([], [], color="#e0e0e0", linewidth=7, gid="Not determined")
    legend(figure, gains)
    return figure


def erle_figure(
    fixed: pd.DataFrame, adaptive: Mapping[str, pd.DataFrame], changes: Sequence[int], rate: float | None
) -> Figure:
    time, level = fixed["sample"].to_numpy(float) / (rate or 1), fixed["output_db"].to_numpy(float)
    output = 10 ** ((level - level.max()) / 10)
    figure, (erle, weights) = panels(2, 1, 1.9, sharex=True, height_ratios=[3, 1])
    step = max(1, len(time) // 8)
    for index, (name, curve) in enumerate([("Fixed response", fixed), *adaptive.items()]):
        smooth = _smoothed_erle(output, curve["erle_db"].to_numpy(float))
        if np.isfinite(smooth).any():
            marked = (step * (index + 1) // (len(adaptive) + 2), step)
            erle.plot(time, smooth, gid=name, **look(index, linestyle="-", linewidth=0.9, markevery=marked))
    erle.set(ylabel="ERLE (dB)", xlim=(0, time[-1]))
    erle.set_ylim(bottom=max(min(erle.get_ylim()[0], 0), -20))
    weights.plot(time, fixed["row_weight"], color=_GREY, linewidth=0.9)
    weights.set(xlabel="Time (s)" if rate else "Time (samples)", ylabel="Weight", ylim=(-0.05, 1.08))
    _mark(erle, [row / (rate or 1) for row in changes])
    legend(figure, erle)
    return figure


def _smoothed_erle(output: np.ndarray, erle_db: np.ndarray) -> np.ndarray:
    """A ratio of smoothed powers. A mean of the ratios would sink in every pause."""
    known, count = ~np.isnan(erle_db), 2 * (min(_SMOOTHING, len(output) // 12) // 2) + 1
    with np.errstate(all="ignore"):
        powers = np.where(known, [output, output / 10 ** (erle_db / 10)], 0.0)
        signal, residual = (np.convolve(power, np.hanning(count + 2)[1:-1], "same") for power in powers)
        return np.where(signal > 1e-3 * np.quantile(signal, 0.9), _decibels(signal / residual), np.nan)


def _mark(axes: Axes, times: Sequence[float]) -> None:
    for index, time in enumerate(times):
        axes.axvline(time, color=_GREY, linestyle=":", gid=None if index else "The path changes")


def _extremes(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest point of each span, which draw the same outline as all the points."""
    span = ceil(len(x) / _MOST_POINTS)
    spans = np.pad(y, (0, -len(y) % span), "edge").reshape(-1, span)
    picks = np.c_[spans.argmin(axis=1), spans.argmax(axis=1)] + span * np.arange(len(spans))[:, None]
    kept = np.unique(np.minimum(picks, len(x) - 1))
    return x[kept], y[kept]


def _decibels(power: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        decibels = 10 * np.log10(power)
    return np.where(np.isfinite(decibels), decibels, np.nan)
