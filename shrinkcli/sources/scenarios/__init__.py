"""Simulated signals for adaptive filters, one scenario to a file."""

from typing import TYPE_CHECKING

from shrinkcli.config.registry import Registry

if TYPE_CHECKING:
    from shrinkcli.sources.scenarios.base import Scenario as Scenario
    from shrinkcli.sources.scenarios.base import Segment as Segment
    from shrinkcli.sources.scenarios.delay_line import DelayLine as DelayLine

SCENARIOS: Registry["Scenario"] = Registry(
    "scenario",
    {
        "faulty_sensors": ("faulty_sensors:FaultySensors", "Gaussian readings from many sensors, some faulty."),
        "g168": ("g168:G168", "One of the eight telephone echo paths of ITU-T G.168."),
        "sparse_plant": ("sparse_plant:SparsePlant", "A few Gaussian taps at random places."),
        "plant_file": ("plant_file:PlantFile", "An impulse response from a one-column CSV, WAV or FLAC file."),
        "piecewise": ("piecewise:Piecewise", "A plant for each stretch of samples."),
    },
    package=__name__,
    base="base:Scenario",
)
register = SCENARIOS.register

__getattr__, __dir__, __all__ = SCENARIOS.exports("base:Scenario", "base:Segment", "delay_line:DelayLine")
__all__ += ["SCENARIOS", "register"]
