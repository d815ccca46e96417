"""`shrink list`, `init` and `schema`: what there is to choose from."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Plugins
from shrinkcli.common.errors import InputError, suggest
from shrinkcli.config.bundled import bundled_configs


def list_all(plugin: Plugins = None) -> None:
    """Show the bundled experiments, methods and scenarios."""
    with running_command(plugin):
        from shrinkcli.config.yaml_text import read_yaml
        from shrinkcli.filters import FILTERS
        from shrinkcli.regression import ESTIMATORS
        from shrinkcli.sources.scenarios import SCENARIOS

        sections = {"experiment": {name: read_yaml(path).data["title"] for name, path in bundled_configs().items()}}
        sections |= {registry.noun: registry.summaries() for registry in (FILTERS, ESTIMATORS, SCENARIOS)}
        for noun, lines in sections.items():
            print(f"{noun.capitalize()}s", *(f"  {name:<24} {text}" for name, text in lines.items()), "", sep="\n")
        print("Run an experiment with `shrink run NAME`, or copy it to edit with `shrink init NAME`.")


def init(
    name: Annotated[str, Argument(metavar="NAME", help="A name from `shrink list`.")],
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="[default: NAME.yaml]")] = None,
    plugin: Plugins = None,
) -> None:
    """Copy a commented config to edit."""
    with running_command(plugin):
        configs = bundled_configs()
        if name not in configs:
            raise InputError(f"there is no bundled experiment {name!r}; {suggest(name, configs)}")
        file = file or Path(f"{name}.yaml")
        if file.exists():
            raise InputError(f"{file} exists; name another file, as in `shrink init {name} mine.yaml`")
        file.write_bytes(configs[name].read_bytes())
        print(f"Wrote {file}. Edit it, then: shrink run {file}")


def schema(plugin: Plugins = None) -> None:
    """Print the JSON Schema of configs."""
    with running_command(plugin):
        from shrinkcli.experiments.schema import config_schema

        print(json.dumps(config_schema(), indent=1))
