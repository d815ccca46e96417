"""Runs the adaptive filters on the aligned signals, to show how they converge and track."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from shrinkcli.common.errors import SettingError
from shrinkcli.common.failures import Failure, attempt
from shrinkcli.common.seeds import stream
from shrinkcli.common.spool import Spool
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.filter_methods import build_filter, check_filters
from shrinkcli.experiments.identification.windows import Windows
from shrinkcli.filters import APA, L1RLS, RLS, ConceptualLasso, Filter, Lasso, Ridge, Subset, Trace
from shrinkcli.filters.base import MAX_LMS_TAPS
from shrinkcli.response.convolution import Lags
from shrinkcli.response.estimate import Estimate
from shrinkcli.response.signals import stretches
from shrinkcli.runner.runner import Runner

MOST_DEFAULT_SECONDS = 60.0
_WORTH_ANNOUNCING = 10.0  # seconds
_BLOCK_SECONDS, _LONGEST_BLOCK = 0.25, 2**16
# Measured on speech through a room. Any other least-squares filter costs what the lasso does.
_COST_OVER_RLS: dict[type, int] = {RLS: 1, Subset: 1, L1RLS: 2, Ridge: 8, ConceptualLasso: 50}
_LASSO_OVER_RLS = 3


def expected_seconds(adaptive: Filter, estimate: Estimate, samples: int) -> float:
    """Roughly, on one core. It is a formula and not a measurement, so that a rerun leaves out the same filters."""
    taps, overhead = estimate.filter_lags.taps, 5e-8
    if type(adaptive).update is not Filter.update:  # a user's own, taken to be of the LMS family
        return samples * (1e-7 + 1.5e-9 * taps if adaptive.compiled else 5e-6 + 3e-9 * taps)
    if adaptive.max_taps == MAX_LMS_TAPS:
        return samples * (2e-8 + 5e-10 * taps) * (adaptive.order if isinstance(adaptive, APA) else 1)
    if isinstance(adaptive, Lasso) and adaptive.fraction is None:  # only a few more than its nonzero taps cost a square
        weights = estimate.fit.model.weights
        clear_of_noise = np.abs(weights) > 3 * np.sqrt(estimate.fit.covariance[0] / len(weights))
        taps, overhead = min(taps, 2 * int(clear_of_noise.sum())), 1e-8 * taps
    per_entry = 4.5e-11 * (1 + min(taps, 2048) / 1024)  # a large matrix leaves the cache
    return samples * (overhead + per_entry * taps**2 * _COST_OVER_RLS.get(type(adaptive), _LASSO_OVER_RLS))


def duration(seconds: float) -> str:
    size, unit = next(
        one for one in [(86400, "days"), (3600, "hours"), (60, "minutes"), (0, "seconds")] if seconds >= 2 * one[0]
    )
    return f"{float(f'{seconds / (size or 1):.2g}'):,.0f} {unit}"


@dataclass
class Adaptation:
    """The filters that are still running, and those that have failed."""

    estimate: Estimate
    filters: dict[str, Filter] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)

    @property
    def lags(self) -> Lags:
        return self.estimate.filter_lags

    @property
    def samples(self) -> int:
        """How much of the output, from its start, the input reaches."""
        pair = self.estimate.pair
        return min(len(pair.d), len(pair.x) + max(self.lags.first, 0))

    def add(self, name: str, method: Choice[Filter], seed: int) -> None:
        """A length that was chosen from the recording may not suit a filter's settings. That costs only this filter."""
        taps = self.lags.taps
        try:
            check_filters({name: method}, taps, None)
        except SettingError as error:
            self.failures.append(Failure(name, f"the set-up for {taps:,} taps", error.cause))
        else:
            self.filters[name] = build_filter(method, taps, stream(seed, 0, name))

    def run(self, runner: Runner, windows: Windows) -> dict[str, Spool]:
        """Fill in the windows, and return the residuals of the filters that did not fail."""
        if not self.filters:
            return {}
        seconds = {name: expected_seconds(one, self.estimate, self.samples) for name, one in self.filters.items()}
        residuals = {name: Spool(dtype=np.float32) for name in self.filters}
        for name in seconds:
            if seconds[name] > _WORTH_ANNOUNCING:
                runner.watcher.note(f"{name} will take roughly {duration(seconds[name])} at {self.lags.taps:,} taps.")
        slowest = max(seconds.values()) / self.samples
        size = int(np.clip(_BLOCK_SECONDS / slowest, 16, _LONGEST_BLOCK))
        for start, x, d, has_input in self._blocks(size):
            runner.watcher.progress("Samples", start, self.samples)
            traces = self._advance(runner, start, x, d) if has_input else {}
            with np.errstate(all="ignore"):  # a filter may have diverged
                for name, adaptive in self.filters.items():
                    error = traces[name].error if traces else d
                    zeros = traces[name].zeros if traces else np.full(len(d), np.sum(adaptive.weights == 0))
                    windows.add((name, "residual"), start, error**2)
                    windows.add((name, "zeros"), start, zeros)
                    residuals[name].append(error)
        runner.watcher.progress("Samples", self.samples, self.samples)
        return {name: residuals[name] for name in self.filters}

    def _advance(self, runner: Runner, start: int, x: np.ndarray, d: np.ndarray) -> dict[str, Trace]:
        place = f"samples {start + 1:,} to {start + len(d):,}"
        tasks = [(name, place, adaptive, x, d) for name, adaptive in self.filters.items()]
        traces = {}
        for name, outcome in zip(list(self.filters), runner.quiet().map("Block", _adapt, tasks), strict=True):
            if isinstance(outcome, Failure):
                self.failures.append(outcome)
                del self.filters[name]
            else:
                self.filters[name], traces[name] = outcome
        return traces

    def _blocks(self, size: int) -> Iterator[tuple[int, np.ndarray, np.ndarray, bool]]:
        """Each block's start, input and output. If the output leads, its last samples have no input to adapt to."""
        pair, model = self.estimate.pair, self.estimate.fit.model.on(self.lags)
        end, taps = max(0, min(self.samples, len(pair.x) + model.first)), self.lags.taps
        # A filter's delay line starts empty. The response to earlier input would be an error that RLS never forgets.
        unseen = np.convolve(pair.x.read(-model.first - taps, -model.first), model.weights)[taps:]
        for first, last, has_input in (0, end, True), (end, self.samples, False):
            for start, stop in stretches(first, last, size):
                d = pair.d.read(start, stop) - self.estimate.fit.noise.offset
                early = unseen[start:stop]
                d[: len(early)] -= early
                yield start, pair.x.read(start - model.first, stop - model.first), d, has_input


def _adapt(task: tuple[str, str, Filter, np.ndarray, np.ndarray]) -> tuple[Filter, Trace] | Failure:
    name, place, adaptive, x, d = task
    trace = attempt(name, place, adaptive.run, x, d)
    return trace if isinstance(trace, Failure) else (adaptive, trace)
