"""Writes a signal block by block, as audio or as text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

Write = Callable[[np.ndarray], object]

_MOST_WAV_BYTES = 2**32 - 2**12  # its sizes have 32 bits; RF64 is WAV with 64
_MOST_RATE = 2**28


def suits_audio(rate: float | None) -> bool:
    return bool(rate and rate == int(rate) and rate < _MOST_RATE)


@contextmanager
def signal_writer(path: Path, samples: int, rate: float | None, exact: bool = False) -> Iterator[Write]:
    """A float WAV, which cannot clip, or one column if the path ends in .csv. `exact` keeps double precision."""
    if path.suffix == ".csv":
        line = "{!r}\n" if exact else "{:.9g}\n"
        with path.open("w", encoding="utf-8", newline="\n") as text:
            text.write(f"{path.stem.partition('_')[0]}\n")
            yield lambda block: text.write("".join(map(line.format, block.tolist())))
        return
    import soundfile

    container = "WAV" if samples * (8 if exact else 4) <= _MOST_WAV_BYTES else "RF64"
    try:
        # In mode "w", libsndfile adds a PEAK chunk with the time of writing, and a rerun would give another file.
        with soundfile.SoundFile(
            path, "w+", int(rate or 0), 1, "DOUBLE" if exact else "FLOAT", format=container
        ) as file:
            yield file.write
    except soundfile.LibsndfileError as error:
        raise OSError(f"cannot write {path.name}: {error.error_string} Is the disk full?") from None
