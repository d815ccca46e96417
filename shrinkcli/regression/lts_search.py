"""The random search of sparse LTS, and the rows that it may use."""

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.concentration import SEED_ROWS, new_seeding, new_trimming, search
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.regression.design import Design
from shrinkcli.regression.influence import leverage_rows


class Search:
    """Local minima of the trimmed objective on one design."""

    def __init__(self, design: Design, keep: float, screen: bool) -> None:
        self.design, self.kept = design, kept_count(design.n, keep)
        self.eligible = eligible_rows(design, keep, screen)
        tie_break = np.where(self.eligible, np.arange(design.n) * (1e-9 * design.y_scale / design.n), np.inf)
        self._task = new_trimming(design.columns, design.weights, design.y, self.kept, tie_break)
        self._seeding = new_seeding(design.weights)

    def run(self, alpha: float, starts: Floats, seeds: Indices, finalists: int) -> tuple[Floats, Floats]:
        """Return the distinct minima from `starts` and the best `seeds`, best first, and their objectives."""
        fresh = min(len(seeds), finalists)
        pool = np.vstack([np.zeros((fresh, self.design.p + 1)), starts])
        objectives = np.append(np.full(fresh, np.inf), np.zeros(len(starts)))
        if not search(self._task, self._seeding, alpha, seeds, pool, objectives):
            raise ConvergenceError("the lasso solver failed in a concentration step of sparse LTS")
        order: list[int] = []
        left = np.isfinite(objectives)
        while left.any():  # of minima that tie, keep the first, so that rounding does not choose
            tied = left & (objectives <= objectives[left].min() * (1 + 1e-9) + self.design.resolution**2)
            order.append(int(tied.argmax()))
            left &= ~tied
        return pool[order], objectives[order]

    def draw_seeds(self, random: np.random.Generator, count: int) -> Indices:
        return random.choice(np.flatnonzero(self.eligible), (count, SEED_ROWS))


def kept_count(n: int, keep: float) -> int:
    return max(1, min(n, int(keep * (n + 1))))


def eligible_rows(design: Design, keep: float, screen: bool) -> np.ndarray:
    """Our own screen: a wide fit can bend to a cluster of leverage points for less than it costs to trim them."""
    if not screen or not design.is_wide or design.p == 0:
        return np.ones(design.n, bool)
    return ~leverage_rows(design, design.n - kept_count(design.n, keep))
