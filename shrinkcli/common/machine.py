"""The cores and memory that this process may use, which in a container or a SLURM job are not the host's."""

import os
from collections.abc import Iterator
from pathlib import Path

_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def granted_cores() -> int:
    from joblib import cpu_count  # it knows affinity masks and cgroup quotas

    return min(cpu_count(), _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE") or cpu_count())


def granted_memory() -> int:
    """In bytes."""
    import psutil

    limits = [int(psutil.virtual_memory().total), *_group_limits()]
    if megabytes := _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * (_slurm("CPUS_ON_NODE") or granted_cores()):
        limits.append(megabytes << 20)
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            limits.append(cap - process.memory_info().vms)
    return min(limits)


def _slurm(name: str) -> int:
    """0 if the job does not set it."""
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def _group_limits() -> Iterator[int]:
    """The memory limits of this process's control group and of those above it, in cgroup versions 1 and 2."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            relative = Path(group.lstrip("/"))
            for file in (_GROUPS / controllers / folder / name for folder in [relative, *relative.parents]):
                if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdecimal():
                    yield int(limit)
