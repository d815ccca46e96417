"""The settings of a sweep besides its grid."""

from typing import Any

from pydantic import Field

from shrinkcli.config.settings import Name, Settings


class NamedPoint(Settings):
    """A point of the grid that is run whatever the sample holds."""

    at: dict[str, Any] = Field(default_factory=dict)
    """Its value on each axis, by the axis's first key. An axis that is left out takes its first value."""
    searched: bool = False
    """It was found by looking for a match with the paper, which the reports then say."""


class SweepOptions(Settings):
    """How a sweep is sampled, stored and worded."""

    sample: int | None = Field(None, ge=1)
    """Run only this many points of the grid, drawn at random but the same each time."""
    include: dict[Name, NamedPoint] = Field(default_factory=dict)
    """Points by name, which are run besides the sample."""
    curves: bool = True
    """Keep the learning curves of each point."""
    table: list[str] = Field(default_factory=list)
    """The metrics of the table for a paper, and of the figures. With just one, each method gets a column."""
    readings: bool = False
    """The axes are settings that a paper leaves open. Each point is then a reading, and is judged as its run ends."""
    names: dict[str, Name] = Field(default_factory=dict)
    """What sentences and figures call each axis, by its first key."""
    value_names: dict[str, list[Name]] = Field(default_factory=dict)
    """What they call each value of an axis, in its order."""
