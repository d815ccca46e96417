"""From a YAML file, or plain data, to a checked experiment that knows its source."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from shrinkcli.common.errors import InputError, SettingError
from shrinkcli.common.text import readable
from shrinkcli.config.bundled import bundled_configs, find_config
from shrinkcli.config.dotted import flattened, merged, swept_keys, with_values
from shrinkcli.config.inputs import HeldInput, InputFinder, renamed, short_names
from shrinkcli.config.overrides import Overrides, plain_settings, read_overrides
from shrinkcli.config.yaml_text import Document, read_yaml
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.kinds import kind_class
from shrinkcli.experiments.sweep.running import check_sweep
from shrinkcli.results.naming import source_of_config
from shrinkcli.results.source import Source


def load_experiment(path: Path, overrides: Overrides = ()) -> Experiment:
    """Read a config, apply the overrides, and check all that can be checked without running it."""
    bundled = {file.resolve(): name for name, file in bundled_configs().items()}.get(path.resolve())
    source = source_of_config(path) or Source({"bundled": bundled} if bundled else {"config": path.resolve()})
    return _checked(_read_extended(path, ()), InputFinder(path.parent), overrides, source)


def experiment_from_mapping(config: Mapping[str, Any], overrides: Overrides = ()) -> Experiment:
    """A config from Python has no path, so its content is its source."""
    data = plain_settings(config)
    source = Source({"settings": hashlib.sha256(ascii(data).encode()).hexdigest()[:8]})
    data.setdefault("name", Path(str(data.get("extends", "experiment"))).stem)
    return _checked(_extended(Document("the config", data), Path(), ()), InputFinder(), overrides, source)


def experiment_on_inputs(
    command: str, config: dict[str, Any], overrides: Overrides = (), held: Sequence[HeldInput] = ()
) -> Experiment:
    """For `select` and `identify`, whose source is their inputs and the question asked of them.

    The config gives a held input's name where it would give a path.
    """
    finder = InputFinder(found={one.name: one for one in held})
    return _checked(Document(command, config), finder, overrides, None)


def _checked(document: Document, finder: InputFinder, overrides: Overrides, source: Source | None) -> Experiment:
    changes, texts = read_overrides(overrides)
    with _located(document, changes):
        kind = kind_class(document.data.get("kind"))
        experiment = kind.from_data(with_values(kind.nested_defaults() | document.data, changes), finder)
        _refuse_swept(experiment, changes)
        if experiment.sweep:
            check_sweep(experiment)
            experiment.sweep = renamed(experiment.sweep, finder.spellings)  # only now is it known which are paths
        else:
            experiment.check()
        experiment.check_printed_tables()
    if changes and "name" not in changes:
        experiment.name = _name_with(experiment.name, texts, finder)
    parts = source.parts if source else _parts_of_inputs(experiment)
    overridden = {f"set {key}": _source_part(value, finder) for key, value in sorted(changes.items())}
    experiment._origin = Source(parts | {"kind": experiment.kind} | overridden)
    return experiment


def _refuse_swept(experiment: Experiment, changes: dict[str, Any]) -> None:
    swept = swept_keys(experiment.sweep)
    for changed, value in changes.items():
        for key in [changed, *dict(flattened({changed: value}))]:
            if over := next((one for one in swept if f"{key}.".startswith(f"{one}.")), None):
                raise SettingError(
                    key, f"the sweep sets {'this key' if over == key else over}; change the sweep instead"
                )


def _name_with(name: str, overrides: Sequence[str], finder: InputFinder) -> str:
    """The name followed by the overrides, in which a file stands by its own name."""
    short, joined = short_names(finder.found), "-".join(overrides)
    for written in sorted(finder.spellings, key=len, reverse=True):
        joined = joined.replace(written, short[finder.spellings[written]])
    return f"{name}-{joined}"[:200]


def _parts_of_inputs(experiment: Experiment) -> dict[str, str | Path]:
    inputs = {
        f"input {number}": found.digest[:8] if isinstance(found, HeldInput) else found
        for number, found in enumerate(experiment.inputs.values(), 1)
    }
    return {key: value for key, value in experiment.question().items() if value} | inputs


def _source_part(value: Any, finder: InputFinder) -> str | Path:
    if isinstance(value, str) and value in finder.spellings:
        return Path(finder.spellings[value])
    digests = {
        written: hashlib.sha256(ascii(path).encode()).hexdigest()[:8] for written, path in finder.spellings.items()
    }
    return json.dumps(renamed(value, digests), sort_keys=True)


def _read_extended(path: Path, children: tuple[Path, ...]) -> Document:
    document = read_yaml(path)
    if not isinstance(document.data, dict):
        raise InputError(f"{path}: a config has keys such as 'kind:'; `shrink init faulty_sensors` writes one")
    document.data.setdefault("name", readable(path.stem))
    return _extended(document, path.parent, children)


def _extended(document: Document, folder: Path, children: tuple[Path, ...]) -> Document:
    if "extends" in document.data:
        parent_path = find_config(str(document.data.pop("extends")), folder)
        if parent_path.resolve() in children:
            raise InputError(f"{document.source}, line {document.lines['extends']}: extends: the configs form a circle")
        parent = _read_extended(parent_path, (*children, parent_path.resolve()))
        with _located(parent, {}):
            kind = kind_class(parent.data.get("kind"))
            checked = kind.from_data(kind.nested_defaults() | parent.data, InputFinder(parent_path.parent))
        inherited = checked.to_data(defaults=False)
        document.data = merged(inherited | {"based_on": inherited["name"], "title": "", "about": ""}, document.data)
    return document


@contextmanager
def _located(document: Document, changes: dict[str, Any]) -> Iterator[None]:
    """Say where a bad setting came from: an override, or a line of the file."""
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
