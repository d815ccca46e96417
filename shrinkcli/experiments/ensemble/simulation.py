"""The runs of an ensemble: in each, every filter adapts to one draw of the scenario."""

import dataclasses
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shrinkcli.common.failures import Failure, attempt
from shrinkcli.common.seeds import run_generator, stream
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.ensemble.measuring import QUANTITIES, Measurement, Samples
from shrinkcli.experiments.ensemble.signals import Signals, blocks_of
from shrinkcli.experiments.ensemble.subsets import SubsetOfRLS, leaders_of
from shrinkcli.experiments.filter_methods import DIVERGED_POWER_RATIO, build_filter, state_bytes
from shrinkcli.experiments.monte_carlo import tally_runs
from shrinkcli.filters import RLS, Filter
from shrinkcli.filters.gauge import Gauge, read_kept
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner
from shrinkcli.sources.scenarios import Scenario

Methods = dict[str, Choice[Filter]]
Adapted = tuple[np.ndarray, np.ndarray]  # the a priori errors, and the weights after each sample or only the last

_CHUNK_WORK = 3e9
_SAMPLES_AT_ONCE = 2**16  # of all filters together
MOST_GROUPS = 16
_ORACLE_SAMPLES = 16  # how often an oracle is told a plant that moves
_OVERFLOW = 1e200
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
        most, at_once = int(_CHUNK_WORK / self.samples / work), _SAMPLES_AT_ONCE // (self.samples * len(self.methods))
        total = tally_runs(runner, stage, self.run, self.runs, min(32, most), at_once)
        return Totals(total.joined_rows(), total.sums, total.failures)

    @cached_property
    def groups(self) -> int:
        """A power of two."""
        return min(MOST_GROUPS, 1 << (len(self.runs).bit_length() - 1))

    def group_of(self, position: int) -> int:
        return position * self.groups // len(self.runs)

    def run(self, numbers: range) -> Tally:
        """Short runs are measured together, as NumPy's calls would otherwise take longer than the filters."""
        measurement, failures = self.measurement, list[Failure]()
        seen = Samples.empty(len(numbers), len(self.methods), self.samples, self.plant)
        weights = np.full((len(numbers), len(self.methods), len(self.plant)), np.nan, self.plant.dtype)
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):  # a filter may diverge
            plants = [self._record(number, row, seen, weights[row], failures) for row, number in enumerate(numbers)]
            means = measurement.means(seen)
            mse, power = means[..., 0, _MSE], means[..., 0, _SIGNAL_POWER]
            lost = np.isnan(weights[..., 0]) | (mse > DIVERGED_POWER_RATIO * power) & (power > 0)
            weights[lost], means[lost] = np.nan, np.nan
            totals = {"curves": measurement.sums(seen, measurement.curves, ~lost)}
            groups = np.array([[self.group_of(number - self.runs.start)] for number in numbers])
            for group in np.unique(groups) if self.grouped else []:
                totals[f"group {group}"] = measurement.sums(seen, self.grouped, ~lost & (groups == group))
        totals["zeroed"] = np.sum(np.abs(weights) <= measurement.zero_threshold, axis=0, dtype=float)
        if numbers.start == self.runs.start:
            totals |= {"first_weights": weights[0], "first_plant": plants[0]}
        return Tally(totals, [means], failures)

    def _record(self, number: int, row: int, seen: Samples, weights: np.ndarray, failures: list[Failure]) -> np.ndarray:
        """Fill in one run's row, and its last weights or NaN for a filter that gave out. Return the last plant."""
        filters, running = _Filters(self, number, f"run {number - self.runs.start + 1}"), dict(self._order)
        for block in blocks_of(self.scenario, run_generator(self.seed, number), self.samples):
            cut, zeros = slice(block.start, block.start + len(block.d)), dict[str, np.ndarray]()
            seen.desired[row, 0, cut], seen.noise[row, 0, cut] = block.d, block.noise
            seen.plant_energy[row, 0, cut] = block.plant_energy
            for name, index in list(running.items()):
                readings = seen.gauged[row, index]
                adapted = filters.adapt(name, block, self.measurement.gauge(block, readings), zeros)
                deviation, counts = readings[:2, cut]
                if isinstance(adapted, Failure):
                    failures.append(adapted)
                elif deviation[-1] + np.vdot(adapted[0], adapted[0]).real < _OVERFLOW:
                    seen.error[row, index, cut], weights[index], zeros[name] = adapted[0], adapted[1][-1], counts
                    continue
                weights[running.pop(name)] = np.nan
        return np.array(block.plants[-1])

    @cached_property
    def leaders(self) -> dict[str, str]:
        return leaders_of(self.methods)

    @cached_property
    def rls_hosts(self) -> dict[str, str]:
        """For each `rls` and `subset` method, the first one whose RLS has the same settings, if any is a subset."""
        hosts, first_with = {}, dict[str, str]()
        for name, method in self.methods.items():
            if method.name in ("rls", "subset"):
                hosts[name] = first_with.setdefault(repr(_rls_of(method).build()), name)
        return hosts if any(method.name == "subset" for method in self.methods.values()) else {}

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

    def adapt(self, name: str, block: Signals, gauge: Gauge, zeros: dict[str, np.ndarray]) -> Adapted | Failure:
        """Fill in the gauge. `zeros` has the counts of the methods that have been through this block."""
        if name not in self._simulation.rls_hosts and self._adapters[name].reads_gauge:
            return attempt(name, self._place, self._adapters[name].gauged, block, gauge)
        adapted = self._with_kept_weights(name, block, zeros)
        if not isinstance(adapted, Failure):
            read_kept(gauge, adapted[1])
        return adapted

    def _with_kept_weights(self, name: str, block: Signals, zeros: dict[str, np.ndarray]) -> Adapted | Failure:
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
            counts = zeros[leader].astype(np.int64)
        else:
            return Failure(name, self._place, f"{leader}, whose zeros it matches, diverged or failed")
        return self._subsets[name].adapt(block, adapted[1], counts)


class _Adapter:
    """Feeds one filter, and tells an oracle each new plant."""

    def __init__(self, adaptive: Filter) -> None:
        self._filter, self._plant = adaptive, b""
        self.reads_gauge = adaptive.reads_gauge and not adaptive.needs_plant

    def gauged(self, block: Signals, gauge: Gauge) -> Adapted:
        return block.d - self._filter.run_gauged(block.x, block.d, gauge), self._filter.weights[np.newaxis]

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
