"""Which frequencies the input determines. A response can be known only where the input stands out from the noise."""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.fft import rfft

from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats
from shrinkcli.response.spectra import on_grid
from shrinkcli.response.weighting import Weighting

_DETERMINED = 0.1  # the squared standard error, over the response's typical squared gain
_FREQUENCIES = 513
_TONE_WIDTH = 28  # frequencies of the fine spectrum that one steady tone covers
_TONE_RANGE = 1e-6
FEW_TONES = 16
_FAINT = 1e-9  # of the input's mean power: below this the least ridge holds a band down


class Bands(NamedTuple):
    """From 0 to half the sample rate."""

    standard_errors: Floats
    """Of the least-squares frequency response."""
    determined: np.ndarray
    error: float
    """The expected energy of the error in the predicted echo, as a share of the echo's."""
    tones: int | None
    """How many steady tones the input consists of, if it has nothing else."""


def survey_bands(weighting: Weighting, model: Model) -> Bands:
    pair, taps = weighting.pair, len(model.weights)
    fine, frame = pair.input_spectrum, len(pair.input_spectrum) - 1
    noise = on_grid(weighting.noise_spectrum, len(fine))
    size = ceil(taps / (2 * frame))
    gains = np.abs(rfft(model.weights, 2 * frame * size)[::size]) ** 2
    echo = max(np.mean(gains * fine), 1e-30)
    typical = max(echo / fine.mean(), np.mean(gains))
    # Each of the response's `taps` resolvable bands draws on all the input within it.
    width = 2 * (min(frame // taps, frame // 128) // 2) + 1
    smooth = np.convolve(np.pad(fine, width // 2, "reflect"), np.ones(width) / width, "valid")
    information = weighting.coverage * pair.rows / taps
    variance = noise / (information * np.maximum(smooth, 1e-30))
    determined = (variance < _DETERMINED * typical) & (smooth > _FAINT * fine.mean())
    error = np.mean(fine / (1 / variance + 1 / typical)) / echo
    grid = np.rint(np.linspace(0, frame, _FREQUENCIES)).astype(int)
    floor = np.maximum(noise / (information * _DETERMINED * typical), _TONE_RANGE * fine.max())
    return Bands(np.sqrt(variance[grid]), determined[grid], float(error), _tones(fine, floor))


def is_a_few_tones(pair: Pair) -> bool:
    tones = _tones(pair.input_spectrum, _TONE_RANGE * pair.input_spectrum.max())
    return tones is not None and tones < FEW_TONES


def runs_of(mask: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(np.r_[0, mask, 0])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _tones(spectrum: Floats, floor: Floats | float) -> int | None:
    excited = spectrum > floor
    widths = [stop - start for start, stop in runs_of(excited)]
    # Close tones merge. But in a short recording's coarse spectrum, so wide a peak is a band.
    widest = np.clip(len(excited) / 25, _TONE_WIDTH, 3 * _TONE_WIDTH)
    wanders = spectrum[0] > spectrum.max() / 2  # a peak at 0 Hz is no tone
    if not widths or wanders or np.mean(excited) > 0.4 or max(widths) > widest:
        return None
    return len(widths)
