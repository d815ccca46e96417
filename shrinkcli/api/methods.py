"""The methods that `select` and `identify` run."""

from collections.abc import Sequence
from typing import Any

from shrinkcli.common.errors import InputError, suggest
from shrinkcli.config.registry import Registry


def chosen_methods(
    lists: Sequence[str], defaults: dict[str, Any], registry: Registry[Any], **presets: Any
) -> dict[str, Any]:
    """The methods named, or else the defaults and all that plug-ins added."""
    known = {name: {"type": name} for name in registry} | presets | defaults
    names = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    for name in names:
        if name not in known:
            raise InputError(f"--methods: unknown method {name!r}; {suggest(name, known)}")
    return {name: known[name] for name in names or [*defaults, *registry.added()]}


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}
