"""Picks the input and the output from the user's files or arrays, and refuses a pair that cannot be identified."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shrinkcli.errors import InputError
from shrinkcli.inputs import HeldInput
from shrinkcli.response.signals import Samples, Signal, Spool, stretches
from shrinkcli.sources.recording import Channel, Recording, open_recording
from shrinkcli.sources.tables.cells import fold
from shrinkcli.sources.tables.numbers import Mark
from shrinkcli.sources.time_column import Clock, is_counter_name, seconds_per_unit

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


@dataclass(frozen=True)
class ChosenSignals:
    """The two signals, before they are read."""

    sources: tuple[Track | HeldInput, Track | HeldInput]
    rate: float | None
    notes: list[str]

    def read(self) -> Signals:
        samples: dict[int, Samples] = {}
        rates = {}
        for side, source in enumerate(self.sources):
            if isinstance(source, HeldInput):
                samples[side] = source.value
            elif side not in samples:
                tracks = {at: one for at, one in enumerate(self.sources) if _is_in(one, source.recording)}
                positions = [one.position for one in tracks.values() if isinstance(one, Track)]
                spools, rates[source.recording.origin.name] = _spooled(source.recording, positions, not self.rate)
                samples |= dict(zip(tracks, spools, strict=True))
        names = [str(one) if isinstance(one, Track) else "xd"[side] for side, one in enumerate(self.sources)]
        x, d = (_checked(samples[side], name, isinstance(self.sources[side], Track)) for side, name in enumerate(names))
        parts = (slice(*part) for part in stretches(0, len(x)))
        if len(x) == len(d) and all(np.array_equal(x.samples[part], d.samples[part]) for part in parts):
            raise InputError(f"{names[1]} has the same samples as {names[0]}, so there is no path between them")
        is_text = all(isinstance(one, Track) and one.recording.columns for one in self.sources)
        rate, notes = self.rate or _common_rate(rates), self.notes
        if not rate and any(isinstance(one, Track) and one.recording.time is not None for one in self.sources):
            notes = [
                *notes,
                "The time column is not plain rising numbers, so times are in samples. Give --rate for seconds.",
            ]
        return Signals(x, d, rate, is_text, notes)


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
    audio_rate = _common_rate({recording.origin.name: recording.rate for recording in opened.values()})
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
        notes += [one.origin.encoding_note for one in opened.values() if one.origin.assumed_encoding]
    return ChosenSignals((sources[0], sources[1]), rate or audio_rate, notes)


def _both_positions(recording: Recording, channels: tuple[Channel | None, Channel | None]) -> tuple[int, int]:
    if len(recording.names) == 1:
        raise recording.origin.error(f"there is only one {recording.noun}. Give the output as a second file.")
    options, candidates = ("--input-column", "--output-column"), recording.signals
    chosen = [None if one is None else recording.position(one, how) for one, how in zip(channels, options, strict=True)]
    for side, names in enumerate((_INPUT_NAMES, _OUTPUT_NAMES)):
        named = [at for at in candidates if at not in chosen and _first_word(recording.names[at]) in names]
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


def _first_word(name: str) -> str:
    return "".join(letter if letter.isalnum() else " " for letter in fold(name)).strip().partition(" ")[0]


def _is_in(source: Track | HeldInput, recording: Recording) -> bool:
    return isinstance(source, Track) and source.recording is recording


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


def _common_rate(rates: dict[str, float | None]) -> float | None:
    known = [(name, rate) for name, rate in rates.items() if rate]
    if len(known) == 2 and not np.isclose(known[0][1], known[1][1], rtol=1e-5, atol=0):
        (first, first_rate), (second, second_rate) = ((Path(name).name, rate) for name, rate in known)
        raise InputError(
            f"{first} is sampled at {first_rate:g} Hz and {second} at {second_rate:g} Hz; "
            "resample one to the other's rate"
        )
    return known[0][1] if known else None


def _checked(samples: Samples, name: str, in_file: bool) -> Signal:
    if len(samples) < FEWEST_SAMPLES:
        raise InputError(f"{name}: {len(samples)} samples are too few; a response needs at least {FEWEST_SAMPLES}")
    signal = Signal(samples)
    if signal.is_constant:
        raise InputError(f"{name}: silent or constant, so there is nothing to identify")
    if all(_on_a_line(signal)):
        advice = f". {_CHOOSE}." if in_file else ""
        raise InputError(f"{name}: it rises steadily, like a time or a row number, so it is not a signal{advice}")
    return signal


def _on_a_line(signal: Signal) -> Iterator[bool]:
    first, last = signal.read(0, 1)[0], signal.read(len(signal) - 1, len(signal))[0]
    for start, stop in stretches(0, len(signal)):
        line = first + (last - first) * np.arange(start, stop) / (len(signal) - 1)
        yield bool(np.abs(signal.read(start, stop) - line).max() < max(1e-3, 1 / len(signal)) * (last - first))
