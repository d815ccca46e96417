"""The differences between a stored result and its rerun: numbers, verdicts and text."""

import filecmp
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.results.data import ResultData
from shrinkcli.results.files import CONFIG, MANIFEST, RUN_RECORD, SUMMARY
from shrinkcli.results.tables import read_csv, text_columns

# Another CPU's round-off can move the last stored digit by one.
RELATIVE = 2e-6
OF_LARGEST = 1e-7
_AUDIO_BLOCK = 1 << 16
_ABSENT = "(absent)"


def number_differences(folder: Path, summary: dict[str, Any], fresh: ResultData, draft: Path) -> Iterator[str]:
    """Compare each file that the stored result lists with the rerun's file in `draft`."""
    ignored = dict.fromkeys(["files", "plugins", "format"])
    # A later release adds keys and rewords what was measured, which an earlier result cannot be blamed for.
    older = summary["format"] < fresh.summary["format"]
    stored_summary, fresh_summary = summary | ignored, fresh.summary | ignored
    if older:
        # Format 1 called a claim that flips over a sweep undecided.
        stored_summary["claims"] = [
            claim | {"verdict": "depends"} if claim.get("flips") else claim for claim in summary["claims"]
        ]
        fresh_summary = _in_the_form_of(stored_summary, fresh_summary)
    yield from data_differences(stored_summary, fresh_summary, SUMMARY)
    for name in sorted(set(summary["files"]) - {CONFIG, SUMMARY, MANIFEST, RUN_RECORD} - set(fresh.inputs)):
        stored, rerun = folder / name, draft / name
        if stored.suffix not in (".csv", *_COMPARERS):
            continue
        if not (stored.exists() and rerun.exists()):
            yield f"{name}: {'missing' if rerun.exists() else 'not made by the rerun'}"
        elif filecmp.cmp(stored, rerun, shallow=False):
            continue
        elif stored.suffix == ".csv":
            texts = text_columns(fresh.tables[stored.stem]) if stored.stem in fresh.tables else []
            yield from (f"{name}: {text}" for text in _table_differences(stored, rerun, texts, older))
        else:
            yield from (f"{name}: {text}" for text in _COMPARERS[stored.suffix](stored, rerun))


def _in_the_form_of(stored: Any, fresh: Any) -> Any:
    """The fresh data with only the stored keys, and with the stored wording."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        kept = {key: _in_the_form_of(stored[key], value) for key, value in fresh.items() if key in stored}
        return kept | {key: stored[key] for key in ("measured", "notes") if key in stored}
    if _are_records(stored) and _are_records(fresh) and len(stored) == len(fresh):
        return list(map(_in_the_form_of, stored, fresh))
    return fresh


def data_differences(stored: Any, fresh: Any, place: str) -> Iterator[str]:
    """Compare JSON data. Numbers may differ by rounding; all else must be equal."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh:
            yield from data_differences(stored.get(key, _ABSENT), fresh.get(key, _ABSENT), f"{place} > {key}")
    elif _are_numbers(stored) and _are_numbers(fresh) and np.shape(stored) == np.shape(fresh):
        old, new = np.atleast_1d(np.array(stored, dtype=float), np.array(fresh, dtype=float))
        if len(apart := _apart(old, new)):
            yield f"{place}: stored {old[apart[0]]:.9g}, rerun {new[apart[0]]:.9g}"
    elif _are_records(stored) and _are_records(fresh) and len(stored) == len(fresh):
        for number, (old, new) in enumerate(zip(stored, fresh, strict=True), 1):
            name = " ".join(str(new[key]) for key in ("method", "rows", "says", "label", "title") if new.get(key))
            yield from data_differences(old, new, f"{place} > {name or number}")
    elif stored != fresh:
        yield f"{place}: stored {str(stored)[:200]}, rerun {str(fresh)[:200]}"


def _are_numbers(data: Any) -> bool:
    return all(value is None or type(value) in (int, float) for value in (data if isinstance(data, list) else [data]))


def _are_records(data: Any) -> bool:
    return isinstance(data, list) and all(isinstance(item, dict) for item in data)


def _apart(stored: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """Where two series differ by more than rounding, the largest gap first."""
    largest = np.abs(fresh[np.isfinite(fresh)]).max(initial=0)
    places = np.flatnonzero(~np.isclose(stored, fresh, RELATIVE, OF_LARGEST * largest, equal_nan=True))
    return places[np.argsort(-np.abs(stored[places] - fresh[places]), kind="stable")]


def _table_differences(stored_path: Path, fresh_path: Path, texts: list[str], older: bool) -> Iterator[str]:
    try:
        stored, fresh = read_csv(stored_path, texts), read_csv(fresh_path, texts)
    except ValueError as error:
        yield f"damaged ({error})"
        return
    if older:
        fresh = fresh[[name for name in fresh if name in stored]]
    if set(stored) != set(fresh) or len(stored) != len(fresh):
        yield f"stored {len(stored)} rows of {list(stored)}, rerun {len(fresh)} rows of {list(fresh)}"
        return
    for name in fresh:
        old, new = stored[name], fresh[name]
        if pd.api.types.is_numeric_dtype(new):
            rows = _apart(pd.to_numeric(old.astype(object), errors="coerce").to_numpy(float), new.to_numpy(float))
        else:
            rows = np.flatnonzero(old.astype(object).fillna("") != new.astype(object).fillna(""))
        if len(rows):
            row = rows[0]
            where = "".join(f", {key} {fresh[key][row]}" for key in list(fresh)[:2] if key != name)
            yield f"{name} differs in {len(rows)} rows; at line {row + 2}{where}: stored {old[row]}, rerun {new[row]}"


def _text_differences(stored: Path, fresh: Path) -> Iterator[str]:
    lines = zip_longest(stored.read_bytes().splitlines(), fresh.read_bytes().splitlines())
    yield from (f"line {number} differs" for number, (old, new) in enumerate(lines, 1) if old != new)


def _audio_differences(stored: Path, fresh: Path) -> Iterator[str]:
    import soundfile

    blocks = zip_longest(*(soundfile.blocks(path, _AUDIO_BLOCK) for path in (stored, fresh)), fillvalue=np.empty(0))
    for number, (old, new) in enumerate(blocks):
        if old.shape != new.shape or len(_apart(old, new)):
            yield f"differs after sample {number * _AUDIO_BLOCK:,}"
            return


_COMPARERS = {".md": _text_differences, ".tex": _text_differences, ".wav": _audio_differences}
