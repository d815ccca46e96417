"""Row weights that turn down double talk and clicks: the inverse of the residual's local power, but at most 1."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.response.model import Model
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats, Spool, block_means, padded_slice, stretches
from shrinkcli.response.spectra import power_spectrum, wandering_share

FOLDS = 5
TURNED_DOWN = 0.25  # a weight below this counts as turned down
_CLICK = 5.0  # local standard deviations
# The usual noise is this quantile of the local power, so double talk may fill most of the recording.
_QUIET_SHARE = 0.25
_HEADROOM = 2.0  # up to this multiple of the usual noise, a row keeps its whole weight
ROUND_OFF = 1e-10  # of the output's power; a residual below this is not noise
_LOG_POWERS = np.arange(-20, 8, 0.01)
_NOISE_FRAME, _NOISE_ROWS = 256, 2**18


@dataclass(frozen=True)
class Weighting:
    """The weights of the rows, and the residual that they came from."""

    pair: Pair
    weights: Spool | None = None
    residual: Spool | None = None
    noise_power: float = 1.0
    """The residual's usual power."""
    coverage: float = 1.0
    """The weighted share of the input's energy."""
    stretch: int = 0
    """If above 0, the rows are cut into stretches of this length, and every fifth is held out."""
    held_out: bool = False
    """Whether the held-out rows are the ones that count, or the ones that do not."""

    def read(self, start: int, stop: int) -> Floats:
        weights = np.ones(stop - start) if self.weights is None else self._slice(self.weights, start, stop)
        if self.stretch:
            counts = (np.arange(start // self.stretch, stop // self.stretch + 1) % FOLDS == FOLDS // 2) == self.held_out
            weights *= np.repeat(counts, self.stretch)[start % self.stretch :][: stop - start]
        return weights

    def read_residual(self, start: int, stop: int) -> Floats:
        assert self.residual is not None
        return self._slice(self.residual, start, stop)

    def read_levelled_residual(self, start: int, stop: int) -> Floats:
        """The residual as the weighted fit sees it, with about the same power throughout."""
        return np.sqrt(self.read(start, stop)) * self.read_residual(start, stop)

    @cached_property
    def noise_spectrum(self) -> Floats:
        start, stop = self.pair.overlap
        pieces = list(stretches(start, stop, _NOISE_ROWS // 8))
        pieces = pieces[:: ceil(len(pieces) / 8)]
        spectra = [power_spectrum(self.read_levelled_residual, *piece, _NOISE_FRAME) for piece in pieces]
        return np.average(spectra, axis=0, weights=[last - first for first, last in pieces]) + 1e-30

    @cached_property
    def wander(self) -> float:
        return wandering_share(self.read_residual, *self.pair.overlap)

    def split(self, taps: int) -> tuple["Weighting", "Weighting"]:
        """The rows to fit, and the rows to hold out.

        A stretch is long, so that coloured noise does not carry over from its neighbours. But it must not take a whole
        band out of a swept sine: it is shorter than the response, or than the sweep's stay in one resolvable band.
        """
        rows = self.pair.rows
        stretch = max(1, min(max(taps // 4, rows // (16 * taps), 64), rows // 100, 8192))
        training = replace(self, stretch=stretch, coverage=self.coverage * (1 - 1 / FOLDS))
        return training, replace(self, stretch=stretch, coverage=self.coverage / FOLDS, held_out=True)

    def _slice(self, samples: Spool, start: int, stop: int) -> Floats:
        return padded_slice(samples, start - self.pair.span[0], stop - self.pair.span[0])


def reweighted(pair: Pair, model: Model) -> Weighting:
    residual = Spool((chunk.residual for chunk in model.predictions(pair, *pair.span)), np.float32)
    block, origin = pair.block, pair.span[0]
    powers, activities, counts = Spool(), Spool(), np.zeros(len(_LOG_POWERS))
    for start, stop in stretches(0, len(residual)):
        margin = block if start else 0
        power = np.empty(ceil((min(stop + block, len(residual)) - start + margin) / block))
        _robust_powers(residual[start - margin : stop + block], block, power)
        power = np.convolve(np.pad(power, 1, "edge"), [0.25, 0.5, 0.25], "valid")[margin // block :]
        activity = block_means(pair.aligned_input(origin + start, origin + stop) ** 2, block) / pair.input_power
        power = np.maximum(power[: len(activity)], 10 ** _LOG_POWERS[0])
        powers.append(power)
        activities.append(activity)
        # Pauses do not count, since digital silence says nothing about the noise elsewhere.
        bins = np.minimum(np.searchsorted(_LOG_POWERS, np.log10(power)), len(counts) - 1)
        counts += np.bincount(bins, np.minimum(activity, 1), len(counts))
    usual = float(10 ** _LOG_POWERS[np.searchsorted(np.cumsum(counts), _QUIET_SHARE * counts.sum())])
    floor = max(_HEADROOM * usual, ROUND_OFF)
    weights, kept, total = Spool(dtype=np.float32), 0.0, 1e-300
    for start, stop in stretches(0, len(residual)):
        blocks = slice(start // block, ceil(stop / block))
        power = np.maximum(powers[blocks], floor)
        weight = np.empty(stop - start)
        _row_weights(residual[start:stop], block, power, floor, weight)
        weights.append(weight)
        kept += block_means(weight, block) @ activities[blocks]
        total += activities[blocks].sum()
    return Weighting(pair, weights, residual, usual, max(kept / total, 1e-6))


@lean_kernel
def _robust_powers(residual: np.ndarray, block: int, powers: Floats) -> None:
    """Each block's power, from a mean absolute value that clips large samples until clicks no longer count."""
    for index in range(len(powers)):
        samples, size = residual[index * block : (index + 1) * block], np.inf
        for _ in range(30):
            total, limit = 0.0, 4 * size
            for i in range(len(samples)):
                magnitude = np.float64(abs(samples[i]))
                total += magnitude if magnitude < limit else limit
            last, size = size, total / len(samples)
            if size >= 0.95 * last:
                break
        powers[index] = np.pi / 2 * size**2


@lean_kernel
def _row_weights(residual: np.ndarray, block: int, powers: Floats, floor: float, weights: Floats) -> None:
    for index in range(len(powers)):
        limit, weight = _CLICK**2 * powers[index] / _HEADROOM, floor / powers[index]
        for row in range(index * block, min((index + 1) * block, len(residual))):
            square = np.float64(residual[row]) ** 2
            weights[row] = weight if square <= limit else weight * (limit / square) ** 2
