"""Simulated signals for adaptive filters, one scenario to a file."""

from shrinkcli.config.registry import Registry
from shrinkcli.sources.scenarios.base import Scenario, Segment
from shrinkcli.sources.scenarios.faulty_sensors import FaultySensors
from shrinkcli.sources.scenarios.g168 import G168
from shrinkcli.sources.scenarios.piecewise import Piecewise
from shrinkcli.sources.scenarios.plant_file import PlantFile
from shrinkcli.sources.scenarios.sparse_plant import SparsePlant

SCENARIOS = Registry[Scenario](
    "scenario",
    {
        "faulty_sensors": FaultySensors,
        "g168": G168,
        "sparse_plant": SparsePlant,
        "plant_file": PlantFile,
        "piecewise": Piecewise,
    },
    base=Scenario,
)
register = SCENARIOS.register

__all__ = [
    "G168",
    "SCENARIOS",
    "FaultySensors",
    "Piecewise",
    "PlantFile",
    "Scenario",
    "Segment",
    "SparsePlant",
    "register",
]
