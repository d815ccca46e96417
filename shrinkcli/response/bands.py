"""Which frequencies the input determines. A response can be known only where the input stands out from the noise."""

from typing import NamedTuple

import numpy as np
from scipy.fft import rfft

from shrinkcli.response.model import Model
from shrinkcli.response.signals import Floats
from shrinkcli.response.spectra import on_grid, power_spectrum
from shrinkcli.response.weighting import Weighting

_DETERMINED = 0.1  # the squared standard error, over the response's typical squared gain
_FREQUENCIES = 513
_FINE_FRAME, _SHARPNESS = 8192, 14
_TONE_WIDTH = 28  # frequencies of the fine spectrum that one steady tone covers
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
    frame = max(8, min(_FINE_FRAME, pair.rows // 8))
    rows = pair.overlap[0] - frame * 3 // 4, pair.overlap[1] + frame * 3 // 4
    fine = power_spectrum(pair.faded_input, *rows, frame, overlap=4, sharpness=_SHARPNESS)
    noise = on_grid(weighting.noise_spectrum(), frame + 1)
    size = -(-taps // (2 * frame))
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
    floor = np.maximum(noise / (information * _DETERMINED * typical), 1e-6 * fine.max())
    return Bands(np.sqrt(variance[grid]), determined[grid], float(error), _tones(fine > floor))


def runs_of(mask: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(np.r_[0, mask, 0])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _tones(excited: np.ndarray) -> int | None:
    widths = [stop - start for start, stop in runs_of(excited)]
    if not widths or np.mean(excited) > 0.4 or max(widths) > 3 * _TONE_WIDTH:
        return None
    return len(widths)
