"""Writes a signal of any length, as audio or as text."""

from pathlib import Path

import numpy as np

from shrinkcli.response.signals import Samples, stretches

_MOST_WAV_BYTES = 2**32 - 2**12  # its sizes have 32 bits; RF64 is WAV with 64
_MOST_RATE = 2**28


def suits_audio(rate: float | None) -> bool:
    return bool(rate and rate == int(rate) and rate < _MOST_RATE)


def write_signal(samples: Samples, path: Path, *, rate: float | None, scale: float = 1.0, exact: bool = False) -> None:
    """A float WAV, which cannot clip, or one column if the path ends in .csv. `exact` keeps double precision."""
    blocks = (np.multiply(samples[slice(*part)], scale, dtype=float) for part in stretches(0, len(samples)))
    if path.suffix == ".csv":
        line = "%r\n" if exact else "%.7g\n"
        with path.open("w", encoding="utf-8", newline="\n") as text:
            text.write(f"{path.stem.partition('_')[0]}\n")
            text.writelines(line * len(block) % tuple(block.tolist()) for block in blocks)
        return
    import soundfile

    container = "WAV" if len(samples) * (8 if exact else 4) <= _MOST_WAV_BYTES else "RF64"
    subtype = "DOUBLE" if exact else "FLOAT"
    try:
        # In mode "w", libsndfile adds a PEAK chunk with the time of writing, and a rerun would give another file.
        with soundfile.SoundFile(path, "w+", int(rate or 0), 1, subtype, format=container) as file:
            for block in blocks:
                file.write(block)
    except soundfile.LibsndfileError as error:
        raise OSError(f"cannot write {path.name}: {error.error_string} Is the disk full?") from None
