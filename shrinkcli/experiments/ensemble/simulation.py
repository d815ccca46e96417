"""One run of an ensemble: every filter on one draw of the scenario."""

import dataclasses
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shrinkcli.common.failures import Failure, attempt
from shrinkcli.common.seeds import stream
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.ensemble.measuring import QUANTITIES, Measurement
from shrinkcli.experiments.ensemble.signals import Signals, blocks_of
from shrinkcli.experiments.ensemble.subsets import SubsetOfRLS, leaders_of
from shrinkcli.experiments.filter_methods import DIVERGED_POWER_RATIO, build_filter, state_bytes
from shrinkcli.experiments.monte_carlo import tally_runs
from shrinkcli.filters import RLS, Filter
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner
from shrinkcli.sources.scenarios import Scenario

Methods = dict[str, Choice[Filter]]
Adapted = tuple[np.ndarray, np.ndarray]  # the a priori errors, and the weights after each sample

_CHUNK_WORK = 3e9
MOST_GROUPS = 16
_ORACLE_SAMPLES = 16  # how often an oracle is told a plant that moves
_MSE, _SIGNAL_POWER = map(list(QUANTITIES).index, ["mse", "signal_power"])


class Totals(NamedTuple):
    """What the runs of a simulation add up to. A run in which a filter diverged or failed is left out of its sums."""

    means: np.ndarray
    """Runs × methods × windows × quantities; NaN for a run that is left out."""
    sums: dict[str, np.ndarray]
    failures: list[Failure]

    @property
    def finished(self) -> np.ndarray:
        """Runs × methods."""
        return np.asarray(np.isfinite(self.means[:, :, 0, 0]))


@dataclasses.dataclass
class Simulation:
    scenario: Scenario
    samples: int
    plant: np.ndarray
    """Any one, for its length and type of number."""
    seed: int
    runs: range
    methods: Methods
    measurement: Measurement
    """Its first window is the last fifth of the samples."""
    grouped: list[str] = dataclasses.field(default_factory=list)
    """Curves that are also summed over each group of runs."""

    def totals(self, runner: Runner, stage: str) -> Totals:
        work = state_bytes(self.methods, len(self.plant))  # a sample's time is about in proportion to that
        total = tally_runs(runner, stage, self.run, self.runs, min(32, int(_CHUNK_WORK / self.samples / work)))
        return Totals(total.joined_rows(), total.sums, total.failures)

    @cached_property
    def groups(self) -> int:
        """A power of two."""
        return min(MOST_GROUPS, 1 << (len(self.runs).bit_length() - 1))

    def group_of(self, position: int) -> int:
        return position * self.groups // len(self.runs)

    def run(self, number: int) -> Tally:
        measurement, position = self.measurement, number - self.runs.start
        curves = np.zeros((len(self.methods), len(measurement.curves), self.samples))
        means = np.zeros((len(self.methods), len(measurement.windows), len(QUANTITIES)))
        weights = np.zeros((len(self.methods), len(self.plant)), self.plant.dtype)
        filters = _Filters(self, number, f"run {position + 1}")
        running, failures = dict(self._order), []
        for block in blocks_of(self.scenario, np.random.default_rng(stream(self.seed, number)), self.samples):
            zeros: dict[str, np.ndarray] = {}
            for name, index in list(running.items()):
                adapted = filters.adapt(name, block, zeros)
                if isinstance(adapted, Failure):
                    failures.append(adapted)
                elif (counts := measurement.add(block, *adapted, means[index], curves[index])) is not None:
                    zeros[name], weights[index] = counts, adapted[1][-1]
                    del adapted  # so that the next filter's weights reuse its memory, which is in the cache
                    continue
                del running[name]
        for name, index in self._order.items():
            mse, power = means[index, 0, _MSE], means[index, 0, _SIGNAL_POWER]
            if name not in running or mse > DIVERGED_POWER_RATIO * power > 0:
                curves[index], weights[index], means[index] = 0, np.nan, np.nan
        totals = {"curves": curves, "zeroed": (np.abs(weights) <= measurement.zero_threshold).astype(float)}
        if self.grouped:
            totals[f"group {self.group_of(position)}"] = curves[:, [*map(measurement.curves.index, self.grouped)]]
        if position == 0:
            totals |= {"first_weights": weights, "first_plant": block.plants[-1].copy()}
        return Tally(totals, [means[np.newaxis]], failures)

    @cached_property
    def leaders(self) -> dict[str, str]:
        return leaders_of(self.methods)

    @cached_property
    def rls_hosts(self) -> dict[str, str]:
        """For each `rls` and `subset` method, the first method whose RLS has the same settings."""
        hosts, first_with = {}, dict[str, str]()
        for name, method in self.methods.items():
            if method.name in ("rls", "subset"):
                hosts[name] = first_with.setdefault(repr(_rls_of(method).build()), name)
        return hosts

    @cached_property
    def _order(self) -> dict[str, int]:
        """Each method's index, with those last that need another's zeros."""
        indices = {name: index for index, name in enumerate(self.methods)}
        return {name: indices[name] for name in sorted(indices, key=self.leaders.__contains__)}


def _rls_of(method: Choice[Filter]) -> Choice[Filter]:
    return Choice("rls", RLS, {key: value for key, value in method.arguments.items() if key != "zeros"})


class _Filters:
    """The filters of one run."""

    def __init__(self, simulation: Simulation, number: int, place: str) -> None:
        self._simulation, self._place, taps = simulation, place, len(simulation.plant)
        self._adapters: dict[str, _Adapter] = {}
        self._subsets: dict[str, SubsetOfRLS] = {}
        self._shared: dict[str, tuple[Signals, Adapted | Failure]] = {}
        for name, method in simulation.methods.items():
            if simulation.rls_hosts.get(name, name) == name:
                own = _rls_of(method) if name in simulation.rls_hosts else method
                self._adapters[name] = _Adapter(build_filter(own, taps, stream(simulation.seed, number, name)))
            if method.name == "subset":
                self._subsets[name] = SubsetOfRLS(taps)

    def adapt(self, name: str, block: Signals, zeros: dict[str, np.ndarray]) -> Adapted | Failure:
        """`zeros` has the counts of the methods that have been through this block."""
        host = self._simulation.rls_hosts.get(name)
        if host is None:
            return attempt(name, self._place, self._adapters[name], block)
        if host not in self._shared or self._shared[host][0] is not block:
            self._shared[host] = block, attempt(name, self._place, self._adapters[host], block)
        adapted = self._shared[host][1]
        if isinstance(adapted, Failure):
            return adapted._replace(method=name)
        if name not in self._subsets:
            return adapted
        if (leader := self._simulation.leaders.get(name)) is None:
            counts = np.full(len(block.d), self._simulation.methods[name].arguments["zeros"], np.int64)
        elif leader in zeros:
            counts = zeros[leader]
        else:
            return Failure(name, self._place, f"{leader}, whose zeros it matches, diverged or failed")
        return self._subsets[name].adapt(block, adapted[1], counts)


class _Adapter:
    """Feeds one filter, and tells an oracle each new plant."""

    def __init__(self, adaptive: Filter) -> None:
        self._filter, self._plant = adaptive, b""

    def __call__(self, block: Signals) -> Adapted:
        if len(block.plants) == 1 or not self._filter.needs_plant:
            return self._feed(block.x, block.d, block.plants[0])
        cuts = [slice(start, start + _ORACLE_SAMPLES) for start in range(0, len(block.d), _ORACLE_SAMPLES)]
        errors, weights = zip(*(self._feed(block.x[c], block.d[c], block.plants[c][0]) for c in cuts), strict=True)
        return np.concatenate(errors), np.concatenate(weights)

    def _feed(self, x: np.ndarray, d: np.ndarray, plant: np.ndarray) -> Adapted:
        if self._filter.needs_plant and plant.tobytes() != self._plant:
            self._plant = plant.tobytes()
            self._filter.reveal(plant.copy())
        trace = self._filter.run(x, d, keep_weights=True)
        return trace.error, np.ascontiguousarray(trace.weights)
