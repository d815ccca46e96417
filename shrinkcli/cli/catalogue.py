"""`shrink list`, `init` and `schema`: what there is to choose from."""

import ast
import json
from pathlib import Path

from shrinkcli.common.errors import InputError, suggest
from shrinkcli.config.bundled import bundled_configs
from shrinkcli.config.registry import added_classes, summary_line

_REGISTRIES = {"filter": "filters", "estimator": "regression", "scenario": "sources/scenarios"}
_PACKAGE = Path(__file__).parents[1]


def print_catalogue() -> None:
    from shrinkcli.config.yaml_text import read_yaml

    sections = {"experiment": {name: read_yaml(path).data["title"] for name, path in bundled_configs().items()}}
    sections |= {noun: built_in_summaries(package) for noun, package in _REGISTRIES.items()}
    for (noun, name), cls in added_classes().items():
        sections.setdefault(noun, {})[name] = summary_line(cls)
    for noun, lines in sections.items():
        print(f"{noun.capitalize()}s", *(f"  {name:<24} {text}" for name, text in lines.items()), "", sep="\n")
    print("Run an experiment with `shrink run NAME`, or copy it to edit with `shrink init NAME`.")


def built_in_summaries(package: str) -> dict[str, str]:
    """The first line of each registered class's docstring.

    It is read from the source, because importing the classes loads numba and scikit-learn, which takes a second.
    """
    nodes = list(ast.walk(ast.parse((_PACKAGE / package / "__init__.py").read_bytes())))
    modules = {name.name: node.module for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names}
    registered = next(node for node in nodes if isinstance(node, ast.Dict))
    summaries = {}
    for key, value in zip(registered.keys, registered.values, strict=True):
        cls = ast.unparse(value)
        source = (_PACKAGE / package / f"{str(modules[cls]).rpartition('.')[2]}.py").read_bytes()
        (definition,) = (node for node in ast.parse(source).body if isinstance(node, ast.ClassDef) and node.name == cls)
        summaries[ast.literal_eval(key or "")] = (ast.get_docstring(definition) or "").partition("\n")[0]
    return summaries


def copy_config(name: str, file: Path | None) -> None:
    configs = bundled_configs()
    if name not in configs:
        raise InputError(f"there is no bundled experiment {name!r}; {suggest(name, configs)}")
    file = file or Path(f"{name}.yaml")
    if file.exists():
        raise InputError(f"{file} exists; name another file, as in `shrink init {name} mine.yaml`")
    file.write_bytes(configs[name].read_bytes())
    print(f"Wrote {file}. Edit it, then: shrink run {file}")


def print_schema(markdown: bool) -> None:
    from shrinkcli.experiments.schema import config_schema
    from shrinkcli.report.reference import reference_page

    print(reference_page() if markdown else json.dumps(config_schema(), indent=1))
