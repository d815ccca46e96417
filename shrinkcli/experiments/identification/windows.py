"""Mean values over a fixed number of windows, however long the recording is."""

from math import ceil

import numpy as np

from shrinkcli.claims.evidence import decibels

_MOST_WINDOWS, _SHORTEST_WINDOW = 500, 64


class Windows:
    """The fixed response adds the squares "input", "output" and "residual", the output's "nonzero" mask and "weight".

    A filter adds (its name, "residual") and (its name, "zeros").
    """

    def __init__(self, samples: int) -> None:
        self._length = max(_SHORTEST_WINDOW, ceil(samples / _MOST_WINDOWS))
        self.ends = np.minimum(np.arange(1, ceil(samples / self._length) + 1) * self._length, samples)
        self._counts = np.diff(self.ends, prepend=0)
        self._sums: dict[object, np.ndarray] = {}

    def add(self, key: object, start: int, values: np.ndarray) -> None:
        edges = np.unique(np.r_[0, np.arange(-start % self._length, len(values), self._length)])
        first = start // self._length
        sums = self._sums.setdefault(key, np.zeros(len(self.ends)))
        sums[first : first + len(edges)] += np.add.reduceat(values, edges)

    def means(self, key: object) -> np.ndarray:
        return np.asarray(self._sums.get(key, np.nan) / self._counts)

    def erle(self, residual: object) -> np.ndarray:
        """In dB, from the keys "output" and `residual`, which hold squares. Digital silence is NaN."""
        output = self.means("output")
        return np.where(self.means("nonzero") > 0, decibels(output) - decibels(self.means(residual)), np.nan)

    def final_mean(self, key: object) -> float:
        """Over the last fifth of the windows in which the input is within 30 dB of its level."""
        power = self.means("input")
        active = np.flatnonzero(power >= 1e-3 * power.mean())
        last = active[len(active) * 4 // 5 :]
        return float(np.average(self.means(key)[last], weights=self._counts[last]))
