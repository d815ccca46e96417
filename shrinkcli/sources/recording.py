"""A user's recording (WAV, FLAC or a column of text) as a stream of samples."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, file_size, open_text, width
from shrinkcli.sources.tables.column import FAILED, MISSING_NUMBER, Column, fold
from shrinkcli.sources.tables.numbers import Mark, is_number, proven_mark

Samples = NDArray[np.float64]

MAX_SIGNAL_SAMPLES = 50_000_000
_TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".dat"}
_ROWS_PER_BATCH = 4096
_SNIFF_BYTES = 200_000
_FIX = "Every row needs a sample: correct the cell, or delete the line if it is not data."


@dataclass(frozen=True)
class Recording:
    """One channel of a file. `rate` is in Hz, and None for text; `channel` counts from 1."""

    path: Path
    rate: int | None
    channel: int | None = None

    def blocks(self, size: int) -> Iterator[Samples]:
        """Stream `size` samples at a time, and then the rest. Each call starts from the beginning."""
        if size < 1:
            raise ValueError(f"size must be at least 1, not {size}")
        if self.rate is not None:
            yield from _audio_blocks(self.path, self.channel, size)
            return
        samples = chain.from_iterable(_text_batches(self.path, self.channel))
        while len(block := np.fromiter(islice(samples, size), np.float64)):
            yield block


def open_recording(path: Path, channel: int | None = None) -> Recording:
    """Check that the file starts with samples, or raise `InputError`. A mono file ignores `channel`."""
    file_size(path)
    rate = None
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        with _open_audio(path) as audio:
            rate = audio.samplerate
    recording = Recording(path, rate, channel)
    if next(recording.blocks(1), None) is None:
        raise Origin(path).error("the recording has no samples. Record or export it again.")
    return recording


def read_signal(path: Path, channel: int | None = None) -> Samples:
    """A whole recording in memory."""
    blocks, count = [], 0
    for block in open_recording(path, channel).blocks(2**16):
        blocks.append(block)
        count += len(block)
        if count > MAX_SIGNAL_SAMPLES:
            raise Origin(path).error(
                f"the signal has over {MAX_SIGNAL_SAMPLES:,} samples, the limit, and would need more than "
                f"{16 * MAX_SIGNAL_SAMPLES / 1e9:g} GB of memory. Use a shorter part of it."
            )
    return np.concatenate(blocks)


def _channel_index(path: Path, channel: int | None, count: int, what: str) -> int:
    if count == 1:
        return 0
    if channel is None or not 1 <= channel <= count:
        problem = "none is chosen" if channel is None else f"no number {channel}"
        raise Origin(path).error(f"there are {count} {what}, and {problem}. Set --channel, from 1 to {count}.")
    return channel - 1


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
            "a column of numbers must be named .csv or .txt."
        ) from None


def _audio_blocks(path: Path, channel: int | None, size: int) -> Iterator[Samples]:
    with _open_audio(path) as audio:
        index = _channel_index(path, channel, audio.channels, "channels")
        start = 0
        while len(frames := audio.read(size, dtype="float64", always_2d=True)):
            block = np.ascontiguousarray(frames[:, index])
            if not (finite := np.isfinite(block)).all():
                bad = start + int(finite.argmin())
                raise Origin(path).error(
                    f"sample {bad + 1} (at {bad / audio.samplerate:.3f} s) is {block[bad - start]}. "
                    "Repair it or cut it out."
                )
            start += len(block)
            yield block


def _text_batches(path: Path, channel: int | None) -> Iterator[list[float]]:
    with open_text(path, sniff_bytes=_SNIFF_BYTES) as (origin, rows):
        head = list(islice(rows, HEAD_ROWS))
        if not any(is_number(cell) for _, cells in head for cell in cells):
            raise origin.error("there are no samples: expected one number on each line.")
        start = _first_sample(head)
        data: Iterator[Row] = chain(head[start:], rows)
        count = _column_count(head, start)
        if origin.delimiter == "," and _commas_are_decimal(origin, head[:start], head[start:]):
            data, count = ((line, [",".join(cells[: width(cells)])]) for line, cells in data), 1
        index = _channel_index(path, channel, count, "columns")
        mark: Mark | None = None
        while batch := list(islice(data, _ROWS_PER_BATCH)):
            for line, cells in batch:
                if len(cells) != count and (len(cells) < count or width(cells) > count):
                    raise origin.error(f"the row has {width(cells)} cells, but most have {count}. {_FIX}", line)
            column = Column(origin, index, "", [line for line, _ in batch])
            column.extend([cells[index] for _, cells in batch])
            mark = mark or proven_mark(column.pieces)
            yield _samples(column, mark).tolist()


def _samples(column: Column, mark: Mark | None) -> Samples:
    values, _ = column.numbers(mark or ".", _FIX)
    if np.isnan(values).any():
        raise column.error(int(np.isnan(values).argmax()), f"is not a finite number. {_FIX}")
    if mark is None and column.contains(","):
        row = next(row for row, cell in enumerate(column.cells()) if "," in cell)
        raise column.error(row, "is ambiguous: ',' may mark decimals or thousands. Save it with decimal points.")
    return values


def _first_sample(head: list[Row]) -> int:
    """Skip titles and a header, but never a damaged sample: losing one would shift the whole signal."""
    shapes = [tuple(map(is_number, cells[: width(cells)])) for _, cells in head]
    usual = mode(shape for shape in reversed(shapes) if any(shape))
    start = next(index for index, shape in enumerate(shapes) if shape == usual or shape[0])
    while start and _is_damaged_sample(head[start - 1][1]):
        start -= 1
    return start


def _column_count(head: list[Row], start: int) -> int:
    """A column counts if the header names it, even when it is empty: its neighbour is no substitute."""
    count = mode(width(cells) for _, cells in head[start:])
    header = head[start - 1][1] if start else []
    if len(header) == len(head[start][1]) and not any(map(is_number, header)):
        return max(count, width(header))
    return count


def _is_damaged_sample(cells: list[str]) -> bool:
    """NaN, #DIV/0! or "about 0.5", but not a comment, nor a rule such as "--" under the header."""
    text = fold(cells[0])
    if text.startswith("# ") or not text.strip("-"):
        return False
    return text in MISSING_NUMBER or bool(FAILED.fullmatch(text) or re.fullmatch(r"\S* ?-?\d+[.,]\d+\S*", text))


def _commas_are_decimal(origin: Origin, titles: list[Row], data: list[Row]) -> bool:
    """Tell one column of 0,25 from two columns of whole numbers."""
    lines = [",".join(cells[: width(cells)]) for _, cells in data if is_number(cells[0])]
    if not all(re.fullmatch(r"[-+−]?\d+(,\d+)?([eE][-+]?\d+)? *", line) for line in lines):
        return False
    if not any("," in line for line in lines):
        return False
    if any(re.search(r"^-0,|,0\d|^[^,]*$|[eE]", line) for line in lines):
        return True
    if titles:
        return width(titles[-1][1]) == 1
    if all(line.startswith("0,") for line in lines):
        return True
    raise origin.error(
        f"{lines[0]!r} may be one number with a decimal comma, or two columns. "
        "Add a header line with one name, or with two.",
        data[0][0],
    )
