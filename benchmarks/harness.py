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


def best_seconds(job, *, budget=0.5, clock=time.process_time):
    """The least time of repeated calls, after one that warms up. CPU time ignores other processes."""
    job()
    times = []
    while sum(times) < budget and len(times) < 200:
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)
