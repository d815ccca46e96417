"""How typed settings are checked: the base model, and classes chosen by `type:`."""

import functools
import inspect
import typing
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializationInfo,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import core_schema

from shrinkcli.errors import SettingError, suggest
from shrinkcli.inputs import InputFinder
from shrinkcli.registry import Registry

Item = TypeVar("Item")

_LABEL_HELP = (
    "What legends, tables and verdicts call this method. Maths goes between dollar signs, and `{key}` stands for "
    "the value of that setting."
)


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
    label: str | None = None
    """What reports call a method, in place of its name."""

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
        models = [_model_of(name, cls, self.registry.labelled) for name, cls in classes.items()]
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
        if isinstance(info.context, InputFinder) and name in self.registry.added():
            info.context.users_code = True
        checked = _model_of(name, cls, self.registry.labelled).model_validate(given, context=info.context)
        arguments = {key: getattr(checked, key) for key in given if key in _parameters(cls)}
        choice = Choice(name, cls, arguments, None if "label" in arguments else getattr(checked, "label", None))
        choice.build()
        return choice

    def _write(self, choice: Choice[Any], info: SerializationInfo) -> dict[str, Any]:
        label = {"label": choice.label} if choice.label else {}
        given: dict[str, Any] = {"type": choice.name} | label | choice.arguments
        model = _model_of(choice.name, choice.cls, self.registry.labelled).model_construct(**given)
        # An unset None says nothing, and an object or NaN, which users' classes may default to, has no YAML form.
        plain = {key for key, value in model if isinstance(value, str | int | float | list | tuple) and value == value}
        keys = set(given) if info.exclude_unset else plain | set(given)
        return model.model_dump(mode="json", include=keys, warnings=False)


@functools.cache
def _parameters(cls: Any) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(cls).parameters
    return {key: one for key, one in parameters.items() if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}


@functools.cache
def _model_of(name: str, cls: Any, labelled: bool) -> type[Settings]:
    hints = typing.get_type_hints(cls, include_extras=True)
    fields: dict[str, Any] = {"type": (Literal[name], ...)}
    if labelled:
        fields["label"] = (Name | None, Field(None, description=_LABEL_HELP))
    for key, parameter in _parameters(cls).items():
        fields[key] = (hints.get(key, Any), ... if parameter.default is parameter.empty else parameter.default)
    # A user's class may call a parameter `copy` or `json`, which shadows pydantic's but does no harm here.
    with warnings.catch_warnings(action="ignore"):
        model: Any = create_model(name, __base__=Settings, __doc__=summary_line(cls), **fields)
    model.__settings_of__ = cls  # where the schema finds the fields' docstrings
    return typing.cast(type[Settings], model)


def summary_line(cls: Any) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0]
