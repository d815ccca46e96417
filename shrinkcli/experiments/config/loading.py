"""From a YAML file, or plain data, to a checked experiment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from shrinkcli.errors import InputError, SettingError
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.config.bundled import find_config
from shrinkcli.experiments.config.dotted import merged, with_values
from shrinkcli.experiments.config.yaml_text import Document, parse_yaml, read_yaml
from shrinkcli.experiments.kinds import kind_class
from shrinkcli.experiments.sweep import axis_keys, check_sweep


def load_experiment(path: Path, overrides: Sequence[str] = ()) -> Experiment:
    """Read a config, apply `key=value` overrides, and check all that can be checked without running it."""
    document = _read_extended(path, ())
    return make_experiment(document, path.parent, overrides)


def make_experiment(document: Document, folder: Path, overrides: Sequence[str] = ()) -> Experiment:
    changes = dict(map(_parse_override, overrides))
    with _located(document, changes):
        kind = kind_class(document.data.get("kind"))
        data = with_values(kind.nested_defaults() | document.data, changes)
        if changes and "name" not in changes:
            data["name"] = "-".join([str(data["name"]), *overrides])[:200]
        experiment = kind.from_data(data, folder)
        if swept := changes.keys() & {key for axis in experiment.sweep for key in axis_keys(axis)}:
            raise SettingError(swept.pop(), "the sweep sets this key; change the sweep instead")
        if experiment.sweep:
            check_sweep(experiment)
        else:
            experiment.check()
    return experiment


def _read_extended(path: Path, children: tuple[Path, ...]) -> Document:
    document = read_yaml(path)
    if not isinstance(document.data, dict):
        raise InputError(f"{path}: a config has keys such as 'kind:'; `shrink init faulty_sensors` writes one")
    document.data.setdefault("name", path.stem)
    if "extends" in document.data:
        parent_path = find_config(str(document.data.pop("extends")), path.parent)
        if parent_path.resolve() in children or len(children) > 10:
            raise InputError(f"{path}, line {document.lines['extends']}: extends: the configs form a circle")
        parent = _read_extended(parent_path, (*children, parent_path.resolve()))
        with _located(parent, {}):
            inherited = kind_class(parent.data.get("kind")).from_data(parent.data, parent_path.parent).to_data()
        document.data = merged(inherited | {"based_on": inherited["name"], "title": "", "about": ""}, document.data)
    return document


def _parse_override(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text}: write key=value, as in --set scenario.noise_variance=1e-2")
    if " #" in value:  # YAML would drop the rest as a comment
        return key.strip(), value
    return key.strip(), parse_yaml(value, f"--set {text}").data


@contextmanager
def _located(document: Document, changes: dict[str, Any]) -> Iterator[None]:
    """Say where a bad setting came from: the command line, or a line of the file."""
    try:
        yield
    except SettingError as error:
        if any(f"{error.key}.".startswith(f"{key}.") for key in changes):
            raise InputError(f"{document.source} with --set: {error}") from error
        key = error.key
        while key and key not in document.lines:
            key = key.rpartition(".")[0]
        line = f", line {document.lines[key]}" if key else ""
        raise InputError(f"{document.source}{line}: {error}") from error
