"""`kind: identification`: the impulse response between two recordings, streamed in blocks."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from shrinkcli.errors import InputError, SettingError, blaming
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.evidence import Evidence, Measure, Scope, decibels
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.experiments.kinds.filter_methods import (
    DIVERGED_POWER_RATIO,
    FilterMethods,
    build_filter,
    check_filters,
    state_bytes,
)
from shrinkcli.experiments.kinds.identification.residuals import signal_writer
from shrinkcli.experiments.kinds.identification.windows import Windows
from shrinkcli.experiments.monte_carlo import stream
from shrinkcli.filters import Filter, Trace
from shrinkcli.inputs import InputFile
from shrinkcli.limits import require_few_taps
from shrinkcli.sources.recording import Recording, open_recording
from shrinkcli.text import file_stem

# In a pause the input's energy nears 0, and without this regularisation the noise would throw the weights.
PRESETS: dict[str, dict[str, Any]] = {name: {"type": name, "delta": 4.0} for name in ("nlms", "ipnlms")}
DEFAULT_METHODS: dict[str, dict[str, Any]] = {
    "rls": {"type": "rls"},
    "lasso": {"type": "lasso"},
    "nlms": PRESETS["nlms"],
}

_BLOCK = 32_768


class _Levels(NamedTuple):
    samples: int
    input: float
    output: float


class Identification(Experiment):
    """The impulse response between two recordings."""

    kind: Literal["identification"]
    input: InputFile
    """What went into the system: WAV, FLAC or one-column CSV."""
    output: InputFile
    """What came out."""
    taps: int = Field(ge=1)
    """The length of the response."""
    channel: int | None = Field(None, ge=1)
    """The channel to use, from 1, of a file that has several."""
    output_channel: int | None = Field(None, ge=1)
    """The output's channel, if it is another."""
    methods: FilterMethods = Field(DEFAULT_METHODS, validate_default=True)
    """Filters by name. They see both signals scaled to power 1. Defaults to `rls`, `lasso` and `nlms`."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), ["erle_db", "zeros"])

    def check(self) -> None:
        super().check()
        require_few_taps("taps", self.taps)
        if "tap" in self.methods:
            raise SettingError("methods.tap", "this name is the first column of weights.csv; choose another")
        check_filters(self.methods, self.taps, None)
        first, second = self._recordings
        if first.rate and second.rate and first.rate != second.rate:
            raise InputError(
                f"{first.path.name} is sampled at {first.rate} Hz and {second.path.name} at {second.rate} Hz; "
                "resample one to the other's rate"
            )

    def question(self) -> dict[str, str]:
        return {key: str(getattr(self, key) or "") for key in ("channel", "output_channel")}

    def bytes_needed(self, workers: int) -> float:
        return state_bytes(self.methods, self.taps)

    def run(self, runner: Runner) -> Outcome:
        levels, notes = self._measure_levels()
        rate = self._recordings[0].rate or self._recordings[1].rate
        windows = Windows(levels.samples, len(self.methods))
        with ExitStack() as files:
            writers = [
                files.enter_context(signal_writer(runner.folder, f"residual_{file_stem(name)}", rate))
                for name in self.methods
                if runner.folder
            ]
            filters = self._adapt(runner, levels, windows, writers)

        evidence, weights = Evidence(), {}
        for (name, adaptive), erle in zip(filters.items(), windows.final_erle(), strict=True):
            evidence.diverged[name] = int(not erle > -decibels(DIVERGED_POWER_RATIO))
            sound = np.nan if evidence.diverged[name] else 1.0
            weights[name] = sound * adaptive.weights * (levels.output / levels.input)
            zeros = np.sum(adaptive.weights == 0)
            evidence.measures[name, "all"] = {"erle_db": Measure(sound * erle), "zeros": Measure(sound * zeros)}
        summary = {
            "samples": levels.samples,
            "rate": rate,
            "notes": notes,
            "methods": {name: evidence.summary_of(name) for name in self.methods},
        }
        tables = {
            "weights": pd.DataFrame({"tap": range(self.taps)} | weights),
            "curves": windows.table(list(self.methods)),
        }
        return Outcome(summary, tables, evidence)

    @cached_property
    def _recordings(self) -> tuple[Recording, Recording]:
        return open_recording(self.input, self.channel), open_recording(
            self.output, self.output_channel or self.channel
        )

    def _blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for x, d in zip(*(recording.blocks(_BLOCK) for recording in self._recordings), strict=False):
            yield x[: len(d)], d[: len(x)]

    def _measure_levels(self) -> tuple[_Levels, list[str]]:
        """The RMS of each recording without its digital silence, so that pauses do not move it."""
        lengths, levels = [], []
        for recording in self._recordings:
            length, sounding, energy = 0, 0, 0.0
            for block in recording.blocks(_BLOCK):
                length += len(block)
                sounding += int(np.count_nonzero(block))
                energy += float(block @ block)
            if not 0 < energy < np.inf:
                raise InputError(f"{recording.path}: silent, or out of range, so there is nothing to identify")
            if length < self.taps:
                raise InputError(f"{recording.path}: its {length} samples cannot determine {self.taps} taps")
            lengths.append(length)
            levels.append(float(np.sqrt(energy / sounding)))
        note = f"The input has {lengths[0]:,} samples and the output {lengths[1]:,}; the longer one was cut at its end."
        return _Levels(min(lengths), *levels), [note] if lengths[0] != lengths[1] else []

    def _adapt(
        self, runner: Runner, levels: _Levels, windows: Windows, writers: list[Callable[[np.ndarray], object]]
    ) -> dict[str, Filter]:
        filters = {
            name: build_filter(method, self.taps, stream(self.seed, 0, name)) for name, method in self.methods.items()
        }
        for x, d in self._blocks():
            runner.watcher.progress("Samples", windows.done, levels.samples)
            x, d = x / levels.input, d / levels.output
            tasks = [(name, adaptive, x, d) for name, adaptive in filters.items()]
            advanced, traces = zip(*runner.quiet().map("Block", _advance, tasks), strict=True)
            filters = dict(zip(filters, advanced, strict=True))
            with np.errstate(all="ignore"):  # a filter may have diverged
                windows.add(x, d, traces)
                for write, trace in zip(writers, traces, strict=False):
                    write(trace.error * levels.output)
        runner.watcher.progress("Samples", levels.samples, levels.samples)
        return filters


def _advance(task: tuple[str, Filter, np.ndarray, np.ndarray]) -> tuple[Filter, Trace]:
    name, adaptive, x, d = task
    with blaming(f"methods.{name}"):
        return adaptive, adaptive.run(x, d)
