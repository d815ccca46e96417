"""Finds hum and a trend in the residual, and takes them out of the output.

Left in, they pass for noise: the response is trimmed too soon, and double talk goes unseen. The trend is a cubic in
each long segment, and so are the cosine and sine amplitudes of each tone, which lets the mains frequency wander.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.legendre import legvander

from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats, Signal, Spool, stretches
from shrinkcli.response.spectra import power_spectrum, wandering_share
from shrinkcli.response.weighting import ROUND_OFF, Weighting

_DEGREE = 3
_SEGMENT, _SEGMENT_PER_TAP = 2**15, 16  # in shorter ones, the cubics could imitate the echo
_PIECE = 4096
_MOST_TONES, _NEIGHBOURS = 24, 48
_PROMINENT = 10.0  # times the median of the neighbouring frequencies
_STEADY_INPUT = 0.25  # of its power
_NOTABLE, _PROGRESS = 0.1, 0.01  # of the residual's power


def without_interference(weighting: Weighting, model: Model) -> tuple[Pair, Model] | None:
    """The pair with a cleaner output, and the model in that output's units. None if there is too little to gain.

    The response and the interference are fitted in turn, so this is called until it gives None.
    """
    pair = weighting.pair
    if weighting.noise_power < ROUND_OFF:
        return None
    known = [frequency for frequency in pair.interference if frequency]
    tones = [*known, *_new_tones(weighting, known)][:_MOST_TONES]
    if not (tones or pair.interference or _has_a_trend(weighting)):
        return None
    first, last = pair.span
    count = max((last - first) // max(_SEGMENT, _SEGMENT_PER_TAP * model.lags.taps), 1)
    cleaned = Spool(pair.recorded.samples[slice(*rows)] for rows in stretches(0, first))
    before, after, energies = 0.0, 0.0, np.zeros(1 + len(tones))
    for segment in pairwise(np.linspace(first, last, count + 1).astype(int).tolist()):
        coefficients = _fitted(weighting, tones, *segment)
        for start, stop, basis in _basis(tones, *segment):
            parts = np.einsum("ij,ijt->it", coefficients, basis)
            weights, interference = weighting.read(start, stop), parts.sum(axis=0)
            before += weights @ weighting.read_residual(start, stop) ** 2
            after += weights @ (_recorded_residual(weighting, start, stop) - interference) ** 2
            energies += np.sum(parts**2, axis=1)
            cleaned.append(pair.recorded.samples[start:stop] - interference * pair.d.level)
    if before - after < (_PROGRESS if pair.interference else _NOTABLE) * before:
        return None
    for rows in stretches(last, len(pair.d)):
        cleaned.append(pair.recorded.samples[slice(*rows)])
    levels = np.sqrt(energies / (last - first)) * pair.d.level
    old, new = pair.d, Signal(cleaned)
    intercept = (old.mean - new.mean + model.intercept * old.level) / new.level
    rescaled = Model(model.first, model.weights * (old.level / new.level), intercept)
    return pair.with_output(new, dict(zip([0.0, *tones], levels.tolist(), strict=True))), rescaled


def _has_a_trend(weighting: Weighting) -> bool:
    """One that the input shares cannot be told from its echo, and stays."""
    pair = weighting.pair
    return weighting.wander > _NOTABLE and wandering_share(pair.aligned_input, *pair.overlap) < _STEADY_INPUT


def _new_tones(weighting: Weighting, known: list[float]) -> list[float]:
    """The peaks of the residual's spectrum that the input lacks, in cycles per sample, from the strongest."""
    pair = weighting.pair
    frame = len(pair.input_spectrum) - 1
    spectrum = power_spectrum(weighting.read_levelled_residual, *pair.excerpt(), frame, overlap=2) + 1e-300
    peaks = np.flatnonzero(spectrum == sliding_window_view(np.pad(spectrum, 6, "reflect"), 13).max(axis=1))
    peaks = peaks[(peaks > 0) & (peaks < frame)]
    peaks = peaks[_is_prominent(spectrum, peaks) & ~_is_prominent(pair.input_spectrum, peaks)]
    peaks = peaks[np.argsort(-spectrum[peaks])]
    if sum(spectrum[max(peak - 3, 0) : peak + 4].sum() for peak in peaks) < _NOTABLE * spectrum.sum():
        return []
    below, top, above = np.log([spectrum[peaks - 1], spectrum[peaks], spectrum[peaks + 1]])
    frequencies = (peaks + (above - below) / (2 * (2 * top - below - above))) / (2 * frame)
    return [one for one in frequencies.tolist() if all(abs(one - other) > 2 / frame for other in known)]


def _is_prominent(spectrum: Floats, at: np.ndarray) -> np.ndarray:
    around = sliding_window_view(np.pad(spectrum, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)[at]
    return np.asarray(spectrum[at] > _PROMINENT * np.median(around, axis=1))


def _fitted(weighting: Weighting, tones: list[float], start: int, stop: int) -> Floats:
    """The weighted least-squares coefficients of one segment's basis."""
    size = (1 + len(tones)) * 2 * (_DEGREE + 1)
    gram, rhs = np.zeros((size, size)), np.zeros(size)
    for first, last, basis in _basis(tones, start, stop):
        roots = np.sqrt(weighting.read(first, last))
        columns = basis.reshape(size, -1) * roots
        gram += columns @ columns.T
        rhs += columns @ (roots * _recorded_residual(weighting, first, last))
    return np.linalg.lstsq(gram, rhs, rcond=1e-12)[0].reshape(1 + len(tones), -1)


def _basis(tones: list[float], start: int, stop: int) -> Iterator[tuple[int, int, Floats]]:
    """Pieces of a segment, with frequencies × functions × rows. The trend is the frequency 0."""
    steps = 2j * np.pi * np.array([0.0, *tones])[:, None]
    oscillation = np.exp(steps * np.arange(_PIECE))
    for first, last in stretches(start, stop, _PIECE):
        waves = (oscillation[:, : last - first] * np.exp(steps * (first - start)))[:, None]
        polynomials = legvander((2 * np.arange(first, last) - start - stop) / (stop - start), _DEGREE).T
        yield first, last, np.concatenate([waves.real * polynomials, waves.imag * polynomials], axis=1)


def _recorded_residual(weighting: Weighting, start: int, stop: int) -> Floats:
    """The residual with all the interference that has been removed so far."""
    pair = weighting.pair
    removed = pair.recorded.samples[start:stop].astype(float) - pair.d.samples[start:stop]
    return weighting.read_residual(start, stop) + removed / pair.d.level
