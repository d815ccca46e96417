"""Names by which configs refer to classes."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")


class Registry(dict[str, type[Item]], Generic[Item]):
    """Maps the `type:` of a config to a class whose constructor's parameters are its other keys."""

    def __init__(self, noun: str, classes: dict[str, type[Item]], base: type | None = None) -> None:
        super().__init__(classes)
        self.noun, self._base = noun, base
        self._built_in = frozenset(classes)
        _REGISTRIES.append(self)

    @property
    def labelled(self) -> bool:
        """Whether its classes are methods, to which a config may give a `label`."""
        return self.noun in ("filter", "estimator")

    def added(self) -> list[str]:
        """The names that users have registered."""
        return [name for name in self if name not in self._built_in]

    def register(self, name: str) -> Callable[[type[Item]], type[Item]]:
        """Return a class decorator that makes the class available as `type: name`."""
        if not isinstance(name, str):
            raise TypeError('register takes the name that configs will use: @register("my_name")')
        if name in self._built_in:
            raise ValueError(f"{name!r} is a built-in {self.noun}; choose another name")

        def add(cls: type[Item]) -> type[Item]:
            if self._base and not (isinstance(cls, type) and issubclass(cls, self._base)):
                raise TypeError(f"a {self.noun} is a subclass of {self._base.__name__}")
            if not callable(cls):
                raise TypeError(f"register a class, or a function that makes the {self.noun}, not the object itself")
            self[name] = cls
            return cls

        return add


_REGISTRIES: list[Registry[Any]] = []


def added_classes() -> dict[tuple[str, str], type]:
    """What users have registered in this process, by noun and name."""
    return {(registry.noun, name): registry[name] for registry in _REGISTRIES for name in registry.added()}


def summary_line(cls: Any) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0]


def make_keyword_dataclass(cls: type) -> None:
    """Turn a subclass's annotated fields into its settings, whether or not it has a `@dataclass` of its own."""
    if inspect.get_annotations(cls):
        fields = {name: value for name, value in vars(cls).items() if isinstance(value, dataclasses.Field)}
        dataclasses.dataclass(cls, kw_only=True, eq=False)
        for name, field in fields.items():
            if field.default is dataclasses.MISSING:  # removed by now, and its own decorator will look for it
                setattr(cls, name, field)
