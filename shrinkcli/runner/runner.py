"""Gives chunks of work to the workers, and adds up their results in a fixed order."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import TypeVar

from shrinkcli.runner.checkpoints import Checkpoints, Tally
from shrinkcli.runner.cluster import Cluster
from shrinkcli.runner.workers import LocalWorkers

Task = TypeVar("Task")
Value = TypeVar("Value")

_SAVE_SECONDS = 1.0
_MAX_SAVING_SHARE = 0.05


class Watcher:
    """Hears how a run is going. This one keeps quiet."""

    @property
    def compiled(self) -> bool:
        """Whether a kernel had to be compiled."""
        return False

    def watching(self) -> AbstractContextManager[None]:
        """Open for as long as the run computes."""
        return nullcontext()

    def progress(self, stage: str, done: int, total: int) -> None: ...

    def note(self, message: str) -> None: ...


@dataclass(frozen=True)
class Runner:
    workers: LocalWorkers | Cluster
    checkpoints: Checkpoints
    watcher: Watcher
    details: bool = True
    """Whether tables are wanted that no claim needs. At a point of a sweep they are not."""
    sharing: int = 1
    """How many runners use the workers at once."""

    def map(self, stage: str, work: Callable[[Task], Value], tasks: Sequence[Task], start: int = 0) -> Iterator[Value]:
        """Results in the tasks' order. Few are under way at once, so memory does not grow with their number."""
        if not tasks:
            return
        pending: deque[Callable[[], Value]] = deque()
        submit, submitted = self.workers.prepare(work), start
        for done in range(start, len(tasks)):
            self.watcher.progress(stage, done, len(tasks))
            while submitted < len(tasks) and len(pending) < max(2, 2 * self.workers.count // self.sharing):
                pending.append(submit(tasks[submitted]))
                submitted += 1
            yield pending.popleft()()
        self.watcher.progress(stage, len(tasks), len(tasks))

    def tally(self, stage: str, work: Callable[[Task], Tally], tasks: Sequence[Task]) -> Tally:
        """Add up all chunks, going on from the last checkpoint and leaving new ones."""
        start, total = self.checkpoints.load_tally(stage)
        if start:
            self.watcher.note(f"Resuming from {start:,} of {len(tasks):,} finished chunks.")
        next_save = time.monotonic() + _SAVE_SECONDS
        for done, piece in enumerate(self.map(stage, work, tasks, start), start + 1):
            total.add(piece)
            if (now := time.monotonic()) >= next_save or done == len(tasks):
                self.checkpoints.save_tally(stage, done, total)
                next_save = now + max(_SAVE_SECONDS, (time.monotonic() - now) / _MAX_SAVING_SHARE)
        return total

    def quiet(self) -> "Runner":
        return replace(self, watcher=Watcher())
