"""The JSON Schema of configs, with each field's docstring as its description."""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from shrinkcli.experiments.kinds import KINDS, kind_class


def config_schema() -> dict[str, Any]:
    kinds = [kind_class(kind) for kind in KINDS]
    references, schema = models_json_schema([(kind, "validation") for kind in kinds], schema_generator=_Described)
    extending = {
        "required": ["extends"],
        "properties": {"extends": {"type": "string", "description": "A config whose settings this one inherits."}},
    }
    head = {"$schema": _Described.schema_dialect, "title": "shrink config", "type": "object"}
    return head | {"anyOf": [*references.values(), extending]} | schema


class _Described(GenerateJsonSchema):
    ignored_warning_kinds = frozenset({"skipped-choice", "non-serializable-default"})  # type: ignore[assignment]

    def model_schema(self, schema: Any) -> dict[str, Any]:
        described = super().model_schema(schema)
        texts = _field_docstrings(getattr(schema["cls"], "__settings_of__", schema["cls"]))
        for key, field in described["properties"].items():
            if key in texts:
                field["description"] = texts[key]
        return described

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}  # a plug-in's field of a type that JSON lacks

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _field_docstrings(cls: Any) -> dict[str, str]:
    texts = {}
    for ancestor in reversed(getattr(cls, "__mro__", [])):
        if ancestor.__module__.startswith("shrinkcli"):
            (definition,) = ast.parse(textwrap.dedent(inspect.getsource(ancestor))).body
            for pair in pairwise(getattr(definition, "body", [])):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(text))):
                        texts[key] = " ".join(text.split())
    return texts
