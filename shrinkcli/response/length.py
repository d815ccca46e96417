"""Chooses the lags that a response covers: widen a trial until nothing is left outside it, then trim it."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from shrinkcli.response.bands import is_a_few_tones
from shrinkcli.response.convolution import Lags, Reader, cross_correlation
from shrinkcli.response.interference import without_interference
from shrinkcli.response.least_squares import Problem, robust_fit, solved
from shrinkcli.response.model import Model
from shrinkcli.response.pair import MAX_TAPS, Pair
from shrinkcli.response.signals import Floats, block_means
from shrinkcli.response.spectra import on_grid, whitening_gain
from shrinkcli.response.toeplitz import explained_by_order, toeplitz_times
from shrinkcli.response.weighting import Weighting

_FIRST_TAPS, _TAPS_FOR_TONES = 512, 128
_MOST_WIDENINGS, _MOST_GROWTH = 10, 16
_PROMISING = 0.2  # of the output's power; a trial that explains less needs a clear correlation peak to be widened
# A tap must explain this many times the noise's power. Akaike's criterion has 2; chance lengthens it less at 2.5.
_TAP_COST = 2.5
_NEGATIVE_LAG_COST = 12.0
_NEGLIGIBLE = 1e-12  # of the echo's energy
_ECHO_POWER, _TAIL_POWER = 3.0, 2.5  # of the most that chance gave, at one lag and over a block of lags
_TAIL_BLOCK, _SIGN_STRETCH = 256, 4096


class Extent(NamedTuple):
    trial: Model
    weighting: Weighting
    lags: Lags
    """The lags that matter."""
    searched: Lags
    """These, and any others at which the input still shows in the residual."""
    too_long: bool
    """Whether the response goes on past the most taps that can be fitted."""


def find_extent(pair: Pair, clean: bool = True) -> Extent:
    """With `clean`, hum and a trend are removed, and the extent's weighting has the pair that is left."""
    taps = min(_FIRST_TAPS, pair.most_taps, pair.rows // 8 + 1)
    # Tones fit at any lag, so a wider trial would only take long.
    if few_tones := is_a_few_tones(pair):
        taps = min(taps, _TAPS_FOR_TONES)
    lags = Lags(pair.delay - taps // 4, pair.delay - taps // 4 + taps)
    model, weighting = Model(lags.first, np.zeros(taps)), Weighting(pair)
    for _ in range(_MOST_WIDENINGS):
        model, weighting = robust_fit(weighting, lags, model)
        if clean:
            model, weighting = without_interference(model, weighting)
            pair = weighting.pair
        problem, model = solved(weighting, lags, model)
        needed = trimmed(problem, model)
        searched = needed.joined(_lags_in_residual(weighting))
        wanted = _with_room(searched, lags)
        if not lags.holds(_with_room(needed, lags)):
            # A tail that is not yet fitted also shows far away, wherever the input resembles itself, as music does.
            wanted = _within(wanted, needed, min(_MOST_GROWTH * lags.taps, pair.most_taps))
        wider = _within(wanted, needed, pair.most_taps)
        if lags.holds(wanted) or max(lags.first - wider.first, wider.stop - lags.stop) <= lags.taps // 32:
            break
        if few_tones or not (pair.is_correlated or echo_energy(pair, model.weights) > _PROMISING * pair.rows):
            break
        lags = wider
    too_long = needed.taps > MAX_TAPS or not lags.holds(_with_room(needed, lags))
    if needed.taps > MAX_TAPS:
        needed = strongest_lags(model, MAX_TAPS)
    return Extent(model, weighting, needed, _within(searched, needed, pair.most_taps), too_long)


def trimmed(problem: Problem, model: Model) -> Lags:
    """Drop taps from both ends for as long as a refit without them is as good, but for chance. The bulk delay stays."""
    column, first, weights = problem.column, model.first, model.weights
    rhs = toeplitz_times(column, weights)
    # With few rows, the fit hides some of the noise, and its taps vary more than the Toeplitz matrix says.
    spare_rows = max(problem.rows[1] - problem.rows[0] - len(weights), 1)
    inflation = max(1.0, problem.pair.rows / spare_rows) * (1 + len(weights) / spare_rows)
    noise_power = max(inflation * problem.weighting.noise_spectrum.mean(), _NEGLIGIBLE * (weights @ rhs))
    # The stop maximises an information criterion over the length. Then the start does, with the taps reversed.
    worth = np.cumsum(explained_by_order(column, rhs) / noise_power - _TAP_COST)
    peak = int(np.clip(problem.pair.delay - first, 0, len(weights) - 1))
    stop = first + peak + 1 + int(worth[peak:].argmax())
    count = stop - first
    worth = explained_by_order(column[:count], rhs[:count][::-1]) / noise_power - _TAP_COST
    if first < 0 < stop:  # most paths are causal, so crossing lag 0 costs extra
        worth[stop] -= _NEGATIVE_LAG_COST
    first += peak - int(np.cumsum(worth)[count - 1 - peak :].argmax())
    # A response that starts just after lag 0 is easier to read from 0.
    return Lags(0 if 0 < first <= max(8, (stop - first) // 16) else first, stop)


def placed(extent: Extent, taps: int) -> Lags:
    """Where a response of a given length goes: from lag 0 if it fits there, or else around what matters."""
    needed, from_zero = extent.lags, Lags(0, taps)
    if from_zero.holds(needed):
        return from_zero
    model, pair = extent.trial.on(needed), extent.weighting.pair
    if needed.taps <= taps:
        first = needed.first - min((taps - needed.taps) // 4, 32)
        best = Lags(first, first + taps)
    else:
        best = strongest_lags(model, taps)
    return from_zero if share_outside(pair, model, from_zero) <= 1.1 * share_outside(pair, model, best) + 1e-5 else best


def strongest_lags(model: Model, taps: int) -> Lags:
    energy = np.cumsum(np.r_[0.0, model.weights**2])
    first = model.first + int(np.argmax(energy[taps:] - energy[:-taps]))
    return Lags(first, first + taps)


def share_outside(pair: Pair, model: Model, lags: Lags) -> float:
    """The share of the echo's energy that comes from the model's taps outside these lags."""
    outside = model.weights - model.on(lags).on(model.lags).weights
    return echo_energy(pair, outside) / max(echo_energy(pair, model.weights), 1e-300)


def echo_energy(pair: Pair, weights: Floats) -> float:
    return float(weights @ toeplitz_times(pair.autocorrelation(len(weights)), weights))


def _with_room(needed: Lags, tried: Lags) -> Lags:
    """A response that comes near an end of the trial may go on past it."""
    near, more = tried.taps // 12, needed.taps * (2 if needed.taps < 4096 else 0.6)
    first = needed.first - int(more / 4) - 1 if needed.first < tried.first + min(near, 32) else needed.first
    stop = needed.stop + int(more) + 1 if needed.stop > tried.stop - near else needed.stop
    if first >= tried.first and stop <= tried.stop:
        return Lags(first, stop)
    return Lags(min(first, needed.first - 128), max(stop, needed.stop + (stop - first) // 6))


def _within(wanted: Lags, needed: Lags, taps: int) -> Lags:
    """As much of the wanted lags as so many taps cover, with the needed ones among them."""
    spare = taps - needed.taps
    before, after = needed.first - wanted.first, wanted.stop - needed.stop
    if before + after <= spare:
        return wanted
    first = needed.first - min(before, max(spare // 4, spare - after, 0))
    return Lags(first, first + taps)


def _lags_in_residual(weighting: Weighting) -> Lags:
    """The range of lags at which the input shows in the residual, as a separate echo or as a diffuse tail.

    Speech and music correlate by chance far more than white noise does. So the yardstick is the same correlation
    with the sign of each stretch of the residual drawn at random.
    """
    pair = weighting.pair
    reach = min(pair.period // 2 if pair.period else MAX_TAPS, pair.rows // 3)
    lags = Lags(pair.delay - reach, pair.delay + reach + 1)
    size = next_fast_len(lags.taps + 512, real=True)
    gain = on_grid(whitening_gain(weighting.noise_spectrum), size // 2 + 1)
    stretch = max(min(pair.rows // 64, _SIGN_STRETCH), 1)
    signs = np.random.default_rng(0).permuted(np.tile([-1.0, 1.0], (2048, 1)), axis=1).ravel()

    def scrambled(start: int, stop: int) -> Floats:
        return weighting.read_levelled_residual(start, stop) * signs[np.arange(start, stop) // stretch % len(signs)]

    def powers(read: Reader) -> Floats:
        correlation = cross_correlation(pair.white_x.read, read, lags, *pair.overlap) * _faded_ends(lags.taps)
        return irfft(rfft(correlation, size) * gain, size)[: lags.taps] ** 2

    power, chance = powers(weighting.read_levelled_residual), powers(scrambled)
    echoes = np.flatnonzero(power > _ECHO_POWER * chance.max())
    blocks = block_means(power, _TAIL_BLOCK)[:-1]
    tails = np.flatnonzero(blocks > _TAIL_POWER * block_means(chance, _TAIL_BLOCK).max()) * _TAIL_BLOCK
    found = np.r_[echoes, tails, tails + _TAIL_BLOCK - 1, reach] + lags.first
    return Lags(int(found.min()), int(found.max()) + 1)


def _faded_ends(count: int) -> Floats:
    from_end = np.minimum(np.arange(count), np.arange(count)[::-1])
    return np.sin(np.pi / 2 * np.minimum((from_end + 0.5) / min(256, count / 8), 1)) ** 2
