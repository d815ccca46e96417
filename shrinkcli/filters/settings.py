"""The ranges of filters' settings, and the check that a constructor makes of them."""

import dataclasses
import functools
import math
import numbers
import operator
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from annotated_types import Ge, Gt, Le, Lt

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Gt(0), Le(1)]

_COMPARISONS = {
    Gt: ("gt", "above"),
    Ge: ("ge", "at least"),
    Lt: ("lt", "below"),
    Le: ("le", "at most"),
}


@dataclasses.dataclass(frozen=True)
class _Range:
    """What a field with an annotated number may hold."""

    kind: type
    limits: list[tuple[str, str, float]]
    others: list[Any]

    def admits(self, value: Any) -> bool:
        family = numbers.Integral if self.kind is int else numbers.Real
        if isinstance(value, bool) or not isinstance(value, (self.kind, family)):
            return False
        finite = -math.inf < value < math.inf  # type: ignore[operator]
        return finite and all(getattr(operator, name)(value, limit) for name, _, limit in self.limits)

    def __str__(self) -> str:
        noun = "a whole number" if self.kind is int else "a finite number"
        limits = " and ".join(f"{words} {limit}" for _, words, limit in self.limits)
        return " or ".join([f"{noun} {limits}", *(repr(other) for other in self.others if other is not None)])


def check_ranges(settings: Any) -> None:
    """Refuse a field outside its range. Store plain numbers, so that a kernel compiles only once."""
    for name, allowed in _ranges(type(settings)).items():  # type: ignore[arg-type]
        value = getattr(settings, name)
        if isinstance(value, str | None) and value in allowed.others:
            continue
        if not allowed.admits(value):
            raise ValueError(f"{name} must be {allowed}, not {' '.join(repr(value).split())}")
        setattr(settings, name, allowed.kind(value))


def check_one_of(settings: Any, *names: str, required: bool = True) -> None:
    """Refuse two of these fields together, and none of them if one is required."""
    given = [name for name in names if getattr(settings, name) is not None]
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} exclude each other; give only one")
    if required and not given:
        raise ValueError(f"{' or '.join(names)} must be given")


@functools.cache
def _ranges(cls: Any) -> dict[str, _Range]:
    ranges = {field.name: _range_of(field.type) for field in dataclasses.fields(cls) if field.init}
    return {name: allowed for name, allowed in ranges.items() if allowed}


def _range_of(hint: Any) -> _Range | None:
    """Read a hint that is one annotated number, perhaps in a union with literals and None."""
    options = get_args(hint) if get_origin(hint) in (Union, types.UnionType) else (hint,)
    others = [word for option in options if get_origin(option) is Literal for word in get_args(option)]
    rest = [option for option in options if get_origin(option) is not Literal and option is not types.NoneType]
    if len(rest) != 1 or get_origin(rest[0]) is not Annotated or get_args(rest[0])[0] not in (int, float):
        return None
    kind, *marks = get_args(rest[0])
    limits = [(*words, getattr(mark, words[0])) for mark in marks if (words := _COMPARISONS.get(type(mark)))]
    return _Range(kind, limits, others + [None] * (types.NoneType in options))
