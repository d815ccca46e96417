"""Finished work, kept on disk so that an interrupted run can go on."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from shrinkcli.common.failures import Failure
from shrinkcli.config.inputs import HeldInput, Inputs
from shrinkcli.runner.parcels import environment
from shrinkcli.runner.plugins import Plugin


@dataclass
class Tally:
    """What chunks yield: `sums` are added, and `rows` and `failures` are joined, in the chunks' order."""

    sums: dict[str, np.ndarray] = field(default_factory=dict)
    rows: list[np.ndarray] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for name, values in other.sums.items():
            if name in self.sums:
                self.sums[name] += values
            else:
                self.sums[name] = np.require(values, requirements="W")
        self.rows += other.rows
        self.failures += other.failures

    def joined_rows(self) -> np.ndarray:
        self.rows = [np.concatenate(self.rows or [np.empty(0)])]
        return self.rows[0]


@dataclass(frozen=True)
class Checkpoints:
    """Arrays and JSON only, so that reading one can never run code."""

    folder: Path | None = None
    """None for a run that writes no file."""

    @classmethod
    def open(cls, parent: Path, config: dict[str, Any], inputs: Inputs, plugins: Sequence[Plugin]) -> Self:
        """The checkpoints of exactly this job. Those of any other are dropped."""
        digest = hashlib.sha256(repr([config, environment(), [p.source for p in plugins]]).encode())
        for found in inputs.values():
            if isinstance(found, HeldInput):
                digest.update(found.digest.encode())
                continue
            with found.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        checkpoints = cls(parent / digest.hexdigest()[:32])
        for other in set(parent.glob("*")) - {checkpoints.folder}:
            shutil.rmtree(other)
        return checkpoints

    def within(self, name: str) -> "Checkpoints":
        return Checkpoints(self.folder and self.folder / name)

    def clear(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)

    def save_tally(self, name: str, chunks: int, tally: Tally) -> None:
        failures = json.dumps(tally.failures).encode()
        self._save(name, chunks=chunks, rows=tally.joined_rows(), failures=failures, **tally.sums)

    def load_tally(self, name: str) -> tuple[int, Tally]:
        arrays = self._load(name)
        if not arrays:
            return 0, Tally()
        chunks, rows = int(arrays.pop("chunks")), arrays.pop("rows")
        failures = [Failure(*failure) for failure in json.loads(arrays.pop("failures").item())]
        return chunks, Tally(arrays, [rows], failures)

    def save_data(self, name: str, data: Any) -> None:
        self._save(name, json=json.dumps(data).encode())

    def load_data(self, name: str) -> Any:
        arrays = self._load(name)
        return json.loads(arrays["json"].item()) if arrays else None

    def _save(self, name: str, **arrays: Any) -> None:
        if self.folder is None:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{name}.partial.npz"
        np.savez(partial, **arrays)
        partial.replace(self.folder / f"{name}.npz")

    def _load(self, name: str) -> dict[str, np.ndarray]:
        if self.folder is None:
            return {}
        try:
            with np.load(self.folder / f"{name}.npz") as arrays:
                return dict(arrays)
        except Exception:  # missing, or torn by a power cut: the work is simply done again
            return {}
