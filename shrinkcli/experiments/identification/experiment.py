"""`kind: identification`: the impulse response between two recordings."""

from functools import cached_property, partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from shrinkcli.claims.evidence import Evidence, Measure, Scope, decibels
from shrinkcli.common.errors import InputError, SettingError
from shrinkcli.common.text import file_stem
from shrinkcli.common.wording import listed
from shrinkcli.config.inputs import InputData
from shrinkcli.config.settings import Name
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.filter_methods import (
    DIVERGED_POWER_RATIO,
    FilterMethods,
    check_filters,
    state_bytes,
)
from shrinkcli.experiments.identification.adapting import (
    MOST_DEFAULT_SECONDS,
    Adaptation,
    duration,
    expected_seconds,
)
from shrinkcli.experiments.identification.findings import (
    follow_response,
    response_summary,
    response_tables,
)
from shrinkcli.experiments.identification.signals import ChosenSignals, choose_signals
from shrinkcli.experiments.identification.windows import Windows
from shrinkcli.experiments.identification.writing import suits_audio, write_signal
from shrinkcli.experiments.monte_carlo import long_table
from shrinkcli.response.estimate import STEPS, Estimate, estimate_response
from shrinkcli.response.pair import MAX_TAPS
from shrinkcli.response.verdict import Verdict
from shrinkcli.runner.runner import Runner

DEFAULT_METHODS: dict[str, dict[str, Any]] = {name: {"type": name} for name in ("rls", "lasso", "nlms")}

Channel = Annotated[
    Annotated[int, Field(ge=1)] | Name,
    BeforeValidator(lambda given: int(given) if isinstance(given, str) and given.isdecimal() else given),
]


class Identification(Experiment):
    """The impulse response between two recordings."""

    kind: Literal["identification"]
    input: InputData
    """What went into the system: WAV, FLAC or CSV."""
    output: InputData | None = None
    """What came out. Leave it out if the input's file holds both signals."""
    taps: int | None = Field(None, ge=1, le=MAX_TAPS)
    """The length of the response. By default it is chosen from the recording."""
    open_loop: bool = False
    """Whether the input is known not to answer to the output. The data cannot always show that."""
    channel: Channel | None = None
    """The input's channel or column: its number, from 1, or its name. In a second file it is the output's too."""
    output_channel: Channel | None = None
    """The output's channel or column, if it is another."""
    rate: float | None = Field(None, gt=0)
    """The sample rate of text, in Hz. By default it comes from a time column."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of text, where the file leaves it open."""
    encoding: str | None = None
    """The encoding of text, such as `cp1251`."""
    methods: FilterMethods = Field(DEFAULT_METHODS, validate_default=True)
    """Adaptive filters by name. They see both signals aligned and at power 1. Defaults to `rls`, `lasso` and `nlms`."""
    skip_if_slow: list[Name] | None = None
    """The methods to leave out if they would take over about a minute. By default all, unless `methods` was changed."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), ["erle_db", "zeros"])

    def check(self) -> None:
        super().check()
        if "tap" in self.methods:
            raise SettingError("methods.tap", "this name is the first column of weights.csv; choose another")
        for name, method in self.methods.items():
            if method.build().needs_plant:
                raise SettingError(f"methods.{name}", "needs the true plant, which only a simulation knows")
        if self.taps:
            check_filters(self._required_methods(), self.taps, None)
        _ = self._chosen_signals  # reads the files' heads, and refuses bad ones

    def question(self) -> dict[str, str]:
        return {key: str(getattr(self, key) or "") for key in ("channel", "output_channel")}

    def bytes_needed(self, workers: int) -> float:
        return state_bytes(self._required_methods(), self.taps or 1)

    def run(self, runner: Runner) -> Outcome:
        progress = partial(runner.watcher.progress, "Fitting")
        progress(0, STEPS)
        signals = self._chosen_signals.read()
        if self.taps and (shortest := min(len(signals.x), len(signals.d))) < self.taps:
            raise InputError(f"the recording's {shortest:,} samples cannot determine {self.taps:,} taps")
        context = signals.others, signals.one_file, self.open_loop
        estimate = estimate_response(signals.x, signals.d, self.taps, progress, *context)
        progress(STEPS, STEPS)
        verdict, adaptation = Verdict(estimate, signals.rate), Adaptation(estimate)
        samples, windows = adaptation.samples, Windows(adaptation.samples)
        residuals = {"residual": follow_response(estimate, samples, windows)}
        left_out = self._left_out(estimate, samples)
        summary: dict[str, Any] = {
            "samples": samples,
            "rate": int(signals.rate or 0) if suits_audio(signals.rate) else signals.rate,
            "notes": [*signals.notes, *verdict.notes(), *_notes(adaptation.lags.taps, left_out)],
            "response": response_summary(estimate, verdict),
            "left_out": list(left_out),
            "methods": {},
        }
        names = [name for name in self.methods if name not in left_out]
        for name in names:
            adaptation.add(name, self.methods[name], self.seed)
        residuals |= {f"residual_{file_stem(name)}": one for name, one in adaptation.run(runner, windows).items()}
        evidence, weights = self._evidence(adaptation, windows)
        summary["methods"] = {name: evidence.summary_of(name) for name in names}
        tables = response_tables(estimate, signals.rate, windows)
        tables["weights"] = pd.DataFrame({"tap": range(*adaptation.lags)} | {name: weights[name] for name in names})
        tables["curves"] = _curves(adaptation, names, windows)
        suffix = "wav" if suits_audio(signals.rate) and not signals.is_text else "csv"
        write = partial(write_signal, rate=signals.rate, scale=estimate.pair.d.level)
        files = {f"{stem}.{suffix}": partial(write, residual) for stem, residual in residuals.items()}
        return Outcome(summary, tables, evidence, {**files} if runner.details else {})

    @cached_property
    def _chosen_signals(self) -> ChosenSignals:
        channels = self.channel, self.output_channel
        return choose_signals((self.input, self.output), channels, self.rate, self.decimal, self.encoding)

    def _required_methods(self) -> FilterMethods:
        unchanged = {name: {"type": one.name} | one.arguments for name, one in self.methods.items()} == DEFAULT_METHODS
        optional = self.methods if self.skip_if_slow is None and unchanged else self.skip_if_slow or []
        return {name: method for name, method in self.methods.items() if name not in optional}

    def _left_out(self, estimate: Estimate, samples: int) -> dict[str, float]:
        """The seconds that each would have taken, or infinity if it cannot have so many taps."""
        optional = {name: one.build() for name, one in self.methods.items() if name not in self._required_methods()}
        seconds = {
            name: expected_seconds(one, estimate, samples) if estimate.filter_lags.taps <= one.max_taps else np.inf
            for name, one in optional.items()
        }
        return {name: cost for name, cost in seconds.items() if cost > MOST_DEFAULT_SECONDS}

    def _evidence(self, adaptation: Adaptation, windows: Windows) -> tuple[Evidence, dict[str, np.ndarray]]:
        """A filter that failed, diverged or was left out has NaN for its metrics and its weights."""
        evidence, weights = Evidence(failures=adaptation.failures), {}
        for name in self.methods:
            erle, zeros, weights[name] = np.nan, np.nan, np.full(adaptation.lags.taps, np.nan)
            evidence.diverged[name] = 0
            if adaptive := adaptation.filters.get(name):
                with np.errstate(all="ignore"):
                    output, error = windows.final_mean("output"), windows.final_mean((name, "residual"))
                # The output as a whole has power 1, so one that ends in silence does not make a filter diverge.
                if error < DIVERGED_POWER_RATIO * max(output, 1.0):
                    erle, zeros = float(decibels(output) - decibels(error)), float(np.sum(adaptive.weights == 0))
                    weights[name] = adaptive.weights * adaptation.estimate.fit.unit
                else:
                    evidence.diverged[name] = 1
            evidence.measures[name, "all"] = {"erle_db": Measure(erle), "zeros": Measure(zeros)}
        return evidence, weights


def _curves(adaptation: Adaptation, names: list[str], windows: Windows) -> pd.DataFrame:
    erle, zeros = np.full((2, len(names), len(windows.ends)), np.nan)
    for row, name in enumerate(names):
        if name in adaptation.filters:
            with np.errstate(all="ignore"):
                erle[row], zeros[row] = windows.erle((name, "residual")), windows.means((name, "zeros"))
    return long_table(
        names, "window", {"sample": np.tile(windows.ends, (len(names), 1)), "erle_db": erle, "zeros": zeros}
    )


def _notes(taps: int, left_out: dict[str, float]) -> list[str]:
    notes = []
    if slow := [name for name in left_out if left_out[name] < np.inf]:
        costs = listed([f"{name} would take about {duration(left_out[name])}" for name in slow])
        notes.append(f"Left out: at {taps:,} taps, {costs}. Name a filter with --methods to run it all the same.")
    if too_long := [name for name in left_out if name not in slow]:
        notes.append(f"Left out: {listed(too_long)} cannot have {taps:,} taps.")
    return notes
