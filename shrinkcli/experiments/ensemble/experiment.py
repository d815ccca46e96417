"""`kind: ensemble`: adaptive filters on many draws of a scenario."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from annotated_types import Len
from pydantic import Field

from shrinkcli.claims.evidence import Evidence, Measure, Scope
from shrinkcli.common.errors import SettingError, blaming, require_known, suggest
from shrinkcli.common.limits import MAX_RUNS, MAX_SAMPLES, require_at_most
from shrinkcli.common.metrics import CURVE_FIGURES, FILTER_METRICS, column_of, metric_of
from shrinkcli.common.seeds import run_generator
from shrinkcli.config.settings import Choice, ChosenFrom, Name
from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.ensemble.averaging import by_quantity, curve_of, measures_of
from shrinkcli.experiments.ensemble.figure_settings import FigureSettings, check_figures
from shrinkcli.experiments.ensemble.levels import Level, samples_to_reach
from shrinkcli.experiments.ensemble.measuring import QUANTITIES, Measurement
from shrinkcli.experiments.ensemble.paper_tables import paper_tables
from shrinkcli.experiments.ensemble.signals import blocks_of
from shrinkcli.experiments.ensemble.simulation import MOST_GROUPS, Methods, Simulation, Totals
from shrinkcli.experiments.ensemble.steady_state import halves_of, room_to_move, trend
from shrinkcli.experiments.ensemble.subsets import Match, leaders_of
from shrinkcli.experiments.ensemble.theory import rls_theory
from shrinkcli.experiments.ensemble.tuning import Search, Tune, Tuning, batches_of, grid_of
from shrinkcli.experiments.filter_methods import check_filters, state_bytes
from shrinkcli.experiments.monte_carlo import MonteCarlo, long_table
from shrinkcli.filters import FILTERS, Filter
from shrinkcli.results.digits import rounded_data
from shrinkcli.runner.runner import Runner
from shrinkcli.sources.scenarios import SCENARIOS, Scenario

_CURVES = [name for name, metric in FILTER_METRICS.items() if metric.always_drawn]
_EXTRA_CURVES = tuple(name for name in CURVE_FIGURES.values() if name not in _CURVES)
_TUNING_METRICS = [name for name, metric in FILTER_METRICS.items() if metric.better]
_TUNING_RUNS = 50
# Between these sizes, the Python around each filter's kernel takes enough of the time for processes to beat threads.
_FEWEST_FILTER_RUNS, _MOST_SAMPLES_TO_FORK = 200, 20_000


class Ensemble(MonteCarlo):
    """Adaptive filters on many draws of a scenario."""

    kind: Literal["ensemble"]
    samples: int = Field(1000, ge=1)
    """The length of a run. The metrics are means over its last fifth."""
    scenario: Annotated[Choice[Scenario], ChosenFrom(SCENARIOS)]
    """Where the signals come from."""
    methods: dict[Name, Annotated[Choice[Filter], ChosenFrom(FILTERS, (Tune, Match))]] = Field(min_length=1)
    """Filters by name. All see the same draws. Any of their settings may be `{tune: [...]}`, a list to try."""
    windows: dict[Name, Annotated[list[Annotated[int, Field(ge=1)]], Len(2, 2)]] = Field({})
    """Stretches of samples by name, each as [first, last], counted from 1. Every metric is also measured over each."""
    levels: dict[Name, Level] = Field({})
    """Levels by name. The samples that each filter needs to reach them are counted."""
    tuning: Tuning = Field(dict[str, Any](), validate_default=True)
    """How the values of `{tune: [...]}` are chosen."""
    extra_curves: list[Literal[_EXTRA_CURVES]] = Field(default_factory=list)  # type: ignore[valid-type]
    """Curves to store and draw besides MSE, zeros and misalignment."""
    figures: dict[str, FigureSettings] = Field({})
    """The curves, limits and smoothing of each figure, by its file's name. Naming an extra curve's figure adds it."""
    zero_threshold: float = Field(0.0, ge=0)
    """A weight counts as a zero if its magnitude is at most this."""
    near_zero: float = Field(0.01, gt=0)
    """The metric `near_zeros` counts the weights that are smaller than this."""
    theory: str | None = None
    """The name of an `rls` method whose theoretical MSE is drawn over the measured one."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), self._metrics + self._level_metrics, windows=list(self.windows))

    def check(self) -> None:
        require_at_most("samples", self.samples, MAX_SAMPLES, self._bytes_for_curves(1))
        with blaming("scenario"):
            self._source.check(self.samples)
        self._check_stretches()
        super().check()
        self._check_methods()
        self._check_tuning()
        check_figures(self.figures, self.methods, self.samples)
        named = [name for name, method in self.methods.items() if method.name == "rls"]
        if self.theory is not None and self.theory not in named:
            raise SettingError("theory", f"should name a method of type rls; {suggest(self.theory, named)}")

    def bytes_needed(self, workers: int) -> float:
        busy = min(workers, self.runs)
        batches = [self.methods, *(batch for _, batch in self._tuning_batches())]
        states = max(state_bytes(batch, self._taps) for batch in batches)
        states *= self._layout[1].itemsize // 8  # twice as much if complex
        return self._bytes_for_curves(busy) + self.bytes_for_runs() + busy * states

    def bytes_for_runs(self) -> float:
        return super().bytes_for_runs() + 16.0 * self.runs * len(self.methods) * len(QUANTITIES) * len(self._windows)

    def holds_the_gil(self) -> bool:
        many = bool(self.sweep) or self.runs * len(self.methods) >= _FEWEST_FILTER_RUNS
        return many and self.samples <= _MOST_SAMPLES_TO_FORK

    def run(self, runner: Runner) -> Outcome:
        searches = self._search(runner)
        tuned = {name: search.winner for name, search in searches.items()}
        methods = {name: method.settled(tuned.get(name, {})) for name, method in self.methods.items()}
        matched = self._steady_state_zeros(methods, runner)
        methods |= {name: methods[name].settled({"zeros": zeros}) for name, zeros in matched.items()}
        simulation = self._simulation(methods, range(self.runs), self._curves, self.levels)
        totals = simulation.totals(runner, "Runs")
        evidence, trends = self._evidence(simulation, totals)
        evidence.tuned = tuned
        summaries = {name: evidence.summary_of(name) for name in methods}
        for name, summary in summaries.items():
            summary |= {"trend": trends[name]} if name in trends else {}
            summary |= searches[name].summary() if name in searches else {}
            summary |= {"matched_zeros": matched[name]} if name in matched else {}
        delay_line, _ = self._layout
        summary = {"methods": summaries, "delay_line": delay_line, "faulty": self._source.marked_taps()}
        summary |= {"changes": changes} if (changes := self._source.changes()) else {}
        summary |= {"tuning_runs": self._tuning_runs} if tuned else {}
        tables = self._tables(simulation, totals, runner.details)
        if searches and runner.details:
            tables["tuning"] = pd.DataFrame([row for name, search in searches.items() for row in search.rows(name)])
        if runner.details:
            printed = paper_tables(self.to_data(), rounded_data(summaries), self._curves)
            tables |= {name: pd.DataFrame(cells.rows, columns=cells.header) for name, cells in printed.items()}
        return Outcome(summary, tables, evidence)

    def _check_stretches(self) -> None:
        for name, (first, last) in self.windows.items():
            if not first <= last <= self.samples:
                raise SettingError(f"windows.{name}", f"should be [first, last] within the {self.samples} samples")
        for name, level in self.levels.items():
            with blaming(f"levels.{name}"):
                level.stretch(self.samples, [])

    def _check_methods(self) -> None:
        _, plant = self._layout
        for name, method in self.methods.items():
            with blaming(f"methods.{name}"):
                points = [method.settled(point) for point in grid_of(method)]
            for candidate in points or [method]:
                check_filters({name: candidate}, self._taps, plant)
        leaders = leaders_of(self.methods)
        for name, leader in leaders.items():
            key = f"methods.{name}.zeros.match"
            require_known(key, [leader], self.methods)
            if leader in leaders:
                raise SettingError(key, f"the zeros of {leader} are matched too; name a method that finds its own")
            if grid_of(self.methods[name]):
                raise SettingError(key, "a filter with matched zeros cannot be tuned; give its other settings values")

    def _check_tuning(self) -> None:
        require_known("tuning.metric", [self.tuning.metric], _TUNING_METRICS + self._level_metrics)
        if self.tuning.window is not None:
            require_known("tuning.window", [self.tuning.window], self.windows)
            if self.tuning.metric in self._level_metrics:
                raise SettingError("tuning.window", "a level has its own stretch of samples; remove this key")
        require_at_most("tuning.runs", self._tuning_runs, MAX_RUNS, 1e4 * self._tuning_runs)

    def _simulation(self, methods: Methods, runs: range, curves: Sequence[str], levels: dict[str, Level]) -> Simulation:
        grouped = list(dict.fromkeys(column_of(level.metric) for level in levels.values()))
        kept = list(dict.fromkeys([*map(column_of, curves), *grouped]))
        measurement = Measurement(self._windows, kept, self.zero_threshold, self.near_zero, self._faulty)
        return Simulation(self._source, self.samples, self._layout[1], self.seed, runs, methods, measurement, grouped)

    def _tuning_batches(self) -> Iterator[tuple[str, Methods]]:
        keeps_curves = self.tuning.metric in self._level_metrics
        return batches_of(self.methods, self._taps, 8 * self.samples * (MOST_GROUPS + 4) * keeps_curves)

    def _search(self, runner: Runner) -> dict[str, Search]:
        """Score every point of each tuned method's grid."""
        metric, window = self.tuning.metric, self.tuning.window
        place = 0 if window is None else self._windows.index(self._named_windows[window])
        levels = {name: level for name, level in self.levels.items() if metric == f"samples_to_{name}"}
        runs = range(MAX_RUNS, MAX_RUNS + self._tuning_runs)  # no run that judges can have these numbers
        batches, searches = list(self._tuning_batches()), dict[str, Search]()
        for number, (name, batch) in enumerate(batches, 1):
            simulation = self._simulation(batch, runs, [], levels)
            totals = simulation.totals(runner, f"Tuning {number} of {len(batches)}")
            search = searches.setdefault(name, Search(self.methods[name], metric_of(metric).better == "higher"))
            for index, finished in enumerate(totals.finished.T):
                means = totals.means[finished, index, place]
                found = self._reached(simulation, totals, index, levels) if levels else measures_of(means, [metric])
                search.scores.append(found[metric].value)
                search.runs_lost.append(int((~finished).sum()))
        return searches

    def _steady_state_zeros(self, methods: Methods, runner: Runner) -> dict[str, int]:
        """The count for each method that is matched in the steady state, from a first pass over the same draws."""
        if not (fixed := leaders_of(methods, "steady_state")):
            return {}
        leaders = {leader: methods[leader] for leader in fixed.values()}
        totals = self._simulation(leaders, range(self.runs), [], {}).totals(runner, "Counting zeros")
        counts = {
            leader: measures_of(totals.means[finished, index, 0], ["zeros"])["zeros"].value
            for index, (leader, finished) in enumerate(zip(leaders, totals.finished.T, strict=True))
        }
        # Without a count it follows at each sample, and so fails where its leader does.
        return {name: round(counts[leader]) for name, leader in fixed.items() if np.isfinite(counts[leader])}

    def _evidence(self, simulation: Simulation, totals: Totals) -> tuple[Evidence, dict[str, str]]:
        """The evidence, and for each method without a steady state whether its error is falling or rising."""
        evidence, trends = Evidence(failures=totals.failures, windows={name: {} for name in self.windows}), {}
        for index, (name, finished) in enumerate(zip(simulation.methods, totals.finished.T, strict=True)):
            last_fifth, early, late, *windows = totals.means[finished, index].swapaxes(0, 1)
            reached = self._reached(simulation, totals, index, self.levels)
            evidence.measures[name, "all"] = measures_of(last_fifth, self._metrics) | reached
            for window, means in zip(self.windows, windows, strict=True):
                evidence.windows[window][name, "all"] = measures_of(means, self._metrics)
            failed = sum(failure.method == name for failure in totals.failures)
            evidence.diverged[name] = int((~finished).sum()) - failed
            if direction := trend(early, late):
                evidence.converging[name] = room_to_move(direction, early, late, self._metrics)
                trends[name] = "falling" if direction < 0 else "rising"
        return evidence, trends

    def _reached(
        self, simulation: Simulation, totals: Totals, index: int, levels: dict[str, Level]
    ) -> dict[str, Measure]:
        reached = {}
        for name, level in levels.items():
            groups = [simulation.group_of(position) for position in range(len(simulation.runs))]
            counts = np.bincount(groups, totals.finished[:, index])
            stretch = level.stretch(self.samples, self._source.changes())
            place = index, simulation.grouped.index(column_of(level.metric)), slice(stretch.start, stretch.stop)
            sums = np.array([totals.sums[f"group {group}"][place] for group in range(simulation.groups)])
            reached[f"samples_to_{name}"] = samples_to_reach(level.below, sums, counts)
        return reached

    def _tables(self, simulation: Simulation, totals: Totals, details: bool) -> dict[str, pd.DataFrame]:
        methods, sums = list(self.methods), totals.sums
        survivors = totals.finished.sum(axis=0).astype(float)[:, np.newaxis]
        survivors[survivors == 0] = np.nan
        sums["curves"] /= survivors[:, np.newaxis]
        means = dict(zip(simulation.measurement.curves, sums.pop("curves").swapaxes(0, 1), strict=True))
        tables = {"curves": long_table(methods, "sample", {name: curve_of(name, means) for name in self._curves})}
        if not details:
            return tables
        unused = ["noise_power", *([] if len(self._faulty) else ["faulty_zeroed"])]
        tables["runs"] = self.runs_table(totals.means[:, :, 0], list(QUANTITIES)).drop(columns=unused)
        # Sensors count from 1, as in the paper, and the taps of a delay line from 0.
        first_tap = 0 if self._layout[0] else 1
        taps = _in_real_columns("first_run_weight", sums["first_weights"])
        taps["zeroed_share"] = sums["zeroed"] / survivors
        tables["taps"] = long_table(methods, "tap", taps, first_tap)
        plant = _in_real_columns("weight", sums["first_plant"])
        tables["plant"] = pd.DataFrame({"tap": np.arange(self._taps) + first_tap} | plant)
        if self.theory is not None:
            index = methods.index(self.theory)
            if (noise := self._source.noise_power()) is None:
                runs = by_quantity(totals.means[totals.finished[:, index], index, 0])
                noise = Measure.mean_of(runs["noise_power"]).value
            forgetting = simulation.methods[self.theory].arguments.get("forgetting", 1.0)
            tables["theory"] = rls_theory(self.samples, simulation.plant, forgetting, noise)
        return tables

    @cached_property
    def _source(self) -> Scenario:
        return self.scenario.build()

    @cached_property
    def _layout(self) -> tuple[bool, np.ndarray]:
        """Whether the input feeds a delay line, and the first run's first plant."""
        block = next(blocks_of(self._source, run_generator(self.seed, 0), self.samples))
        return block.x.ndim == 1, block.plants[0].copy()

    @cached_property
    def _faulty(self) -> np.ndarray:
        faulty = np.array(self._source.marked_taps(), dtype=np.int64) - 1
        if len(faulty) and np.any((faulty < 0) | (faulty >= self._taps)):
            raise SettingError("scenario", f"marked_taps should be from 1 to {self._taps}")
        return faulty

    @property
    def _taps(self) -> int:
        return len(self._layout[1])

    @property
    def _windows(self) -> list[range]:
        """The last fifth, its two halves, and the named windows."""
        last_fifth = range(self.samples * 4 // 5, self.samples)
        return [last_fifth, *halves_of(last_fifth), *self._named_windows.values()]

    @property
    def _named_windows(self) -> dict[str, range]:
        return {name: range(first - 1, last) for name, (first, last) in self.windows.items()}

    @property
    def _metrics(self) -> list[str]:
        return [name for name in FILTER_METRICS if name != "faulty_zeroed" or len(self._faulty)]

    @property
    def _level_metrics(self) -> list[str]:
        return [f"samples_to_{name}" for name in self.levels]

    @property
    def _curves(self) -> list[str]:
        drawn = [metric for name, metric in CURVE_FIGURES.items() if name in self.figures]
        return list(dict.fromkeys([*_CURVES, *self.extra_curves, *drawn]))

    @property
    def _tuning_runs(self) -> int:
        return self.tuning.runs or min(self.runs, _TUNING_RUNS)

    def _bytes_for_curves(self, workers: int) -> float:
        grouped = len({level.metric for level in self.levels.values()})
        copies = (len(self._curves) + grouped) * (3 + 3 * workers) + MOST_GROUPS * grouped
        return 8.0 * self.samples * len(self.methods) * copies


def _in_real_columns(name: str, weights: np.ndarray) -> dict[str, np.ndarray]:
    return {name: np.abs(weights), "phase": np.angle(weights)} if np.iscomplexobj(weights) else {name: weights}
