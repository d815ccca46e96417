"""`kind: ensemble`: adaptive filters on many draws of a scenario."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from shrinkcli.errors import SettingError, blaming, suggest
from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.evidence import Evidence, Measure, Scope, decibels
from shrinkcli.experiments.execution.checkpoints import Tally
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.experiments.kinds.ensemble.filter_run import FIGURES, FilterRun, Gauge, blocks_of
from shrinkcli.experiments.kinds.filter_methods import FilterMethods, build_filter, check_filters, state_bytes
from shrinkcli.experiments.monte_carlo import MonteCarlo, long_table, stream
from shrinkcli.limits import MAX_SAMPLES, require_at_most
from shrinkcli.settings import Choice, ChosenFrom
from shrinkcli.sources.scenarios import SCENARIOS, Block, Scenario

_METRICS = ["mse_db", "zeros", "misalignment_db", "erle_db", "support_recovery", "near_zeros", "zeroed_energy"]
_CHUNK_WORK = 4e7


class Ensemble(MonteCarlo):
    """Adaptive filters on many draws of a scenario."""

    kind: Literal["ensemble"]
    samples: int = Field(1000, ge=1)
    """The length of a run. Its last fifth is the steady state."""
    scenario: Annotated[Choice[Scenario], ChosenFrom(SCENARIOS)]
    """Where the signals come from."""
    methods: FilterMethods
    """Filters by name. All see the same draws."""
    extra_curves: list[Literal["erle_db", "support_recovery"]] = Field(default_factory=list)
    """Curves to store and draw besides MSE, zeros and misalignment."""
    near_zero: float = Field(0.01, gt=0)
    """The metric `near_zeros` counts weights smaller than this. `zeros` counts exact zeros."""
    theory: str | None = None
    """The name of an `rls` method whose theoretical MSE is drawn over the measured one."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), _METRICS + (["faulty_zeroed"] if len(self._gauge.faulty) else []))

    def check(self) -> None:
        require_at_most("samples", self.samples, MAX_SAMPLES, self._bytes_for_curves(1))
        super().check()
        with blaming("scenario"):
            self._source.check(self.samples)
        check_filters(self.methods, self._taps, self._first_block.plant)
        plain = [name for name, method in self.methods.items() if method.name == "rls"]
        if self.theory is not None and self.theory not in plain:
            raise SettingError("theory", f"should name a method of type rls; {suggest(self.theory, plain)}")
        if self.theory is not None and self._source.noise_power() is None:
            raise SettingError("theory", "needs a scenario with a noise_power method")

    def bytes_needed(self, workers: int) -> float:
        busy = min(workers, self.runs)
        return self._bytes_for_curves(busy) + self.bytes_for_runs() + busy * state_bytes(self.methods, self._taps)

    def simulate(self, run: int) -> Tally:
        curves = np.zeros((len(self._curves), len(self.methods), self.samples))
        runs = {
            name: FilterRun(
                build_filter(method, self._taps, stream(self.seed, run, name)),
                {FIGURES.index(figure): curve for figure, curve in zip(self._curves, curves[:, index], strict=True)},
                self._gauge,
            )
            for index, (name, method) in enumerate(self.methods.items())
        }
        for block in blocks_of(self._source, np.random.default_rng(stream(self.seed, run)), self.samples):
            for name, filter_run in runs.items():
                with blaming(f"methods.{name}"):
                    filter_run.feed(block)
        means = np.array([filter_run.means() for filter_run in runs.values()])
        weights = np.array([filter_run.filter.weights for filter_run in runs.values()])
        diverged = np.isnan(means[:, 0])
        curves[:, diverged], weights[diverged] = 0, np.nan
        sums = {"curves": curves, "zeroed": (weights == 0).astype(float)}
        if run == 0:
            sums |= {"first_weights": weights, "first_plant": block.plant.copy()}
        return Tally(sums, [means[np.newaxis]])

    def run(self, runner: Runner) -> Outcome:
        total = self.tally_runs(runner, min(16, int(_CHUNK_WORK / (self.samples * self._taps**2))))
        methods, figures = list(self.methods), total.joined_rows()
        evidence = _evidence(self.scope(), figures)
        survivors = np.isfinite(figures[:, :, 0]).sum(axis=0).astype(float)[:, np.newaxis]
        survivors[survivors == 0] = np.nan
        total.sums["curves"] /= survivors
        # Sensors count from 1, as in the paper, and the taps of a delay line from 0.
        first_tap = self._first_block.x.ndim - 1
        taps = {"first_run_weight": total.sums["first_weights"], "zeroed_share": total.sums["zeroed"] / survivors}
        tables = {
            "curves": long_table(methods, "sample", self._mean_curves(total.sums.pop("curves"))),
            "runs": self.runs_table(figures, FIGURES).drop(columns=[] if len(self._gauge.faulty) else "faulty_zeroed"),
            "taps": long_table(methods, "tap", taps, first_tap),
            "plant": pd.DataFrame({"tap": np.arange(self._taps) + first_tap, "weight": total.sums["first_plant"]}),
        }
        if self.theory is not None:
            tables["theory"] = self._theory(self.theory)
        summary = {
            "methods": {name: evidence.summary_of(name) for name in methods},
            "delay_line": first_tap == 0,
            "faulty": self._source.marked_taps(),
        }
        return Outcome(summary, tables, evidence)

    @cached_property
    def _source(self) -> Scenario:
        return self.scenario.build()

    @cached_property
    def _first_block(self) -> Block:
        x, d, plant = next(blocks_of(self._source, np.random.default_rng(stream(self.seed, 0)), self.samples))
        return Block(x[:1].copy(), d[:1].copy(), plant)

    @cached_property
    def _gauge(self) -> Gauge:
        faulty = np.array(self._source.marked_taps(), dtype=np.int64) - 1
        if np.any((faulty < 0) | (faulty >= self._taps)):
            raise SettingError("scenario", f"marked_taps should be from 1 to {self._taps}")
        return Gauge(range(self.samples * 4 // 5, self.samples), self.near_zero, faulty)

    @property
    def _taps(self) -> int:
        return len(self._first_block.plant)

    @property
    def _curves(self) -> list[str]:
        extra = ["signal_power" if name == "erle_db" else name for name in dict.fromkeys(self.extra_curves)]
        return ["mse", "zeros", "misalignment", *extra]

    def _bytes_for_curves(self, workers: int) -> float:
        return 8.0 * self.samples * len(self.methods) * len(self._curves) * (3 + 3 * workers)

    def _mean_curves(self, means: np.ndarray) -> dict[str, np.ndarray]:
        mse, zeros, misalignment, *others = means
        curves = {"mse_db": decibels(mse), "zeros": zeros, "misalignment_db": decibels(misalignment)}
        for name, curve in zip(dict.fromkeys(self.extra_curves), others, strict=True):
            curves[name] = decibels(curve) - curves["mse_db"] if name == "erle_db" else curve
        return curves

    def _theory(self, method: str) -> pd.DataFrame:
        """σ²(1 + M/(k − M − 2)) for M taps: exact for independent Gaussian regressors and no forgetting.

        Forgetting scales the excess by the true over the effective number of samples, which leads to the
        usual steady state σ²(1 + M(1 − λ)/(1 + λ)).
        """
        sample = np.arange(1, self.samples + 1)
        memory = self.methods[method].arguments.get("forgetting", 1.0) ** (sample - 1.0)
        effective = np.cumsum(memory) ** 2 / np.cumsum(memory**2)
        late = sample > self._taps + 2
        excess = self._taps / (sample[late] - self._taps - 2) * sample[late] / effective[late]
        return pd.DataFrame(
            {"sample": sample[late], "mse_db": decibels((self._source.noise_power() or 0) * (1 + excess))}
        )


def _evidence(scope: Scope, figures: np.ndarray) -> Evidence:
    evidence = Evidence()
    for index, name in enumerate(scope.methods):
        finished = np.isfinite(figures[:, index, 0])
        runs = dict(zip(FIGURES, np.ascontiguousarray(figures[finished, index].T), strict=True))
        mse = Measure.decibels_of(runs["mse"])
        evidence.diverged[name] = int((~finished).sum())
        in_decibels = {
            "mse_db": mse,
            "misalignment_db": Measure.decibels_of(runs["misalignment"]),
            "erle_db": Measure.decibels_of(runs["signal_power"]) - mse,
        }
        evidence.measures[name, "all"] = {
            metric: in_decibels.get(metric) or Measure.mean_of(runs[metric]) for metric in scope.metrics
        }
    return evidence
