"""Simulated signals for adaptive filters, one scenario to a file."""

from typing import TYPE_CHECKING

from shrinkcli.config.registry import BuiltIn, Registry

if TYPE_CHECKING:
    from shrinkcli.sources.scenarios.base import Scenario as Scenario
    from shrinkcli.sources.scenarios.base import Segment as Segment
    from shrinkcli.sources.scenarios.delay_line import DelayLine as DelayLine

SCENARIOS: Registry["Scenario"] = Registry(
    "scenario",
    {
        "faulty_sensors": BuiltIn(
            "faulty_sensors:FaultySensors",
            "Gaussian readings from many sensors, some faulty, through a plant drawn from U(0, 1) for each run.",
        ),
        "g168": BuiltIn("g168:G168", "One of the eight telephone echo paths of ITU-T G.168."),
        "sparse_plant": BuiltIn(
            "sparse_plant:SparsePlant",
            "A few Gaussian taps at random places, of norm 1, drawn anew for each run and at `change_at`.",
        ),
        "plant_file": BuiltIn("plant_file:PlantFile", "An impulse response from a one-column CSV, WAV or FLAC file."),
        "piecewise": BuiltIn("piecewise:Piecewise", "A plant for each stretch of samples."),
    },
    package=__name__,
    base="base:Scenario",
)
register = SCENARIOS.register

__getattr__, __dir__, __all__ = SCENARIOS.exports("base:Scenario", "base:Segment", "delay_line:DelayLine")
__all__ += ["SCENARIOS", "register"]
