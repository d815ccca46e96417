"""ERLE and zeros over the time of a recording, in constant memory."""

import numpy as np
import pandas as pd

from shrinkcli.experiments.evidence import decibels
from shrinkcli.experiments.monte_carlo import long_table
from shrinkcli.filters import Trace

_MOST_WINDOWS, _SHORTEST_WINDOW = 500, 64


class Windows:
    """Sums over a fixed number of windows, however long the recording is."""

    def __init__(self, samples: int, methods: int) -> None:
        self.length = max(_SHORTEST_WINDOW, -(-samples // _MOST_WINDOWS))
        self.sums = np.zeros((3 + 2 * methods, -(-samples // self.length)))
        self.done = 0

    def add(self, x: np.ndarray, d: np.ndarray, traces: tuple[Trace, ...]) -> None:
        window = (self.done + np.arange(len(d))) // self.length
        signals = [np.ones(len(d)), x**2, d**2, *(t.error**2 for t in traces), *(t.zeros for t in traces)]
        self.sums += [np.bincount(window, signal, self.sums.shape[1]) for signal in signals]
        self.done += len(d)

    def final_erle(self) -> np.ndarray:
        """Over the last fifth of the windows in which the input is within 30 dB of its level."""
        _, input_energy, output_energy = self.sums[:3]
        active = np.flatnonzero(input_energy >= 1e-3 * input_energy.mean())
        last = active[len(active) * 4 // 5 :]
        errors, _ = np.split(self.sums[3:], 2)
        return np.asarray(decibels(output_energy[last].sum()) - decibels(errors[:, last].sum(axis=1)))

    def table(self, methods: list[str]) -> pd.DataFrame:
        counts, _, output_energy = self.sums[:3]
        errors, zeros = np.split(self.sums[3:], 2)
        erle = np.where(output_energy > 0, decibels(output_energy) - decibels(errors), np.nan)
        ends = np.tile(np.cumsum(counts).astype(int), (len(methods), 1))
        return long_table(methods, "window", {"sample": ends, "erle_db": erle, "zeros": zeros / counts})
