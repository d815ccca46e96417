"""How typed settings are checked: the base model, and classes chosen by `type:`."""

import functools
import inspect
import typing
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import core_schema

from shrinkcli.common.errors import SettingError, blaming, suggest
from shrinkcli.common.maths import drawable
from shrinkcli.config.checking import requirement
from shrinkcli.config.inputs import InputFinder
from shrinkcli.config.registry import Registry, summary_line

Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)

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
        known = [setting.alias or name for name, setting in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if str(key).isdigit():
                raise SettingError(key, "unknown key; if it ends a number, write a decimal point, not a comma")
            if key not in known:
                if isinstance(getattr(getattr(cls, "__settings_of__", None), key, None), int | float | str):
                    raise SettingError(key, f"not a setting until the class annotates it, as in `{key}: float = ...`")
                raise SettingError(key, f"unknown key; {suggest(key, known)}")
        return given

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_truth_as_number(cls, given: Any, check: ValidatorFunctionWrapHandler) -> Any:
        value = check(given)
        if isinstance(given, bool) and not isinstance(value, bool):
            raise ValueError("should be a number, not true or false")
        return value


def validated(model: type[Model], data: Any, finder: InputFinder | None = None) -> Model:
    """The checked settings, or a SettingError for the first fault."""
    try:
        return model.model_validate(data, context=finder)
    except ValidationError as error:
        raise _first_fault(error, data) from None


def _first_fault(error: ValidationError, data: Any) -> SettingError:
    faults = error.errors()
    fault = faults[0]
    keys = _keys_in(data, fault["loc"])
    raised = fault.get("ctx", {}).get("error")
    if isinstance(raised, SettingError):
        return SettingError(".".join([*keys, raised.key]), raised.cause)
    if fault["type"] == "missing":
        return SettingError(".".join([*keys, str(fault["loc"][-1])]), "missing; add this key")
    if raised:
        return SettingError(".".join(keys), str(raised))
    here = [other for other in faults if _keys_in(data, other["loc"]) == keys]
    return SettingError(".".join(keys), f"should be {requirement(here)}")


def _keys_in(data: Any, location: tuple[Any, ...]) -> list[str]:
    """The part of pydantic's location that is in the data; the rest names members of unions."""
    keys = []
    for key in location:
        if not ((isinstance(data, dict) and key in data) or (isinstance(data, list) and isinstance(key, int))):
            break
        keys.append(str(key))
        data = data[key]
    return keys


Name = Annotated[str, Field(min_length=1, max_length=200)]
Names = Annotated[
    list[Name],
    Field(min_length=1),
    BeforeValidator(lambda given: given if isinstance(given, list) else [given], list[Name] | Name),
]


LabelText = Annotated[Name, AfterValidator(drawable)]


class Deferred(Settings):
    """Stands in a config for a method's setting whose value the run itself finds. Its first field names it."""

    @classmethod
    def serves(cls, type_name: str, key: str) -> bool:
        """Whether it may stand for this setting of this type."""
        return True

    def candidates(self) -> list[Any]:
        """Values that it may take, to be checked as the setting's own would be."""
        raise NotImplementedError


@dataclass(frozen=True)
class Choice(Generic[Item]):
    """A registered class and the arguments for its constructor."""

    name: str
    cls: Callable[..., Item]
    arguments: dict[str, Any]
    label: str | None = None
    """What reports call a method, in place of its name."""
    deferred: dict[str, Deferred] = field(default_factory=dict)
    """The settings that the run has yet to find. Meanwhile `arguments` holds a valid value for each."""

    def build(self) -> Item:
        return self.cls(**self.arguments)

    def settled(self, values: dict[str, Any]) -> "Choice[Item]":
        """With these values in place of deferred settings. Raises a SettingError for one outside its range."""
        if not values:
            return self
        checked = validated(_model_of(self.name, self.cls, False), {"type": self.name} | self.arguments | values)
        rest = {key: one for key, one in self.deferred.items() if key not in values}
        return replace(self, arguments=self.arguments | {key: getattr(checked, key) for key in values}, deferred=rest)


@dataclass(frozen=True, eq=False)
class ChosenFrom:
    """Marks a `Choice` field: the key `type` picks a class of the registry, whose signature checks the rest."""

    registry: Registry[Any]
    deferring: tuple[type[Deferred], ...] = ()
    """What may stand in place of a setting's value."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        write = core_schema.plain_serializer_function_ser_schema(self._write, info_arg=True)
        return core_schema.with_info_plain_validator_function(self._read, serialization=write)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        classes: dict[str, Any] = dict(self.registry)
        models = [_model_of(name, cls, self.registry.labelled) for name, cls in classes.items()]
        for model in models:
            model.model_rebuild()
        members = [handler(model.__pydantic_core_schema__) for model in models]
        if self.deferring:
            members = [self._with_deferred(*pair, handler) for pair in zip(classes, members, strict=True)]
        return {"$comment": self.registry.noun, "oneOf": members}

    def _with_deferred(self, name: str, member: dict[str, Any], handler: Any) -> dict[str, Any]:
        """A copy of a class's schema in which each setting may also be deferred."""
        described = handler.resolve_ref_schema(member)
        properties, cls = dict(described["properties"]), typing.cast(Any, self.registry[name])
        for key in _parameters(cls):
            forms = [form for form in self.deferring if form.serves(name, key)]
            for form in forms:
                form.model_rebuild()
            notes = {note: properties[key][note] for note in ("default", "description") if note in properties[key]}
            others = [handler(form.__pydantic_core_schema__) for form in forms]
            properties[key] = notes | {"anyOf": [properties[key], *others]}
        return dict(described) | {"properties": properties}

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
        deferred = {key: one for key in _parameters(cls) if (one := self._deferred(name, key, given.get(key)))}
        given = given | {key: one.candidates()[0] for key, one in deferred.items()}
        checked = _model_of(name, cls, self.registry.labelled).model_validate(given, context=info.context)
        arguments = {key: getattr(checked, key) for key in given if key in _parameters(cls)}
        label = None if "label" in arguments else getattr(checked, "label", None)
        choice = Choice(name, cls, arguments, label, deferred)
        choice.build()
        return choice

    def _deferred(self, name: str, key: str, given: Any) -> Deferred | None:
        if not isinstance(given, dict):
            return None
        for form in self.deferring:
            if next(iter(form.model_fields)) in given and form.serves(name, key):
                with blaming(key):
                    return validated(form, given)
        if "tune" in given:
            raise SettingError(key, "only the filters of an ensemble can be tuned; to try several values, use `sweep`")
        return None

    def _write(self, choice: Choice[Any], info: SerializationInfo) -> dict[str, Any]:
        label = {"label": choice.label} if choice.label else {}
        given: dict[str, Any] = {"type": choice.name} | label | choice.arguments
        model = _model_of(choice.name, choice.cls, self.registry.labelled).model_construct(**given)
        # An unset None says nothing, and an object or NaN, which users' classes may default to, has no YAML form.
        plain = {key for key, value in model if isinstance(value, str | int | float | list | tuple) and value == value}
        keys = set(given) if info.exclude_unset else plain | set(given)
        deferred = {key: one.model_dump(mode="json") for key, one in choice.deferred.items()}
        return model.model_dump(mode="json", include=keys, by_alias=True, warnings=False) | deferred


@functools.cache
def _parameters(cls: Any) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(cls).parameters
    return {key: one for key, one in parameters.items() if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}


@functools.cache
def _model_of(name: str, cls: Any, labelled: bool) -> type[Settings]:
    hints = typing.get_type_hints(cls, include_extras=True)
    fields: dict[str, Any] = {"type": (Literal[name], ...)}
    if labelled:
        fields["label"] = (LabelText | None, Field(None, description=_LABEL_HELP))
    for key, parameter in _parameters(cls).items():
        fields[key] = (hints.get(key, Any), ... if parameter.default is parameter.empty else parameter.default)
    # A user's class may call a parameter `copy` or `json`, which shadows pydantic's but does no harm here.
    with warnings.catch_warnings(action="ignore"):
        model: Any = create_model(name, __base__=Settings, __doc__=summary_line(cls), **fields)
    model.__settings_of__ = cls  # where the schema finds the fields' docstrings
    return typing.cast(type[Settings], model)
