"""What every suite shares: one way to time, and one row of the table."""

import time
from dataclasses import dataclass


@dataclass
class Row:
    job: str
    size: str
    ours: float
    peer_name: str
    peer: float
    unit: str = "ms"
    target: float = 2.0
    via: str = "Python"
    note: str = ""

    @property
    def ratio(self):
        return self.peer / self.ours


def rows_of(jobs, full, only):
    for job, measure in jobs.items():
        if only in job:
            yield from measure(job, full)


def best_seconds(job, *, budget=0.5):
    """The least time of repeated calls, after one that warms up. CPU time ignores other processes."""
    job()
    times = []
    while sum(times) < budget and len(times) < 200:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)
