"""The config reference, as Markdown made from the schema."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from shrinkcli.experiments.schema import config_schema

_INTRODUCTION = """# Config reference

<!-- Written by `make reference`; edit the fields' docstrings instead. -->

A config is YAML, and never runs code. An unknown or repeated key is an error, and paths start from the config's
folder. `extends: NAME` inherits every setting of another file or bundled experiment: mappings merge, and lists are
replaced. A key without a default is required.
"""
_BOUNDS = {"exclusiveMinimum": ">", "minimum": "≥", "exclusiveMaximum": "<", "maximum": "≤"}
_TYPE_NAMES = {"integer": "whole number", "string": "text", "boolean": "true, false", "object": "mapping"}


def reference_page() -> str:
    schema = config_schema()
    sections = {"Kinds of experiment": [_resolved(kind, schema) for kind in schema["anyOf"] if "$ref" in kind]}
    for choice in _choices(schema):
        sections[choice["$comment"].capitalize() + "s"] = [_resolved(member, schema) for member in choice["oneOf"]]
    listed = [model for models in sections.values() for model in models]
    sections["Nested settings"] = [
        model | {"title": name} for name, model in schema["$defs"].items() if model not in listed
    ]
    return _INTRODUCTION + "".join(_section(title, models) for title, models in sections.items()).rstrip()


def _section(title: str, models: list[dict[str, Any]]) -> str:
    """A key that all models share is given once, and so is one that an earlier model had."""
    rows = [{key: _row(key, model) for key in model["properties"] if key not in ("kind", "type")} for model in models]
    counts = Counter(row for own in rows for row in own.values())
    seen = dict.fromkeys(row for row, count in counts.items() if count == len(models))
    text = f"\n## {title}\n" + (f"\nAll of these take:\n{_table(list(seen))}" if seen else "")
    for model, own in zip(models, rows, strict=True):
        tags = [f"`{key}: {field['const']}`" for key, field in model["properties"].items() if "const" in field]
        repeated = [f"`{key}`" for key, row in own.items() if row in seen and counts[row] < len(models)]
        also = f" As above, it takes {', '.join(repeated)}." if repeated else ""
        text += f"\n### {tags[0] if tags else model['title']}\n\n{model['description']}{also}\n"
        text += _table([row for row in own.values() if row not in seen])
        seen |= dict.fromkeys(own.values())
    return text


def _table(rows: list[str]) -> str:
    return "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n" + "".join(rows) if rows else ""


def _row(key: str, model: dict[str, Any]) -> str:
    field = model["properties"][key]
    default = field.get("default")
    plain = default is not None and not isinstance(default, dict)
    shown = "" if key in model.get("required", []) else f"`{json.dumps(default)}`" if plain else "optional"
    meaning = field.get("description", "").replace("|", r"\|")
    return f"| `{key}` | {_value(field)} | {shown} | {meaning} |\n"


def _value(field: dict[str, Any]) -> str:
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "oneOf" in field:
        return f"[{field['$comment']}](#{field['$comment'].replace(' ', '-')}s)"
    if "anyOf" in field:
        return " or ".join(_value(member) for member in field["anyOf"] if member.get("type") != "null")
    if "enum" in field or "const" in field:
        return ", ".join(f"`{value}`" for value in field.get("enum", [field.get("const")]))
    inner = field.get("items") or field.get("additionalProperties")
    kind = field.get("format") or {"array": "list", **_TYPE_NAMES}.get(field.get("type", ""), field.get("type", "any"))
    bounds = ", ".join(f"{sign} {field[key]:g}" for key, sign in _BOUNDS.items() if key in field)
    return f"{kind} of {_value(inner)}" if isinstance(inner, dict) else f"{kind} {bounds}".strip()


def _choices(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        if "oneOf" in data:
            yield data
        for value in data.values():
            yield from _choices(value)


def _resolved(part: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    return dict(schema["$defs"][part["$ref"].rpartition("/")[2]]) if "$ref" in part else part


if __name__ == "__main__":
    print(reference_page())
