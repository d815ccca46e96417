"""Filters as a config names them."""

from typing import Annotated

import numpy as np
from pydantic import Field

from shrinkcli.common.errors import blaming
from shrinkcli.config.settings import Choice, ChosenFrom, Name
from shrinkcli.filters import FILTERS, Filter

FilterMethods = Annotated[dict[Name, Annotated[Choice[Filter], ChosenFrom(FILTERS)]], Field(min_length=1)]

# A filter whose error ends 40 dB above the signal has diverged, even if nothing overflowed.
DIVERGED_POWER_RATIO = 1e4


def build_filter(method: Choice[Filter], taps: int, seed: list[int]) -> Filter:
    adaptive = method.build()
    adaptive.taps, adaptive.rng_seed = taps, seed
    return adaptive


def check_filters(methods: dict[str, Choice[Filter]], taps: int, plant: np.ndarray | None) -> None:
    """Refuse settings that do not fit this many taps, that need a plant where none is known, or a real one."""
    for name, method in methods.items():
        with blaming(f"methods.{name}"):
            if method.arguments.get("taps") not in (None, taps):
                raise ValueError(f"taps should be {taps}, as in the experiment, or left out")
            adaptive = build_filter(method, taps, [0])
            if plant is not None and np.iscomplexobj(plant) and not adaptive.supports_complex:
                raise ValueError(f"{method.name} takes no complex signals with these settings; change or remove it")
            if plant is not None:
                adaptive.reveal(plant.copy())
            elif adaptive.needs_plant:
                raise ValueError("needs the true plant, which only a simulation knows")
            adaptive.run(np.empty((0, taps)), np.empty(0))


def state_bytes(methods: dict[str, Choice[Filter]], taps: int) -> int:
    return sum(method.build().state_bytes(taps) for method in methods.values())
