"""docs/filters.md stays true."""

import re
from pathlib import Path

from shrinkcli.filters import FILTERS

PAGE = (Path(__file__).parents[2] / "docs/filters.md").read_text(encoding="utf-8")


def test_the_examples_run():
    examples, names = re.findall(r"```python\n(.*?)```", PAGE, flags=re.DOTALL), {}
    assert examples
    for example in examples:
        exec(example, names)


def test_every_built_in_filter_has_a_row():
    for name, cls in FILTERS.items():
        assert f"| `{name}` | `{cls.__name__}` |" in PAGE or not cls.__module__.startswith("shrinkcli.filters")
