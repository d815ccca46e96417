"""Writes a signal block by block, in the form that the recording had."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

_SET_ADD_PEAK_CHUNK = 0x1050


@contextmanager
def signal_writer(folder: Path, stem: str, rate: int | None) -> Iterator[Callable[[np.ndarray], object]]:
    """A float WAV, which cannot clip, or a one-column CSV if there is no rate."""
    if rate is None:
        with (folder / f"{stem}.csv").open("w", encoding="utf-8", newline="\n") as text:
            text.write("residual\n")
            yield lambda block: text.write("".join(map("{:.9g}\n".format, block.tolist())))
        return
    try:
        with soundfile.SoundFile(folder / f"{stem}.wav", "w", rate, 1, "FLOAT") as audio:
            # The PEAK chunk holds the time of writing, so a rerun would give another file.
            soundfile._snd.sf_command(audio._file, _SET_ADD_PEAK_CHUNK, soundfile._ffi.NULL, 0)
            yield audio.write
    except soundfile.LibsndfileError as error:
        raise OSError(f"cannot write {stem}.wav: {error.error_string} Is the disk full?") from None
