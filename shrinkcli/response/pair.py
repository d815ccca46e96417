"""An input and an output, aligned by their bulk delay."""

from functools import cached_property

import numpy as np

from shrinkcli.response.convolution import Lags, cross_correlation
from shrinkcli.response.delay import CONVINCING, bulk_delay, period_of
from shrinkcli.response.signals import CHUNK, Floats, Signal, stretches
from shrinkcli.response.spectra import Whitened, power_spectrum

MAX_TAPS = 65_536
# A trial response needs room on both sides of the longest true one.
MAX_TRIAL_TAPS = MAX_TAPS + 8192
_FINE_FRAME, _SHARPNESS = 8192, 14
_STEP_SHARE = 0.98  # of the input's variance


class Pair:
    """A row is a sample of the output, and all times are the output's."""

    def __init__(self, x: Signal, d: Signal) -> None:
        self.x, self.d, self.recorded = x, d, d
        # What has been taken from `recorded` to give `d`, as coefficients whose norm is its RMS.
        self.trend = np.zeros(1)
        self.hum: dict[float, Floats] = {}  # by frequency, in cycles per sample
        self.white_x, self.white_d = Whitened(x), Whitened(d, levelled=True)
        height, self.delay, self._matched_row = bulk_delay(self.white_x, self.white_d)
        self.is_correlated = height > CONVINCING
        if min(len(d), len(x) + self.delay) - max(0, self.delay) < min(len(x), len(d)) // 16:
            self.delay = 0  # a peak from so few samples is chance
        self.overlap = max(0, self.delay), min(len(d), len(x) + self.delay)
        self.rows = self.overlap[1] - self.overlap[0]
        self.span = max(0, self.delay - MAX_TRIAL_TAPS), min(len(d), len(x) + self.delay + MAX_TRIAL_TAPS)
        """The rows that any response can reach."""
        self.period = period_of(self.white_x, MAX_TRIAL_TAPS)
        self.most_taps = max(1, min(MAX_TRIAL_TAPS, self.rows // 3, self.period or MAX_TRIAL_TAPS))
        self.block = int(np.clip(2 ** int(np.log2(max(self.rows // 64, 1))), 16, 128))
        """How many rows share an estimate of the noise's power."""
        self.fine_frame = max(8, min(_FINE_FRAME, self.rows // 8))
        self._autocorrelation = np.empty(0)

    def aligned_input(self, start: int, stop: int) -> Floats:
        return self.x.read(start - self.delay, stop - self.delay)

    def excerpt(self, rows: int = CHUNK) -> tuple[int, int]:
        """At most so many rows, around the place where the signals were found to match."""
        first, last = self.overlap
        start = max(first, min(self._matched_row - rows // 2, last - rows))
        return start, min(start + rows, last)

    def usable_rows(self, lags: Lags) -> tuple[int, int]:
        """Rows that need input from outside the recording are left out, unless the input is at rest there."""
        start = lags.first if self.x.starts_at_rest else lags.stop - 1
        stop = len(self.x) + (lags.stop if self.x.ends_at_rest else lags.first)
        start, stop = max(start, self.span[0]), min(stop, self.span[1])
        return (start, stop) if stop - start >= 1.5 * lags.taps else self.overlap

    def is_one_pulse(self) -> bool:
        """Whether about one sample holds the input's energy."""
        if self.x.half_range**2 < self.x.level**2 * self.input_power * self.rows / 16:
            return False
        return (
            sum(np.sum(self.aligned_input(*rows) ** 4) for rows in stretches(*self.overlap))
            > self.autocorrelation(1)[0] ** 2 / 2
        )

    def is_one_step(self) -> bool:
        """Whether the input is little but two levels, one after the other."""
        count, total, energy, between = len(self.x), 0.0, 0.0, 0.0
        for start, stop in stretches(0, count - 1):
            x, before = self.x.read(start, stop), np.arange(start + 1.0, stop + 1)
            sums = total + x.cumsum()
            between = max(between, float(np.max(sums**2 * count / (before * (count - before)))))
            total, energy = float(sums[-1]), energy + float(x @ x)
        return bool(between > _STEP_SHARE * energy)

    @cached_property
    def input_power(self) -> float:
        return float(self.autocorrelation(1)[0] / self.rows)

    @cached_property
    def input_spectrum(self) -> Floats:
        """Fine enough to show single tones, and with little leakage into the bands that the input lacks."""
        frame = self.fine_frame
        rows = self.overlap[0] - frame * 3 // 4, self.overlap[1] + frame * 3 // 4
        return power_spectrum(self.faded_input, *rows, frame, overlap=4, sharpness=_SHARPNESS)

    def autocorrelation(self, count: int) -> Floats:
        """Σ x[t]·x[t − k] for k below `count`. The ends are faded, or their jumps would fill the input's weak bands."""
        if count > len(self._autocorrelation):
            lags = Lags(0, max(count, min(4 * count, MAX_TRIAL_TAPS), min(self.rows, 8192)))
            self._autocorrelation = cross_correlation(self.faded_input, self.faded_input, lags, *self.overlap)
            self._autocorrelation[0] += 1e-30
        return self._autocorrelation[:count]

    def faded_input(self, start: int, stop: int) -> Floats:
        x, (first, last) = self.aligned_input(start, stop), self.overlap
        fade = min(self.rows / 32, 4096)
        if start < first + fade or stop > last - fade:
            rows = np.arange(start, stop)
            from_start = rows - first + (fade if self.x.starts_at_rest and self.delay >= 0 else 0)
            inside = np.clip(np.minimum(from_start + 0.5, last - 0.5 - rows) / fade, 0, 1)
            x *= inside**3 * (10 - 15 * inside + 6 * inside**2) * (rows >= first)
        return x
