"""The ranges and rules that filters' settings share."""

from typing import Annotated, Any

from annotated_types import Ge, Gt, Le

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Gt(0), Le(1)]


def check_one_of(settings: Any, *names: str, required: bool = True) -> None:
    """Refuse two of these fields together, and none of them if one is required."""
    given = [name for name in names if getattr(settings, name) is not None]
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} exclude each other; give only one")
    if required and not given:
        raise ValueError(f"{' or '.join(names)} must be given")
