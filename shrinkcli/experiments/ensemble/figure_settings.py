"""`figures:`: what each figure of an ensemble shows."""

import math
from collections.abc import Collection
from typing import Annotated

from annotated_types import Ge, Le, Len
from pydantic import AfterValidator, Field

from shrinkcli.common.errors import SettingError, require_known, suggest
from shrinkcli.common.limits import MAX_SAMPLES
from shrinkcli.common.metrics import CURVE_FIGURES
from shrinkcli.config.settings import LabelText, Names, Settings

FIGURE_NAMES = [*CURVE_FIGURES, "final_taps", "zeroed_sensors", "plant", "echo_path"]


def _rising(limits: list[float]) -> list[float]:
    if limits[0] >= limits[1]:
        raise ValueError("should be [lowest, highest]")
    return limits


Limits = Annotated[list[Annotated[float, Ge(-1e15), Le(1e15)]], Len(2, 2), AfterValidator(_rising)]


class FigureSettings(Settings):
    """What one figure of an ensemble shows."""

    methods: Names | None = None
    """The methods to draw, in the order of the legend. Defaults to all."""
    xlim: Limits | None = None
    """The ends of the horizontal axis."""
    ylim: Limits | None = None
    """The ends of the vertical axis."""
    smooth: int | None = Field(None, ge=1, le=MAX_SAMPLES)
    """How many samples of a curve are averaged into one point. By default, a curve of over 1,000 has 250 points."""


class _Labelled(Settings):
    label: LabelText | None


class FigureChoices(Settings):
    """The part of a config that can change without running again."""

    figures: dict[str, FigureSettings]
    methods: dict[str, _Labelled]


def check_figures(figures: dict[str, FigureSettings], methods: Collection[str], samples: int) -> None:
    for name, settings in figures.items():
        if name not in FIGURE_NAMES:
            raise SettingError(f"figures.{name}", f"there is no such figure; {suggest(name, FIGURE_NAMES)}")
        require_known(f"figures.{name}.methods", settings.methods or [], methods)
        if settings.smooth and name not in CURVE_FIGURES:
            raise SettingError(f"figures.{name}.smooth", "only a curve over time can be smoothed")
        if (
            name in CURVE_FIGURES
            and settings.xlim
            and max(math.ceil(settings.xlim[0]), 1) > min(settings.xlim[1], samples)
        ):
            raise SettingError(f"figures.{name}.xlim", f"holds none of the samples, 1 to {samples}")
