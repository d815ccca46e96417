"""How typed settings are checked: the base model, file paths, and classes chosen by `type:`."""

import functools
import inspect
import os
import typing
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import core_schema

from shrinkcli.errors import SettingError, suggest
from shrinkcli.registry import Registry

Item = TypeVar("Item")

# A user's class may call a parameter `copy` or `json`, which does no harm here.
warnings.filterwarnings("ignore", 'Field name .* shadows an attribute in parent "Settings"')


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        arbitrary_types_allowed=True,
        protected_namespaces=(),
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        """Comes before the other checks, which would call a misspelt key missing."""
        for key in given if isinstance(given, dict) else ():
            if str(key).isdigit():
                raise SettingError(key, "unknown key; if it ends a number, write a decimal point, not a comma")
            if key not in cls.model_fields:
                if isinstance(getattr(getattr(cls, "__settings_of__", None), key, None), int | float | str):
                    raise SettingError(key, f"not a setting until the class annotates it, as in `{key}: float = ...`")
                raise SettingError(key, f"unknown key; {suggest(key, cls.model_fields)}")
        return given

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_truth_as_number(cls, given: Any, check: ValidatorFunctionWrapHandler) -> Any:
        value = check(given)
        if isinstance(given, bool) and not isinstance(value, bool):
            raise ValueError("should be a number, not true or false")
        return value


def _find_file(path: Path, info: ValidationInfo) -> Path:
    context = info.context or {}
    found = Path(context.get("folder", ""), path.expanduser()).resolve()
    if not found.is_file():
        raise ValueError(f"there is no file {found}; a path in a config starts from the config's folder")
    context.get("files", []).append(found)
    return found


def _write_path(path: Path, info: SerializationInfo) -> str:
    """Relative where the two share a folder, so that a project can move and a report names no home folder."""
    folder = (info.context or {}).get("folder")
    if folder and folder.parts[:2] == path.parts[:2]:
        return Path(os.path.relpath(path, folder)).as_posix()
    return str(path)


InputFile = Annotated[Path, AfterValidator(_find_file), PlainSerializer(_write_path)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Names = Annotated[
    list[Name],
    Field(min_length=1),
    BeforeValidator(lambda given: given if isinstance(given, list) else [given], list[Name] | Name),
]


@dataclass(frozen=True)
class Choice(Generic[Item]):
    """A registered class and the arguments for its constructor."""

    name: str
    cls: Callable[..., Item]
    arguments: dict[str, Any]

    def build(self) -> Item:
        return self.cls(**self.arguments)


@dataclass(frozen=True, eq=False)
class ChosenFrom:
    """Marks a `Choice` field: the key `type` picks a class of the registry, whose signature checks the rest."""

    registry: Registry[Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        write = core_schema.plain_serializer_function_ser_schema(self._write, info_arg=True)
        return core_schema.with_info_plain_validator_function(self._read, serialization=write)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        classes: dict[str, Any] = self.registry
        models = [_model_of(name, cls) for name, cls in classes.items()]
        for model in models:
            model.model_rebuild()
        return {"$comment": self.registry.noun, "oneOf": [handler(model.__pydantic_core_schema__) for model in models]}

    def _read(self, given: Any, info: ValidationInfo) -> Choice[Any]:
        noun = self.registry.noun
        if not isinstance(given, dict) or "type" not in given:
            raise ValueError(f"needs the key 'type', as in {{type: {next(iter(self.registry))}}}")
        name = str(given["type"])
        if name not in self.registry:
            raise SettingError(
                "type", f"unknown {noun} {name!r} (your own needs --plugin); {suggest(name, self.registry)}"
            )
        cls: Any = self.registry[name]
        checked = _model_of(name, cls).model_validate(given, context=info.context)
        choice = Choice(name, cls, {key: getattr(checked, key) for key in given if key != "type"})
        choice.build()
        return choice

    @staticmethod
    def _write(choice: Choice[Any], info: SerializationInfo) -> dict[str, Any]:
        model = _model_of(choice.name, choice.cls).model_construct(type=choice.name, **choice.arguments)
        # An unset None says nothing, and an object or NaN, which users' classes may default to, has no YAML form.
        plain = {key for key, value in model if isinstance(value, str | int | float | list | tuple) and value == value}
        return model.model_dump(
            mode="json", include=plain | set(choice.arguments), context=info.context, warnings=False
        )


@functools.cache
def _model_of(name: str, cls: Any) -> type[Settings]:
    hints = typing.get_type_hints(cls, include_extras=True)
    fields: dict[str, Any] = {"type": (Literal[name], ...)}
    for key, parameter in inspect.signature(cls).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        default = ... if parameter.default is parameter.empty else parameter.default
        fields[key] = (hints.get(key, Any), default)
    model: Any = create_model(name, __base__=Settings, __doc__=summary_line(cls), **fields)
    model.__settings_of__ = cls  # where the schema finds the fields' docstrings
    return typing.cast(type[Settings], model)


def summary_line(cls: Any) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0]
