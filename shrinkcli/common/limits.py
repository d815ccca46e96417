"""The sizes past which a job is refused before it starts."""

from shrinkcli.common.errors import SettingError
from shrinkcli.common.machine import granted_memory

MAX_TAPS = 8192
MAX_LMS_TAPS = 65_536  # for filters whose state has no taps × taps array
MAX_SAMPLES = 100_000_000
MAX_RUNS = 10_000_000
MAX_SWEEP_POINTS = 10_000
MAX_SIMULATED_CELLS = 200_000_000
MAX_TABLE_BYTES = 2 * 10**9
MAX_WORKBOOK_BYTES = 10**9  # unpacked
MAX_TABLE_COLUMNS = 100_000
MAX_TABLE_CELLS = 100_000_000
MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 20
MAX_YAML_VALUES = 200_000


def require_at_most(key: str, count: int, limit: int, bytes_needed: float, unit: str = "") -> None:
    if count > limit:
        amount = f"{count:,} {unit}".strip()
        raise SettingError(
            key, f"{amount} is past the limit of {limit:,}; it would need about {size(bytes_needed)} of memory"
        )


def require_few_taps(key: str, taps: int) -> None:
    """The most that any built-in filter takes. Each filter has its own limit too."""
    if taps > MAX_LMS_TAPS:
        raise SettingError(key, f"{taps:,} is past the limit of {MAX_LMS_TAPS:,}")


def require_memory(key: str, bytes_needed: float) -> None:
    available = granted_memory()
    if bytes_needed > available:
        raise SettingError(
            key,
            f"the job would need about {size(bytes_needed)} of memory, and this process may use "
            f"{size(available)}; make it smaller or lower --jobs",
        )


def size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.0f} MB"
