"""A user's recording (WAV, FLAC or columns of text) as a stream of samples."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import Origin, file_size, quoted
from shrinkcli.sources.tables.numbers import Mark
from shrinkcli.sources.tables.stream import NumberColumns, open_columns
from shrinkcli.sources.time_column import is_counter_name, seconds_per_unit

Samples = NDArray[np.float64]
Channel = int | str
"""A channel's or a column's number, from 1, or a column's name."""

MAX_SIGNAL_SAMPLES = 50_000_000
_TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat"}
_FRAMES_PER_BATCH = 2**15
_SINGLE_PRECISION = {"PCM_S8", "PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW", "ALAW"}


@dataclass(frozen=True)
class Recording:
    """A file of one or more channels. Text has `columns`, and audio has a `rate` in Hz."""

    origin: Origin
    names: list[str]
    """One for each channel; "" if it has none."""
    rate: int | None = None
    columns: NumberColumns | None = None
    fits_single_precision: bool = False

    @property
    def noun(self) -> str:
        return "column" if self.columns else "channel"

    @property
    def signals(self) -> list[int]:
        """The positions of the channels, but for a time, a row number and pandas' unnamed index."""
        positions = [at for at, name in enumerate(self.names) if not (seconds_per_unit(name) or is_counter_name(name))]
        return positions[1:] if not self.names[0] and all(self.names[1:] or [""]) else positions

    @property
    def time(self) -> int | None:
        return next((at for at, name in enumerate(self.names) if seconds_per_unit(name)), None)

    def position(self, channel: Channel | None, option: str = "--channel") -> int:
        """A file with only one channel ignores a number."""
        count = len(self.names)
        if isinstance(channel, str) and self.columns and (count > 1 or self.names[0]):
            return self.columns.index(channel, option)
        if count == 1:
            return 0
        if channel is None and len(self.signals) == 1:
            return self.signals[0]
        if isinstance(channel, int) and 1 <= channel <= count:
            return channel - 1
        problem = "none is chosen" if channel is None else f"none is {channel!r}"
        raise self.origin.error(f"there are {count} {self.noun}s, and {problem}. Set {option}, {self.choices()}.")

    def choices(self) -> str:
        named = [quoted(self.names[at]) for at in self.signals if self.names[at]]
        by_name = f", or to a name: {', '.join(named[:8])}{', ...' * (len(named) > 8)}" if named else ""
        return f"from 1 to {len(self.names)}{by_name}"

    def describe(self, position: int) -> str:
        name = self.names[position]
        return f"{self.noun} {quoted(name) if name and self.names.count(name) == 1 else position + 1}"

    def batches(self, positions: Sequence[int], gaps: bool = False) -> Iterator[Samples]:
        """Stream arrays of samples × channels. With `gaps`, a sample that is no finite number is not refused."""
        return self.columns.batches(positions, gaps) if self.columns else self._audio_batches(positions, gaps)

    def _audio_batches(self, positions: Sequence[int], gaps: bool) -> Iterator[Samples]:
        with _open_audio(self.origin.path) as audio:
            start = 0
            while len(batch := audio.read(_FRAMES_PER_BATCH, dtype="float64", always_2d=True)[:, positions]):
                if not (gaps or np.isfinite(batch).all()):
                    row, column = np.argwhere(~np.isfinite(batch))[0]
                    raise self.origin.error(
                        f"sample {start + row + 1} (at {(start + row) / audio.samplerate:.3f} s) is "
                        f"{batch[row, column]}. Repair it or cut it out."
                    )
                start += len(batch)
                yield batch


def open_recording(
    path: Path, channels: Sequence[Channel | None] = (), decimal: Mark | None = None, encoding: str | None = None
) -> Recording:
    """Read the file's layout, or raise `InputError`. The names among `channels` help to find a header."""
    if path.suffix.lower() in _TEXT_SUFFIXES:
        names = [channel for channel in channels if isinstance(channel, str)]
        columns = open_columns(path, names, decimal=decimal, encoding=encoding)
        return Recording(columns.origin, columns.names, columns=columns)
    file_size(path)
    with _open_audio(path) as audio:
        if not audio.frames:
            raise Origin(path).error("the recording has no samples. Record or export it again.")
        single = audio.subtype in _SINGLE_PRECISION
        return Recording(Origin(path), [""] * audio.channels, audio.samplerate, fits_single_precision=single)


def read_signal(path: Path, channel: Channel | None = None) -> Samples:
    """One whole channel in memory."""
    recording, blocks, count = open_recording(path, [channel]), [], 0
    for batch in recording.batches([recording.position(channel)]):
        blocks.append(batch[:, 0])
        count += len(batch)
        if count > MAX_SIGNAL_SAMPLES:
            raise recording.origin.error(
                f"the signal has over {MAX_SIGNAL_SAMPLES:,} samples, the limit, and would need more than "
                f"{16 * MAX_SIGNAL_SAMPLES / 1e9:g} GB of memory. Use a shorter part of it."
            )
    return np.concatenate(blocks)


@contextmanager
def _open_audio(path: Path) -> Iterator[Any]:
    import soundfile

    try:
        # Given a name, soundfile would want a format for *.raw, and fail on some names on Windows.
        with path.open("rb") as file, soundfile.SoundFile(file.fileno(), closefd=False) as audio:
            yield audio
    except soundfile.LibsndfileError as error:
        raise Origin(path).error(
            f"cannot be read as audio ({error.error_string.rstrip('.')}). Save it again as WAV or FLAC; "
            "columns of numbers must be named .csv or .txt."
        ) from None
