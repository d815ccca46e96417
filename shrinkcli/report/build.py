"""Writes everything that is derived from a stored result: figures, tables and the report."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shrinkcli.config.dotted import flattened, swept_keys
from shrinkcli.config.inputs import renamed, short_names
from shrinkcli.report import contents
from shrinkcli.report.figures import Drawing
from shrinkcli.report.pages import write_page
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import CONFIG, write_text

_NOT_SETTINGS = {"kind", "name", "title", "about", "paper", "based_on", "sweep", "sweep_options", "claims", "published"}


def write_report(
    result: ResultData,
    folder: Path,
    *,
    figures: bool = True,
    pdf: bool = True,
    meanwhile: Callable[[], None] | None = None,
) -> None:
    """`meanwhile` is called while the figures are being drawn."""
    drawing = Drawing(result, pdf=pdf) if figures else None
    if meanwhile:
        meanwhile()
    tables = contents.tables(result)
    for table in tables:
        if table.file:
            write_text(table.markdown(), folder / f"{table.file}.md")
            write_text(table.latex(), folder / f"{table.file}.tex")
    drawn = drawing.write(folder) if drawing else {}
    plugins = [word for name in result.summary["plugins"] for word in ("--plugin", name)]
    write_page(
        "report.html",
        folder / "report.html",
        result=result,
        conclusion=(conclusion := contents.conclusion(result)),
        notes=contents.notes(result),
        figures={folder / f"{name}.png": figure["caption"] for name, figure in drawn.items()},
        tables=[table for table in tables if table not in conclusion],
        settings=_settings_table(renamed(result.config, short_names(result.inputs))),
        command=shlex.join(["shrink", "run", CONFIG, "--out", ".", *plugins]),
    )


def _settings_table(config: dict[str, Any]) -> TextTable:
    swept = swept_keys(config["sweep"])
    settings = dict(flattened({key: value for key, value in config.items() if key not in _NOT_SETTINGS}))
    rows = [[axis, _text(values), "swept"] for axis, values in config["sweep"].items()]
    rows += [
        [key, _text(value), _origin(key, value, config["paper"])]
        for key, value in settings.items()
        if value not in (None, []) and key not in swept and not key.endswith(".label")
    ]
    shown = 3 if config["paper"] else 2
    return TextTable("Settings", ["Setting", "Value", "From"][:shown], [row[:shown] for row in rows])


def _origin(key: str, value: Any, paper: dict[str, Any] | None) -> str:
    if not paper or key not in paper["states"]:
        return "our choice"
    return "the paper" if paper["states"][key] == value else f"our choice; the paper has {_text(paper['states'][key])}"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
