"""Whether a filter has reached a steady state in the last fifth of the samples.

The two halves of that fifth are compared run by run. With enough runs any creep is significant, and RLS without
forgetting creeps for ever: its squared deviation falls as 1/k, by 1 dB over the last fifth of a run of any length. So
a change counts only if it is, with confidence, larger than one that cannot matter. The rule is our own. With 16-tap
LMS, NLMS and RLS filters and 10 to 200 runs, it flagged at most 3 % of steady ensembles (5 % under impulses), and all
whose deviation fell by 1.7 dB or more. With few runs or uneven input it misses much, so its silence shows nothing.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from shrinkcli.claims.evidence import Measure, decibels
from shrinkcli.experiments.ensemble.averaging import by_quantity, measures_of

_CONFIDENCE = 0.99
# The changes over the whole last fifth that cannot matter.
_MSE_DB = 0.2  # less is hardly visible in a learning curve
_DEVIATION_DB = 1.25
_SHARE_OF_DESCENT = 0.1  # a filter that is far too slow makes a fifth of its small descent there
_ROUND_OFF = 1e-26  # the misalignment at which a filter ends if there is no noise


def halves_of(window: range) -> list[range]:
    """A window of one sample is both of its own halves."""
    half = max(1, len(window) // 2)
    return [window[:half], window[-half:]]


def trend(early: np.ndarray, late: np.ndarray) -> int:
    """−1 if the error still falls, 1 if it rises, and 0 if neither is shown. Each half is runs × quantities."""
    first, second = by_quantity(early), by_quantity(late)
    if len(early) < 2 or second["misalignment"].mean() < _ROUND_OFF:
        return 0
    # The noise is the same in both halves but for chance, which would only hide a change of the MSE.
    noise = (first["noise_power"] + second["noise_power"]) / 2
    mse = Measure.decibels_of(second["excess_mse"] + noise) - Measure.decibels_of(first["excess_mse"] + noise)
    deviation = Measure.decibels_of(second["msd"]) - Measure.decibels_of(first["msd"])
    descent = abs(float(decibels(second["misalignment"].mean())))  # the weights start at 0, which is 0 dB
    for change, least in (deviation, min(_DEVIATION_DB, _SHARE_OF_DESCENT * descent)), (mse, _MSE_DB):
        if 2 * _size_at_least(change, len(early)) > least:  # the halves' centres are half of the fifth apart
            return int(np.sign(change.value))
    return 0


def room_to_move(
    direction: int, early: np.ndarray, late: np.ndarray, metrics: Sequence[str]
) -> dict[str, tuple[float, float]]:
    """How far down and up each metric of a filter that has no steady state may yet go.

    An error may go on in its direction without limit, but the MSE not below the noise. A count or a share may go on at
    its present rate for as long again as the run took.
    """
    whole = by_quantity((early + late) / 2)
    above_noise = max(0.0, float(decibels(whole["mse"].mean()) - decibels(whole["noise_power"].mean())))
    first, second = measures_of(early, metrics), measures_of(late, metrics)
    room = {}
    for metric in metrics:
        if metric in ("mse_db", "erle_db"):
            move = (-above_noise if direction < 0 else np.inf) * (1 if metric == "mse_db" else -1)
        else:
            move = direction * np.inf if metric.endswith("_db") else 10 * (second[metric].value - first[metric].value)
        room[metric] = min(move, 0.0), max(move, 0.0)
    return room


def _size_at_least(change: Measure, runs: int) -> float:
    """A one-sided lower confidence bound on the change's magnitude."""
    return float(abs(change.value) - stdtrit(runs - 1, _CONFIDENCE) * change.standard_error)
