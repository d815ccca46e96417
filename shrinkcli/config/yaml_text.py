"""YAML with the numbers of version 1.2 (1e-3 is one, 010 is ten), no repeated keys, and bounded size."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from shrinkcli.common.errors import InputError
from shrinkcli.common.limits import MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES

_WHOLE = re.compile(r"[-+]?\d{1,30}(_\d{3}){0,9}$")
_REAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
_FIXES = {
    "'\\t'": "indent with spaces, not tabs",
    "'`'": "remove the ``` lines",
    "mapping values": "a colon is out of place; check the indent, use plain spaces, and quote text that has a colon",
}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
# These name columns or a sheet, and the column 1.10 or 007 is not the column 1.1 or 7.
_NAMING_KEY = re.compile(
    r"(sweep\.)?(data\.(target|exclude|categorical|groups|sheet)|keep|(output_)?channel|.+\.selected)(\.\d+)*"
)


@dataclass
class Document:
    """Plain data, and the line of each dotted key."""

    source: str
    data: Any = None
    lines: dict[str, int] = field(default_factory=dict)


def read_yaml(path: Path) -> Document:
    with path.open("rb") as file:
        content = file.read(MAX_YAML_BYTES + 1)
    if len(content) > MAX_YAML_BYTES:
        raise InputError(f"{path}: a config may have at most {MAX_YAML_BYTES:,} bytes; is this the right file?")
    return parse_yaml(content, str(path))


def parse_yaml(content: str | bytes, source: str, keys: tuple[str, ...] = ()) -> Document:
    """`keys` are those above the content, if it is part of a config."""
    document = Document(source)
    try:
        reader = _Reader(content, document)
        root = reader.get_single_node()
        document.data = None if root is None else reader.convert(root, keys)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = next((fix for sign, fix in _FIXES.items() if sign in str(error.problem)), error.problem)
        raise InputError(f"{source}, line {line}: {' '.join(filter(None, [error.context, cause]))}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source}: not UTF-8 text at byte {error.position}; save it as UTF-8") from None
    return document


def format_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Writer, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


class _Reader(yaml.BaseLoader):
    def __init__(self, content: str | bytes, document: Document) -> None:
        super().__init__(content)
        self.document = document
        self.depth = self.values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        self.depth += 1
        self._limit_depth(self.depth, event)
        if getattr(event, "tag", None):
            raise _problem(event, f"the tag {event.tag} is not allowed: a config is plain data")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def convert(self, node: yaml.Node, keys: tuple[str, ...]) -> Any:
        self.values += 1
        if self.values > MAX_YAML_VALUES:
            raise _problem(node, f"more than the limit of {MAX_YAML_VALUES:,} values, with aliases written out")
        self._limit_depth(len(keys), node)
        self.document.lines.setdefault(".".join(keys), node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            value = node.value if node.style else _plain_value(node.value)
            is_respelt = type(value) in (int, float) and str(value) != node.value
            return node.value if is_respelt and _NAMING_KEY.fullmatch(".".join(keys)) else value
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, (*keys, str(index))) for index, item in enumerate(node.value)]
        return self._convert_mapping(node, keys)

    def _convert_mapping(self, node: yaml.Node, keys: tuple[str, ...]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            key = key_node.value
            if not isinstance(key, str):
                raise _problem(key_node, "a key should be a word, not a list or mapping")
            if key in first_lines:
                raise _problem(key_node, f"the key {key!r} is repeated from line {first_lines[key]}; rename one")
            first_lines[key] = self.document.lines[".".join((*keys, key))] = key_node.start_mark.line + 1
            mapping[key] = self.convert(value_node, (*keys, key))
        if isinstance(mapping.get("<<"), dict):
            return mapping.pop("<<") | mapping
        return mapping

    @staticmethod
    def _limit_depth(depth: int, place: Any) -> None:
        if depth > MAX_YAML_DEPTH:
            raise _problem(place, f"nested deeper than the limit of {MAX_YAML_DEPTH} levels")


class _Writer(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        looks_like_other = not isinstance(_plain_value(data), str)
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="'" if looks_like_other else None)

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Writer.add_representer(str, _Writer.represent_str)


def _plain_value(text: str) -> Any:
    if _WHOLE.match(text):
        return int(text)
    if _REAL.match(text):
        return float(text)
    return _WORDS.get(text.lower(), text)


def _problem(place: Any, cause: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=place.start_mark)
