"""Picks the input and the output from the user's files or arrays, and refuses a pair that cannot be identified."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from shrinkcli.common.errors import InputError
from shrinkcli.common.spool import Spool
from shrinkcli.config.inputs import HeldInput
from shrinkcli.response.signals import Samples, Signal, stretches
from shrinkcli.sources.recording import Channel, Recording, open_recording
from shrinkcli.sources.tables.numbers import Mark
from shrinkcli.sources.time_column import Clock, is_counter_name, seconds_per_unit, words_of

FEWEST_SAMPLES = 32
_INPUT_NAMES = {"input", "in", "x", "u", "vin", "sent", "reference", "ref", "excitation", "stimulus", "far"}
_OUTPUT_NAMES = {"output", "out", "y", "d", "vout", "received", "echo", "response", "mic", "desired", "near"}
_CHOOSE = "Choose with --input-column and --output-column"


class Track(NamedTuple):
    """One channel of a file."""

    recording: Recording
    position: int

    def __str__(self) -> str:
        several = len(self.recording.names) > 1
        return self.recording.origin.name + f", {self.recording.describe(self.position)}" * several


class Signals(NamedTuple):
    x: Signal
    d: Signal
    rate: float | None
    is_text: bool
    notes: list[str]
    others: Iterable[tuple[str, Signal]]
    """The other signals in the input's file, by name. They are read only if they are asked for."""
    one_file: bool


@dataclass(frozen=True)
class ChosenSignals:
    """The two signals, before they are read."""

    sources: tuple[Track | HeldInput, Track | HeldInput]
    rate: float | None
    notes: list[str]

    def read(self) -> Signals:
        tracks = [one for one in self.sources if isinstance(one, Track)]
        spools, rates = {}, {}
        for path, recording in {one.recording.origin.path: one.recording for one in tracks}.items():
            positions = [one.position for one in tracks if one.recording is recording]
            spools[path], rates[path] = _spooled(recording, positions, not self.rate)
        names = [str(one) if isinstance(one, Track) else name for one, name in zip(self.sources, "xd", strict=True)]
        x, d = (
            _checked(spools[one.recording.origin.path].pop(0), name, f". {_CHOOSE}.")
            if isinstance(one, Track)
            else _checked(one.value, name)
            for one, name in zip(self.sources, names, strict=True)
        )
        parts = (slice(*part) for part in stretches(0, len(x)))
        if len(x) == len(d) and all(np.array_equal(x.samples[part], d.samples[part]) for part in parts):
            raise InputError(f"{names[1]} has the same samples as {names[0]}, so there is no path between them")
        is_text = len(tracks) == 2 and all(one.recording.columns for one in tracks)
        rate, notes = self.rate or _common_rate(rates), list(self.notes)
        if not rate and any(one.recording.time is not None for one in tracks):
            notes += ["The time column is not plain rising numbers, so times are in samples. Give --rate for seconds."]
        if len(x) != len(d):
            notes += [f"The input has {len(x):,} samples and the output {len(d):,}; only their overlap counts."]
        others = _others(tracks[0].recording, tracks) if isinstance(self.sources[0], Track) else ()
        return Signals(x, d, rate, is_text, notes, others, len(tracks) == 2 and len(spools) == 1)


def choose_signals(
    files: tuple[Path | HeldInput, Path | HeldInput | None],
    channels: tuple[Channel | None, Channel | None],
    rate: float | None,
    decimal: Mark | None,
    encoding: str | None,
) -> ChosenSignals:
    """Without a second file, the first holds both signals. Only the heads of the files are read."""
    first, second = files[0], files[1] or files[0]
    opened = {one: open_recording(one, channels, decimal, encoding) for one in (first, second) if isinstance(one, Path)}
    audio_rate = _common_rate({path: recording.rate for path, recording in opened.items()})
    if rate and audio_rate and rate != audio_rate:
        raise InputError(f"--rate is {rate:g} Hz, but the audio is sampled at {audio_rate:g} Hz; leave out --rate")
    notes = []
    if files[1] and channels[1] is None:
        channels = channels[0], channels[0]
    if isinstance(first, Path) and first == second:
        recording = opened[first]
        positions = _both_positions(recording, channels)
        sources: list[Track | HeldInput] = [Track(recording, position) for position in positions]
        if None in channels:
            notes.append("The input is {} and the output is {}.".format(*map(recording.describe, positions)))
    else:
        sources = [
            Track(opened[one], opened[one].position(channel, option)) if isinstance(one, Path) else one
            for one, channel, option in zip((first, second), channels, ("--channel", "--output-channel"), strict=True)
        ]
    for source in sources:
        if isinstance(source, Track) and _is_time(source):
            raise InputError(f"{source}: this is the time, not a signal. {_CHOOSE}.")
    if any(not note.isascii() for note in notes):
        notes += [note.text for one in opened.values() for note in one.origin.notes]
    return ChosenSignals((sources[0], sources[1]), rate or audio_rate, notes)


def _both_positions(recording: Recording, channels: tuple[Channel | None, Channel | None]) -> tuple[int, int]:
    if len(recording.names) == 1:
        raise recording.origin.error(f"there is only one {recording.noun}. Give the output as a second file.")
    options, candidates = ("--input-column", "--output-column"), recording.signals
    chosen = [None if one is None else recording.position(one, how) for one, how in zip(channels, options, strict=True)]
    for side, names in enumerate((_INPUT_NAMES, _OUTPUT_NAMES)):
        named = [at for at in candidates if at not in chosen and names & set(words_of(recording.names[at])[:1])]
        if chosen[side] is None and len(named) == 1:
            chosen[side] = named[0]
    rest = [at for at in candidates if at not in chosen]
    if None in chosen and len(rest) != chosen.count(None):
        raise recording.origin.error(
            f"it is not clear which {recording.noun}s are the input and the output. {_CHOOSE}, {recording.choices()}."
        )
    first, second = (rest.pop(0) if at is None else at for at in chosen)
    if first == second:
        raise recording.origin.error(
            f"{recording.describe(first)} is both the input and the output. {_CHOOSE}, {recording.choices()}."
        )
    return first, second


def _is_time(track: Track) -> bool:
    """The name alone does not settle it: T may be a temperature."""
    name = track.recording.names[track.position]
    return (
        bool(seconds_per_unit(name) or is_counter_name(name)) and _rises(track.recording, track.position) is not False
    )


def _rises(recording: Recording, position: int) -> bool | None:
    """Whether a column never falls in its first rows; None if it does not hold numbers, as with dates."""
    try:
        return bool(np.all(np.diff(next(recording.batches([position]))[:64, 0]) >= 0))
    except InputError:
        return None


def _spooled(recording: Recording, positions: list[int], want_rate: bool) -> tuple[list[Spool], float | None]:
    """Read the file once. Its time column, if there is one, gives the rate."""
    time = recording.time
    timed = [time] if want_rate and time is not None and time not in positions and _rises(recording, time) else []
    spools = [Spool(dtype=np.float32 if recording.fits_single_precision else np.float64) for _ in positions]
    clock = Clock()
    for batch in recording.batches(positions + timed):
        for spool, column in zip(spools, batch.T, strict=False):
            spool.append(column)
        if timed:
            clock.add(batch[:, -1])
    if not timed or len(spools[0]) < FEWEST_SAMPLES:
        return spools, None
    try:
        return spools, clock.rate(seconds_per_unit(recording.names[timed[0]]) or 1.0)
    except ValueError as error:
        raise recording.origin.error(
            f"the time in {recording.describe(timed[0])} {error}. The samples must be evenly spaced: use an "
            "unbroken part or resample them. If only the times are off, give --rate."
        ) from None


def _others(recording: Recording, taken: list[Track]) -> Iterator[tuple[str, Signal]]:
    """A gap holds the last value, as in a log that records only changes."""
    positions = [at for at in recording.signals if Track(recording, at) not in taken]
    spools, latest = [Spool() for _ in positions], pd.Series(np.nan, range(len(positions)))
    for batch in recording.batches(positions, gaps=True) if positions else []:
        held = pd.DataFrame(batch).where(np.isfinite(batch)).ffill().fillna(latest).bfill()
        latest = held.iloc[-1]
        for spool, column in zip(spools, held.fillna(0).to_numpy().T, strict=True):
            spool.append(column)
    yield from zip(map(recording.describe, positions), map(Signal, spools), strict=True)


def _common_rate(rates: dict[Path, float | None]) -> float | None:
    known = [(path.name, rate) for path, rate in rates.items() if rate]
    if len(known) == 2 and not np.isclose(known[0][1], known[1][1], rtol=1e-5, atol=0):
        (first, first_rate), (second, second_rate) = known
        raise InputError(
            f"{first} is sampled at {first_rate:g} Hz and {second} at {second_rate:g} Hz; "
            "resample one to the other's rate"
        )
    return known[0][1] if known else None


def _checked(samples: Samples, name: str, advice: str = "") -> Signal:
    if len(samples) < FEWEST_SAMPLES:
        raise InputError(f"{name}: {len(samples)} samples are too few; a response needs at least {FEWEST_SAMPLES}")
    signal = Signal(samples)
    if signal.is_constant:
        raise InputError(f"{name}: silent or constant, so there is nothing to identify")
    if _is_a_ramp(signal):
        raise InputError(f"{name}: it rises steadily, like a time or a row number, so it is not a signal{advice}")
    return signal


def _is_a_ramp(signal: Signal) -> bool:
    first, last = signal.read(0, 1)[0], signal.read(len(signal) - 1, len(signal))[0]
    slope, tolerance = (last - first) / (len(signal) - 1), max(1e-3, 1 / len(signal)) * (last - first)
    errors = (signal.read(*rows) - first - slope * np.arange(*rows) for rows in stretches(0, len(signal)))
    return all(np.abs(error).max() < tolerance for error in errors)
