"""`shrink select` and `shrink identify` only build a config."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shrinkcli.errors import InputError, suggest
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.config.loading import make_experiment
from shrinkcli.experiments.config.yaml_text import Document
from shrinkcli.experiments.storage.files import Stored, read_summary
from shrinkcli.experiments.storage.folder import default_folder
from shrinkcli.registry import Registry


def selection(
    table: Path, target: str, options: dict[str, Any], methods: Sequence[str], overrides: Sequence[str]
) -> Experiment:
    from shrinkcli.experiments.kinds.regression_methods import PAPER_METHODS
    from shrinkcli.regression import ESTIMATORS

    config = _named(table.stem, target, f"What predicts {target} in {table.name}") | {
        "kind": "selection",
        "data": {"type": "file", "path": str(table), "target": target} | _given(options),
        "methods": _chosen(methods, PAPER_METHODS, ESTIMATORS),
    }
    return make_experiment(Document("select", config), Path(), overrides)


def identification(
    first: Path, second: Path, options: dict[str, Any], methods: Sequence[str], overrides: Sequence[str]
) -> Experiment:
    from shrinkcli.experiments.kinds.identification.experiment import DEFAULT_METHODS, PRESETS
    from shrinkcli.filters import FILTERS

    config = _named(first.stem, second.stem, f"The response from {first.name} to {second.name}") | {
        "kind": "identification",
        "input": str(first),
        "output": str(second),
        "methods": _chosen(methods, DEFAULT_METHODS, FILTERS, **PRESETS),
    }
    return make_experiment(Document("identify", config | _given(options)), Path(), overrides)


def _named(stem: str, detail: str, title: str) -> dict[str, Any]:
    """The file's stem, unless that folder holds the answer to another question."""
    folder = default_folder(stem)
    taken = read_summary(folder) and Stored.read(folder).title.casefold() != title.casefold()
    return {"name": f"{stem}-{detail}"[:200] if taken else stem[:200], "title": title}


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _chosen(lists: Sequence[str], defaults: dict[str, Any], registry: Registry[Any], **presets: Any) -> dict[str, Any]:
    """The methods named, or else the defaults and all that plug-ins added."""
    known = {name: {"type": name} for name in registry} | presets | defaults
    names = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    for name in names:
        if name not in known:
            raise InputError(f"--methods: unknown method {name!r}; {suggest(name, known)}")
    return {name: known[name] for name in names or [*defaults, *registry.added()]}
