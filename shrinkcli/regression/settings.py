"""Check an estimator's settings against the types of its fields."""

import dataclasses
import functools
from typing import Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError


def check_settings(estimator: Any) -> None:
    cls: type = type(estimator)
    for name, adapter in _adapters(cls).items():
        value = getattr(estimator, name)
        try:
            adapter.validate_python(value.item() if isinstance(value, np.generic) else value)
        except ValidationError as error:
            allowed = ", or ".join(problem["msg"].removeprefix("Input should ") for problem in error.errors())
            raise ValueError(f"{cls.__name__}: {name} should {allowed}; got {value!r}") from None


@functools.cache
def _adapters(cls: type) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(cls, include_extras=True)
    config = ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True)
    return {field.name: TypeAdapter(hints[field.name], config=config) for field in dataclasses.fields(cls)}
