"""How many samples a filter needs to bring its mean curve down to a level for good.

In simulations of LMS with 10 to 100 runs, the nominal 95 % interval covered 90 to 95 % on the misalignment, 87 to 93 %
on the noisier MSE, and 93 to 98 % for the difference between two filters.
"""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy.linalg import hadamard

from shrinkcli.claims.evidence import Measure
from shrinkcli.common.errors import SettingError
from shrinkcli.common.metrics import FILTER_ERRORS
from shrinkcli.config.settings import Settings

# A curve has reached a level only if it stays below for this share of the stretch, since noise can dip at its end.
_SHARE_BELOW = 0.02
_HIGHEST_RATIO = 10.0  # to the level, so that one spike does not outweigh many samples below it
# On a noisy curve the crossing's error falls only as the cube root of the number of runs. This turns the difference
# between two halves into the error of the whole at that rate; on a smooth curve it errs on the wide side.
_TO_ERROR_OF_WHOLE = 2 ** (-1 / 2 - 1 / 3)


class Level(Settings):
    """A level to be reached. The metric `samples_to_NAME` counts the samples that each filter needs."""

    metric: Literal[FILTER_ERRORS] = "misalignment_db"  # type: ignore[valid-type]
    """The curve that has to come down."""
    below: float = Field(ge=-400, le=400)
    """The level, in dB."""
    after: int = Field(0, ge=0)
    """How many samples pass before the count starts. It ends at the plant's next change, or with the run."""

    def stretch(self, samples: int, changes: list[int]) -> range:
        """The samples that count, from 0."""
        if self.after >= samples:
            raise SettingError("after", f"should be below the number of samples, {samples}")
        return range(self.after, min([samples, *(change - 1 for change in changes if change - 1 > self.after)]))


def samples_to_reach(level_db: float, sums: np.ndarray, counts: np.ndarray) -> Measure:
    """From a power's sums over each group of runs, as groups × samples, and the groups' numbers of runs.

    Its error comes from balanced half-samples of the groups (McCarthy, 1969), which are the same for every filter, so
    that differences are paired. If the level is not reached, the value is infinite, and its floor is the earliest
    crossing of any half-sample.
    """
    if not counts.sum():
        return Measure(np.nan, np.zeros(0))
    whole = _crossing(level_db, sums.sum(axis=0) / counts.sum())
    differences, earliest = [], whole
    for half in hadamard(len(sums))[1:] > 0:
        # Where divergence has emptied a half, all the runs stand in for it.
        parts = [part if counts[part].sum() else counts > 0 for part in (half, ~half)]
        one, other = (_crossing(level_db, sums[part].sum(axis=0) / counts[part].sum()) for part in parts)
        differences.append((one - other) * _TO_ERROR_OF_WHOLE)
        earliest = min(earliest, one, other)
    if whole > sums.shape[1] * (1 - _SHARE_BELOW):
        return Measure(np.inf, np.zeros(len(differences)), floor=earliest)
    return Measure(whole, np.array(differences) * np.sqrt(len(differences)), floor=1.0)


def _crossing(level_db: float, curve: np.ndarray) -> float:
    """The first sample, from 1, at which the best decreasing fit to the curve lies below the level.

    That is where the running sum of the curve's excess over the level peaks. On a smooth curve it is the first
    sample below the level; on a noisy one it is not drawn forward by a chance dip.
    """
    excess = np.minimum(curve / 10 ** (level_db / 10), _HIGHEST_RATIO) - 1
    return float(np.argmax(np.concatenate([[0.0], np.cumsum(excess)])) + 1)
