"""Draws a result's figures, and writes them to files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shrinkcli.experiments.storage.files import FIGURE_RECORD, write_json
from shrinkcli.report.drawn import describe
from shrinkcli.report.result import Result
from shrinkcli.report.style import Plot, house_style
from shrinkcli.report.views import view_of


def laid_out_plots(result: Result) -> Iterator[Plot]:
    """Call this inside a style."""
    for plot in view_of(result).plots(result):
        # Lay out once; otherwise each format would draw the figure twice.
        plot.figure.get_layout_engine().execute(plot.figure)  # type: ignore[union-attr]
        plot.figure.set_layout_engine(None)
        yield plot


def write_figures(result: Result, folder: Path, *, pdf: bool) -> dict[str, Any]:
    figures = {}
    with house_style():
        for name, caption, figure in laid_out_plots(result):
            figure.savefig(folder / f"{name}.png")
            figures[name] = {"caption": caption} | describe(figure)
            if pdf:
                figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    write_json(figures, folder / FIGURE_RECORD, indent=None)
    return figures
