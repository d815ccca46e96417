"""Changes to a config's settings, from `--set key=value` or from a Python mapping."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from shrinkcli.common.errors import InputError
from shrinkcli.config.yaml_text import parse_yaml

Overrides = Sequence[str] | Mapping[str, Any]


def read_overrides(overrides: Overrides | None) -> tuple[dict[str, Any], list[str]]:
    """The new values by dotted key, and each override as `key=value` for the result's name."""
    if isinstance(overrides, Mapping):
        changes = plain_settings(overrides)
        texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in changes.items()}
        return changes, [f"{key}={text}" for key, text in texts.items()]
    lines = [overrides] if isinstance(overrides, str) else list(overrides or ())
    return dict(map(_parse, lines)), lines


def plain_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that holds only what YAML can, so that a config from Python can be stored."""
    return dict(json.loads(json.dumps(settings, default=_plain_setting)))


def _plain_setting(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, Mapping | range):
        return dict(value) if isinstance(value, Mapping) else list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"the config: {value!r} is not plain data; register a class, and give its name as the type")


def _parse(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text}: write key=value, as in --set scenario.noise_variance=1e-2")
    if " #" in value:  # YAML would drop the rest as a comment
        return key.strip(), value
    return key.strip(), parse_yaml(value, f"--set {text}", (key.strip(),)).data
