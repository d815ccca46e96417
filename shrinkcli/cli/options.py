"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[Path | None, Option(metavar="DIR", help="The folder for the result. [default: results/NAME]")]
Sets = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, as in scenario.pole=0.5. Repeatable."),
]
Jobs = Annotated[int | None, Option(min=1, max=4096, metavar="N", help="Workers to use. [default: all cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load your own methods or scenarios. Repeatable.")
]
Methods = Annotated[list[str] | None, Option("--methods", "--method", metavar="A,B", help="The methods to run.")]
Decimal = Annotated[str | None, Option(metavar="MARK", help="The decimal mark, . or ,")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="A CSV file's encoding, such as cp1251.")]
NoFigures = Annotated[bool, Option("--no-figures", help="Draw nothing; `shrink plot` can draw later.")]
