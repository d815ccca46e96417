"""Writes everything that is derived from a stored result: figures, tables and the report."""

import json
import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from shrinkcli.experiments.config.dotted import flattened
from shrinkcli.experiments.storage.files import CONFIG, FIGURES, Stored, write_csv, write_json
from shrinkcli.experiments.sweep import axis_keys
from shrinkcli.report.drawn import describe
from shrinkcli.report.pages import write_page
from shrinkcli.report.style import house_style
from shrinkcli.report.table import Table
from shrinkcli.report.views import view_of

_NOT_SETTINGS = {"kind", "name", "title", "about", "paper", "based_on", "sweep", "claims", "published"}


def write_report(stored: Stored, folder: Path, *, pdf: bool = True) -> None:
    view = view_of(stored)
    figures = write_figures(stored, folder, pdf=pdf)
    tables = list(view.tables(stored))
    for table in tables:
        if table.file:
            write_csv(pd.DataFrame(table.rows, columns=table.header), folder / f"{table.file}.csv")
            (folder / f"{table.file}.md").write_text(table.markdown(), encoding="utf-8", newline="\n")
            (folder / f"{table.file}.tex").write_text(table.latex(), encoding="utf-8", newline="\n")
    plugins = [word for name in stored.summary["plugins"] for word in ("--plugin", name)]
    write_page(
        "report.html",
        folder / "report.html",
        stored=stored,
        notes=list(view.notes(stored)),
        figures={folder / f"{name}.png": figure["caption"] for name, figure in figures.items()},
        tables=tables,
        settings=_settings_table(stored.config),
        command=shlex.join(["shrink", "run", CONFIG, "--out", ".", *plugins]),
    )


def write_figures(stored: Stored, folder: Path, *, pdf: bool) -> dict[str, Any]:
    figures = {}
    with house_style():
        for name, caption, figure in view_of(stored).plots(stored):
            # Lay out once; otherwise each format would draw the figure twice.
            figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
            figure.set_layout_engine(None)
            figure.savefig(folder / f"{name}.png")
            figures[name] = {"caption": caption} | describe(figure)
            if pdf:
                figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    write_json(figures, folder / FIGURES, indent=None)
    return figures


def _settings_table(config: dict[str, Any]) -> Table:
    swept = {key for axis in config["sweep"] for key in axis_keys(axis)}
    settings = dict(flattened({key: value for key, value in config.items() if key not in _NOT_SETTINGS}))
    rows = [[axis, _text(values), "swept"] for axis, values in config["sweep"].items()]
    rows += [
        [key, _text(value), _origin(key, value, config["paper"])]
        for key, value in settings.items()
        if value not in (None, []) and key not in swept
    ]
    shown = 3 if config["paper"] else 2
    return Table("Settings", ["Setting", "Value", "From"][:shown], [row[:shown] for row in rows])


def _origin(key: str, value: Any, paper: dict[str, Any] | None) -> str:
    if not paper or key not in paper["states"]:
        return "our choice"
    return "the paper" if paper["states"][key] == value else f"our choice; the paper has {_text(paper['states'][key])}"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
