"""Finds hum and a trend in the residual, and takes them out of the output.

Left in, they pass for noise: the response is trimmed too soon, and double talk goes unseen. A tone or a trend that the
input has too cannot be told from its echo, and stays.
"""

import copy
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.legendre import legval, legvander

from shrinkcli.response.convolution import Reader
from shrinkcli.response.least_squares import Problem, robust_fit
from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats, Signal, Spool, stretches
from shrinkcli.response.spectra import power_spectrum, wandering_share
from shrinkcli.response.weighting import ROUND_OFF, Weighting, reweighted

_MOST_ROUNDS = 6
_NOTABLE, _PROGRESS = 0.1, 0.02  # of the residual's power
_STEADY_INPUT = 0.25  # of its power may wander
_DEGREE = 3
_RMS = 1 / np.sqrt(2 * np.arange(_DEGREE + 1) + 1)  # of the Legendre polynomials
_SEGMENT, _SEGMENT_CYCLES = 2**15, 200  # at least; in a shorter segment, the hum would take up some of the echo
_PIECE = 4096
_MOST_TONES, _NEIGHBOURS = 24, 48
_PROMINENT = 10.0  # times the median of the neighbouring frequencies


def without_interference(model: Model, weighting: Weighting) -> tuple[Model, Weighting]:
    """The same rough fit, or a new one to a cleaner output, which is then that of `weighting.pair`."""
    for remove in _without_trend, _without_hum:
        for _ in range(_MOST_ROUNDS):
            if weighting.noise_power < ROUND_OFF or not (cleaner := remove(model, weighting)):
                break
            pair, model = cleaner
            model, weighting = robust_fit(reweighted(pair, model), model.lags, model)
    return model, weighting


def _without_trend(model: Model, weighting: Weighting) -> tuple[Pair, Model] | None:
    """One cubic for the whole recording.

    The taps can imitate much of a slow curve. So, by the Frisch-Waugh theorem, the residual is regressed on what the
    taps leave of each Legendre polynomial, which gives the coefficients of a joint fit.
    """
    pair = weighting.pair
    if not pair.trend.any() and (
        weighting.wander < _NOTABLE or wandering_share(pair.aligned_input, *pair.overlap) > _STEADY_INPUT
    ):
        return None
    first, last = pair.span

    def curve(coefficients: np.ndarray, start: int, stop: int) -> Floats:
        time = np.clip((2 * np.arange(start, stop) - first - last) / (last - first), -1, 1)
        return np.asarray(legval(time, [0, *coefficients]))

    problem, curves = Problem(weighting, model.lags, model), [partial(curve, unit) for unit in np.eye(_DEGREE)]
    fits = [problem.solve(from_zero=True, output=one) for one in curves]
    products = np.zeros((_DEGREE + 1, _DEGREE + 1))
    remainders = (fit.predictions(pair, *problem.rows, one) for fit, one in zip(fits, curves, strict=True))
    for chunks in zip(*remainders, strict=True):
        rows = chunks[0].start, chunks[0].stop
        columns = np.array([*(chunk.residual for chunk in chunks), weighting.read_residual(*rows)])
        products += (columns * weighting.read(*rows)) @ columns.T
    coefficients = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1])[0]
    if coefficients @ products[:-1, -1] <= (_PROGRESS if pair.trend.any() else _NOTABLE) * products[-1, -1]:
        return None
    weights = model.weights - coefficients @ [fit.weights for fit in fits]
    model = Model(model.first, weights, model.intercept - coefficients @ [fit.intercept for fit in fits])
    cleaner, model = _subtracted(
        pair, model, ((*rows, curve(coefficients, *rows)) for rows in stretches(0, len(pair.d)))
    )
    cleaner.trend = pair.trend + coefficients * pair.d.level * _RMS[1:]
    return cleaner, model


def _without_hum(model: Model, weighting: Weighting) -> tuple[Pair, Model] | None:
    """In each long segment, a tone's cosine and sine amplitudes are cubics, which lets the mains frequency wander."""
    pair, (first, last) = weighting.pair, weighting.pair.span
    resolution = 2 / pair.fine_frame
    new = [tone for tone in _tones_in_residual(weighting) if all(abs(tone - one) > resolution for one in pair.hum)]
    if not len(tones := np.array([*pair.hum, *new][:_MOST_TONES])):
        return None
    count = max(int((last - first) / max(_SEGMENT, _SEGMENT_CYCLES / tones[0])), 1)
    segments = list(pairwise(np.linspace(first, last, count + 1).astype(int).tolist()))
    size = len(tones) * 2 * (_DEGREE + 1)
    fits, explained, total = [], 0.0, 0.0
    for segment in segments:
        products = np.zeros((size + 1, size + 1))
        for start, stop, basis in _hum_basis(tones, *segment):
            columns = np.vstack([basis, weighting.read_residual(start, stop)]) * np.sqrt(weighting.read(start, stop))
            products += columns @ columns.T
        fits.append(np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=1e-12)[0])
        explained += float(fits[-1] @ products[:-1, -1])
        total += products[-1, -1]
    if explained <= (_PROGRESS if pair.hum else _NOTABLE) * total:
        return None
    hum = (
        (start, stop, fit @ basis)
        for segment, fit in zip(segments, fits, strict=True)
        for start, stop, basis in _hum_basis(tones, *segment)
    )
    before, after = (((*rows, np.zeros(1)) for rows in stretches(*part)) for part in ((0, first), (last, len(pair.d))))
    cleaner, model = _subtracted(pair, model, chain(before, hum, after))
    by_tone = np.reshape(fits, (count, len(tones), 2, -1)).swapaxes(0, 1) * pair.d.level * _RMS / np.sqrt(2 * count)
    cleaner.hum = {tone: pair.hum.get(tone, 0) + fit for tone, fit in zip(tones.tolist(), by_tone, strict=True)}
    return cleaner, model


def _tones_in_residual(weighting: Weighting) -> Floats:
    """The steady tones of the residual that the input lacks, in cycles per sample, from the strongest."""
    pair = weighting.pair
    spectrum = _steady_spectrum(pair, weighting.read_levelled_residual)
    peaks = np.flatnonzero((spectrum == _neighbourhoods(spectrum, 6).max(axis=1))[1:-1]) + 1
    if len(peaks := peaks[_is_prominent(spectrum, peaks)]):
        # An echo that is not yet fitted has the input's peaks, so it shows none in the ratio of the two spectra.
        peaks = peaks[_is_prominent(spectrum / _steady_spectrum(pair, pair.aligned_input), peaks)]
    if _neighbourhoods(spectrum, 3)[peaks].sum() < _NOTABLE * spectrum.sum():
        return np.empty(0)
    peaks = peaks[np.argsort(-spectrum[peaks])]
    below, top, above = np.log([spectrum[peaks - 1], spectrum[peaks], spectrum[peaks + 1]])
    return np.asarray((peaks + (above - below) / (2 * (2 * top - below - above))) / (2 * pair.fine_frame))


def _steady_spectrum(pair: Pair, read: Reader) -> Floats:
    """The geometric mean over the quarters of an excerpt. Hum is in all of them, and most notes are not."""
    quarters = pairwise(np.linspace(*pair.excerpt(), 5).astype(int).tolist())
    logarithms = [np.log(power_spectrum(read, *rows, pair.fine_frame, 2) + 1e-30) for rows in quarters]
    return np.asarray(np.exp(np.mean(logarithms, axis=0)))


def _is_prominent(spectrum: Floats, at: np.ndarray) -> np.ndarray:
    return np.asarray(spectrum[at] > _PROMINENT * np.median(_neighbourhoods(spectrum, _NEIGHBOURS)[at], axis=1))


def _neighbourhoods(spectrum: Floats, reach: int) -> Floats:
    return sliding_window_view(np.pad(spectrum, reach, "reflect"), 2 * reach + 1)


def _hum_basis(tones: Floats, start: int, stop: int) -> Iterator[tuple[int, int, Floats]]:
    """Pieces of a segment, each with its functions × rows. A tone's functions lie together."""
    steps = 2j * np.pi * tones[:, None, None]
    oscillations = np.exp(steps * np.arange(_PIECE))
    for first, last in stretches(start, stop, _PIECE):
        waves = oscillations[..., : last - first] * np.exp(steps * (first - start))
        polynomials = legvander((2 * np.arange(first, last) - start - stop) / (stop - start), _DEGREE).T
        yield first, last, np.hstack([waves.real * polynomials, waves.imag * polynomials]).reshape(-1, last - first)


def _subtracted(pair: Pair, model: Model, pieces: Iterable[tuple[int, int, Floats]]) -> tuple[Pair, Model]:
    """The pair with these pieces taken from its output, and the model in the units of the new output."""
    old, cleaner = pair.d, copy.copy(pair)
    cleaner.d = new = Signal(Spool(old.samples[start:stop] - part * old.level for start, stop, part in pieces))
    intercept = (old.mean - new.mean + model.intercept * old.level) / new.level
    return cleaner, Model(model.first, model.weights * (old.level / new.level), float(intercept))
