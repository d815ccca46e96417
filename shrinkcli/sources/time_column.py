"""A recording's column of times, and the sample rate that it gives."""

import re

import numpy as np

from shrinkcli.sources.tables.cells import fold

_SECONDS = {"": 1.0, "s": 1.0, "sec": 1.0, "secs": 1.0, "second": 1.0, "seconds": 1.0, "min": 60.0, "minutes": 60.0}
_SECONDS |= {"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "ns": 1e-9, "h": 3600.0, "hours": 3600.0}
_SECONDS |= {"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usec": 1e-6, "micros": 1e-6, "microseconds": 1e-6}
_TIME_WORDS = {"time", "t", "times", "timestamp", "stamp", "datetime", "elapsed", "zeit", "temps", "tiempo", "tempo"}
_COUNTER_WORDS = {"index", "idx", "sample", "samples", "n", "k", "row", "no", "nr", "number", "date"}


def seconds_per_unit(name: str) -> float | None:
    """The unit of a column named like `time`, `t (ms)` or `Seconds`; None for any other name."""
    words = words_of(name)
    units = [word for word in words if word not in _TIME_WORDS and word != "in"]
    if len(units) > 1 or not words or (units == words and len(units[0]) < 3):
        return None
    return _SECONDS.get("".join(units))


def is_counter_name(name: str) -> bool:
    words = set(words_of(name))
    return bool(words & _COUNTER_WORDS) and words <= _COUNTER_WORDS | _TIME_WORDS and not re.search(r"\d", name)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))


class Clock:
    """Follows a column of times as it streams by. The times may be rounded, even to less than one step."""

    def __init__(self) -> None:
        self._marks: list[tuple[int, float]] = []  # the first row and the last of each batch, with their times
        self._longest_step, self._shortest_step, self._resolution = (-np.inf, 0), (np.inf, 0), np.inf
        self._squared_steps = 0.0

    def add(self, times: np.ndarray) -> None:
        if not self._marks:
            self._marks.append((0, float(times[0])))
            times = times[1:]
        row, last = self._marks[-1]
        if len(steps := np.diff(times, prepend=last)):
            self._longest_step = max(self._longest_step, (steps.max(), row + 2 + int(steps.argmax())))
            self._shortest_step = min(self._shortest_step, (steps.min(), row + 2 + int(steps.argmin())))
            self._resolution = min(self._resolution, steps[steps > 0].min(initial=np.inf))
            self._squared_steps += float(steps @ steps)
            self._marks.append((row + len(times), float(times[-1])))

    def rate(self, unit: float) -> float:
        """In Hz, with no more digits than the times support. Raises ValueError if they are not evenly spaced."""
        rows, times = np.array(self._marks).T
        if self._shortest_step[0] < 0:
            raise ValueError(f"goes backwards at sample {self._shortest_step[1]:,}")
        if times[-1] == times[0]:
            raise ValueError("does not advance")
        step = (times[-1] - times[0]) / rows[-1]
        slack = max(step, self._resolution)
        if self._longest_step[0] > 2.5 * slack:
            raise ValueError(f"jumps by {self._longest_step[0] / step:.3g} steps at sample {self._longest_step[1]:,}")
        # Rounding that repeats no time gives the steps a standard deviation of at most 0.36 of their mean.
        varies = self._shortest_step[0] > 0 and self._squared_steps / rows[-1] > (1 + 0.4**2) * step**2
        if varies or np.abs(times - times[0] - step * rows).max() > 2 * slack:
            raise ValueError("is not evenly spaced")
        exact = 1 / (step * unit)
        doubt = (self._longest_step[0] - self._shortest_step[0]) / (times[-1] - times[0]) + 1e-9
        rounded = (float(f"{exact:.{digits}g}") for digits in range(1, 18))
        return next(rate for rate in rounded if abs(rate / exact - 1) <= doubt)
