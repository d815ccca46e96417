"""Names by which configs refer to classes. A built-in class is imported only when it is used."""

import dataclasses
import inspect
from collections import UserDict
from collections.abc import Callable, Container, Mapping
from pkgutil import resolve_name
from typing import Any, TypeVar

Item = TypeVar("Item")
BuiltIn = tuple[str, str]


class Registry(UserDict[str, type[Item]]):
    """Maps the `type:` of a config to a class whose constructor's parameters are its other keys.

    A built-in entry may be a pair: its place within the registry's package, `module:Class`, and its summary.
    """

    def __init__(
        self, noun: str, entries: Mapping[str, type[Item] | BuiltIn], package: str = "", base: str | None = None
    ) -> None:
        self.noun, self._package, self._base = noun, package, base
        self.data: dict[str, Any] = dict(entries)
        self._built_in = frozenset(entries)
        _REGISTRIES.append(self)

    def __getitem__(self, name: str) -> type[Item]:
        entry: type[Item] | BuiltIn = self.data[name]
        return self._import(entry[0]) if isinstance(entry, tuple) else entry

    def summaries(self) -> dict[str, str]:
        return {name: one[1] if isinstance(one, tuple) else summary_line(one) for name, one in self.data.items()}

    def exports(self, *others: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
        """The package's `__getattr__`, `__dir__` and `__all__`: the built-in classes, and the other places given."""
        built_in = [entry[0] for entry in self.data.values() if isinstance(entry, tuple)]
        places = {place.partition(":")[2]: place for place in [*built_in, *others]}
        names = list(places)

        def attribute(name: str) -> Any:
            if name not in places:
                raise AttributeError(f"module {self._package!r} has no attribute {name!r}")
            return self._import(places[name])

        return attribute, names.copy, names

    def _import(self, place: str) -> Any:
        return resolve_name(f"{self._package}.{place}")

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
            base = self._base and self._import(self._base)
            if base and not (isinstance(cls, type) and issubclass(cls, base)):
                raise TypeError(f"a {self.noun} is a subclass of {base.__name__}")
            if not callable(cls):
                raise TypeError(f"register a class, or a function that makes the {self.noun}, not the object itself")
            self[name] = cls
            return cls

        return add


_REGISTRIES: list[Registry[Any]] = []


def added_classes() -> dict[tuple[str, str], type]:
    """What users have registered in this process, by noun and name."""
    return {(registry.noun, name): registry[name] for registry in _REGISTRIES for name in registry.added()}


def remove_classes(keys: Container[tuple[str, str]]) -> None:
    for registry in _REGISTRIES:
        for name in registry.added():
            if (registry.noun, name) in keys:
                del registry[name]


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
