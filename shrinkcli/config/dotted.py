"""Nested settings addressed by dotted keys, such as `methods.lasso.fraction`."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from shrinkcli.common.errors import SettingError, suggest

# Mappings in which a key such as `figures.msd.smooth` may start a new entry.
_OPEN = {"figures", "levels"}


def with_values(data: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A copy with new values. Only the last part of a key may be new; validation judges that one."""
    changed = copy.deepcopy(data)
    for key, value in changes.items():
        _assign(changed, key, value, key)
    return changed


def _assign(holder: Any, rest: str, value: Any, key: str) -> None:
    if not isinstance(holder, dict | list):
        raise SettingError(key, f"{key.removesuffix('.' + rest)} has no keys of its own")
    slots: dict[str, Any] = {str(slot): slot for slot in (holder if isinstance(holder, dict) else range(len(holder)))}
    # A method's name may have dots in it, so match whole names rather than split.
    parents = [name for name in slots if rest.startswith(name + ".")]
    if rest not in slots and parents:
        parent = max(parents, key=len)
        _assign(holder[slots[parent]], rest[len(parent) + 1 :], value, key)
    elif rest in slots or (isinstance(holder, dict) and "." not in rest):
        holder[slots.get(rest, rest)] = value
    elif isinstance(holder, dict) and key.partition(".")[0] in _OPEN and key.count(".") == 2 and key != rest:
        head, _, last = rest.partition(".")
        holder[head] = {last: value}
    else:
        head = rest.partition(".")[0]
        raise SettingError(key, f"there is no {head!r} in the config; {suggest(head, slots)}")


def value_at(data: Any, key: str) -> Any:
    """The value at a dotted key of nested mappings, or None."""
    if not isinstance(data, dict) or key in data:
        return data.get(key) if isinstance(data, dict) else None
    parent = max((name for name in data if key.startswith(f"{name}.")), key=len, default=None)
    return None if parent is None else value_at(data[parent], key[len(parent) + 1 :])


def merged(base: Any, changes: Any, key: str = "") -> Any:
    """Lay changes over a base. Mappings of one `type`, or of one law, merge key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    tag = "name" if key == "distribution" else "type"
    if changes.get(tag, base.get(tag)) != base.get(tag):
        return changes
    return base | {inner: merged(base.get(inner), value, inner) for inner, value in changes.items()}


def axis_keys(axis: str) -> list[str]:
    """The keys of one axis of a sweep. Those that move together are joined by commas."""
    return [key.strip() for key in axis.split(",")]


def swept_keys(sweep: Iterable[str]) -> list[str]:
    return [key for axis in sweep for key in axis_keys(axis)]


def flattened(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def mapped(data: Any, change: Callable[[Any], Any], kind: type) -> Any:
    """A copy of plain data in which every value of one type has been changed."""
    if isinstance(data, dict):
        return {key: mapped(value, change, kind) for key, value in data.items()}
    if isinstance(data, list):
        return [mapped(value, change, kind) for value in data]
    return change(data) if isinstance(data, kind) else data
