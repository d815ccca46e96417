"""Chooses the lags that a response covers: widen a trial until nothing worthwhile is left outside it, then trim it.

Both go by one information criterion, in which a tap's score is what it explains over the noise's power.
"""

from typing import NamedTuple

import numpy as np

from shrinkcli.response.convolution import Lags, cross_correlation
from shrinkcli.response.least_squares import Problem, rough_fit
from shrinkcli.response.model import Model, Noise
from shrinkcli.response.pair import FIRST_TAPS, MAX_TAPS, Pair
from shrinkcli.response.signals import Floats, Reader, block_means
from shrinkcli.response.toeplitz import levinson, toeplitz_times

TAP_COST = 2.5  # Akaike's criterion has 2; chance lengthens a response less at 2.5
NEGATIVE_LAG_COST = 12.0  # most systems are causal, so crossing lag 0 costs extra
_NO_CHANCE = 40.0  # a single score that chance does not reach
_RINGING = 4.0  # the scores of a residual that is not white vary this much more
_ROOM = 8  # a response that ends in the last of so many parts of a trial may go on past it


class Extent(NamedTuple):
    problem: Problem
    trial: Model
    lags: Lags
    """The lags that matter."""
    missed: float
    """The scores of taps that are no chance, but are too weak for their distance from the others."""
    too_long: bool
    """Whether the response goes on past the most taps that can be fitted."""


def first_trial(pair: Pair) -> tuple[Model, Noise]:
    taps = min(FIRST_TAPS, pair.most_taps, pair.rows // _ROOM + 1)
    empty = Model(pair.delay - taps // 4, np.zeros(taps))
    return rough_fit(Noise(pair), empty.lags, empty)


def find_extent(pair: Pair) -> Extent:
    model, noise = first_trial(pair)
    while True:
        lags = model.lags
        found, missed = _lags_in(noise.levelled(noise.innovations), pair, lags)
        wider = _widened(lags, found, pair)
        if wider == lags:
            problem = Problem(noise, lags, model)
            model = problem.solve()
            needed, trimmed_away = _trimmed(problem, model)
            wider = _widened(lags, needed, pair)
        # The noise's filter can take a resonance for hum, and then hides it. The plain residual still shows it.
        if wider == lags and noise.order:
            found = _lags_in(noise.levelled(noise.residual), pair, lags, _RINGING)[0]
            wider, noise = _widened(lags, found, pair), Noise(pair)
        if wider == lags:
            break
        # Most of what a far shorter trial left is no noise.
        model, noise = rough_fit(Noise(pair) if wider.taps > 4 * lags.taps else noise, wider, model)
    kept = Lags(needed.first, min(needed.stop, needed.first + MAX_TAPS))
    return Extent(problem, model, kept, missed + trimmed_away, kept != needed or _with_room(needed, lags) != lags)


def placed(model: Model, taps: int) -> Lags:
    """Where a response of a given length goes: from lag 0 if it fits there, or else around what matters."""
    energy = np.cumsum(np.pad(model.weights**2, (1, max(taps - model.lags.taps, 0))))
    first = model.first + int(np.argmax(energy[taps:] - energy[:-taps]))
    lost = [np.sum(model.minus(model.on(Lags(one, one + taps))) ** 2) for one in (0, first)]
    return Lags(0, taps) if lost[0] <= 1.1 * lost[1] else Lags(first, first + taps)


def _trimmed(problem: Problem, model: Model) -> tuple[Lags, float]:
    """Drop taps from both ends for as long as a refit without them is as good, but for chance. The bulk delay stays."""
    rhs, peak = toeplitz_times(problem.column, model.weights), problem.pair.delay - model.first
    after, missed_after = _worthwhile(levinson(problem.column, rhs)[1][peak + 1 :] / problem.variance)
    count = peak + 1 + after
    scores = levinson(problem.column[:count], rhs[:count][::-1])[1][after + 1 :] / problem.variance
    if 0 <= problem.pair.delay < len(scores):
        # In the bands that the input lacks, the ridge alone would spread the taps across lag 0.
        scores[problem.pair.delay] -= NEGATIVE_LAG_COST + problem.freedom * (1 - problem.freedom / problem.lags.taps)
    before, missed_before = _worthwhile(scores)
    first = problem.pair.delay - before
    # A response that starts just after lag 0 is easier to read from 0.
    return Lags(0 if 0 < first <= _ROOM else first, model.first + count), missed_before + missed_after


def _lags_in(residual: Reader, pair: Pair, tried: Lags, caution: float = 1.0) -> tuple[Lags, float]:
    """The lags at which the input shows in a residual. Chance sets the level of most lags' correlations."""
    reach = pair.most_taps // (2 if pair.period else 1)
    lags = Lags(pair.delay - reach, pair.delay + reach + 1).joined(tried)
    scores = cross_correlation(pair.white_x, residual, lags, *pair.overlap).astype(float) ** 2
    scores /= caution * np.median(block_means(scores, lags.taps // 32 + 1)) or 1.0
    before, missed_before = _worthwhile(scores[: tried.first - lags.first][::-1], _NO_CHANCE)
    after, missed_after = _worthwhile(scores[tried.stop - lags.first :], _NO_CHANCE)
    found = Lags(tried.first - before if before else pair.delay, tried.stop + after if after else pair.delay + 1)
    return found, missed_before + missed_after


def _worthwhile(scores: Floats, hurdle: float = 0.0) -> tuple[int, float]:
    """How many of these taps are worth their cost; and the sum of the others' scores that are no chance."""
    count = int(np.r_[hurdle, np.cumsum(scores - TAP_COST)].argmax())
    return count, float(np.sum(scores[count:], where=scores[count:] > _NO_CHANCE))


def _widened(tried: Lags, needed: Lags, pair: Pair) -> Lags:
    """As much as can be fitted of the needed lags and room around them. Tones fit at any lag, so they get none."""
    wanted, spare = _with_room(needed, tried), 0 if pair.is_narrow else pair.most_taps - tried.taps
    before, after = tried.first - wanted.first, wanted.stop - tried.stop
    before = min(before, max(spare // 4, spare - after))
    return Lags(tried.first - before, tried.stop + min(after, spare - before))


def _with_room(needed: Lags, tried: Lags) -> Lags:
    early = needed.first < tried.first + min(tried.taps, FIRST_TAPS) // _ROOM
    late = needed.stop > tried.stop - tried.taps // _ROOM
    room = min(needed.taps, tried.taps) + needed.taps // 4
    return Lags(needed.first - early * (room // _ROOM + 1), needed.stop + late * room).joined(tried)
