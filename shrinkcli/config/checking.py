"""The one check of settings against their type annotations, and its wording.

Configs, filters and estimators all state their ranges as annotations, and pydantic judges them.
"""

import dataclasses
import functools
import inspect
import re
from collections.abc import Sequence
from typing import Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

_STRICT = ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True)
_SCALAR = bool | int | float | str | None
# By the start of pydantic's error code, which is stable where its English is not.
_REQUIREMENTS = {
    "greater_than_equal": "at least {ge}",
    "greater_than": "above {gt}",
    "less_than_equal": "at most {le}",
    "less_than": "below {lt}",
    "finite_number": "a finite number",
    "float_": "a number",
    "int_": "a whole number",
    "bool_": "true or false",
    "literal_error": "{expected}",
    "string_too_short": "text of at least {min_length} characters",
    "string_too_long": "text of at most {max_length} characters",
    "string_pattern": "text of the form {pattern}",
    "string_": "text",
    "path_": "a file's path",
    "too_short": "at least {min_length} long",
    "too_long": "at most {max_length} long",
    "list_": "a list",
    "tuple_": "a list",
    "dict_": "a mapping of keys to values",
    "model_": "a mapping of keys to values",
    "is_instance_of": "of the class {class}",
}


def check_settings(settings: Any) -> dict[str, Any]:
    """Refuse a dataclass whose number, word or flag is outside its annotation; return these as plain Python values.

    A field that holds an array or an object, and may, is left for the class to check.
    """
    plain = {}
    for name, (default, adapter, only_scalars) in _validators(type(settings)).items():  # type: ignore[arg-type]
        given = getattr(settings, name)
        value = given.item() if isinstance(given, np.generic) else given
        if only_scalars or isinstance(value, _SCALAR):
            try:
                plain[name] = adapter.validate_python(value)
            except ValidationError as error:
                if given is not default:  # as in `limit: float = None`, which a user's class may have
                    raise ValueError(f"{name} must be {requirement(error.errors())}") from None
    return plain


def requirement(faults: Sequence[ErrorDetails]) -> str:
    """What a value should have been, and what it was. A union of types has one fault for each member."""
    wanted = " or ".join(dict.fromkeys(map(_wanted, faults)))
    given = "empty" if faults[0]["input"] is None else " ".join(repr(faults[0]["input"]).split())[:60]
    hint = "; write a decimal point" if re.fullmatch(r"'-?\d+,\d+'", given) else ""
    return f"{wanted}, not {given}{hint}"


def _wanted(fault: ErrorDetails) -> str:
    form = next((form for code, form in _REQUIREMENTS.items() if fault["type"].startswith(code)), "of another type")
    limits = {key: f"{value:g}" if isinstance(value, float) else value for key, value in fault.get("ctx", {}).items()}
    return form.format_map(limits)


@functools.cache
def _validators(cls: Any) -> dict[str, tuple[Any, TypeAdapter[Any], bool]]:
    validators = {}
    for field in dataclasses.fields(cls):
        owner = next(base for base in cls.__mro__ if field.name in inspect.get_annotations(base))
        # One field at a time, so that a name imported only for type checkers hides no other field.
        alone = type("Field", (), {"__annotations__": {"hint": field.type}, "__module__": owner.__module__})
        try:
            adapter: TypeAdapter[Any] = TypeAdapter(get_type_hints(alone, include_extras=True)["hint"], config=_STRICT)
        except Exception:  # an annotation that cannot be resolved states no range
            continue
        if field.init:
            validators[field.name] = field.default, adapter, _only_scalars(adapter.core_schema)
    return validators


def _only_scalars(schema: Any) -> bool:
    if schema["type"] == "union":
        return all(map(_only_scalars, schema["choices"]))
    if schema["type"] == "nullable":
        return _only_scalars(schema["schema"])
    return schema["type"] in ("bool", "int", "float", "str", "literal", "none")
