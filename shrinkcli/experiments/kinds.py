"""The kinds of experiment. Each is imported only when a config asks for it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from shrinkcli.common.errors import SettingError, suggest

if TYPE_CHECKING:
    from shrinkcli.experiments.base import Experiment

KINDS = {
    "ensemble": "ensemble.experiment:Ensemble",
    "selection": "selection.experiment:Selection",
    "regression_ensemble": "regression_ensemble:RegressionEnsemble",
    "identification": "identification.experiment:Identification",
    "geometry": "geometry:Geometry",
}


def kind_class(kind: Any) -> type["Experiment"]:
    if str(kind) not in KINDS:
        cause = "missing" if kind is None else f"unknown kind {kind!r}"
        raise SettingError("kind", f"{cause}; {suggest(kind, KINDS)}")
    found: type[Experiment] = resolve_name(f"shrinkcli.experiments.{KINDS[kind]}")
    return found
