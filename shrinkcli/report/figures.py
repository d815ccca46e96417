"""Draws a result's figures, and writes them to files."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from shrinkcli.experiments.storage.files import FIGURE_RECORD, write_json
from shrinkcli.report import drawing_process
from shrinkcli.report.result import Result
from shrinkcli.report.views import view_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from shrinkcli.report.style import Plot


class _Rendered(NamedTuple):
    place: int
    name: str
    record: dict[str, Any]
    files: dict[str, bytes]


def laid_out_plots(result: Result, share: int = 0, shares: int = 1) -> Iterator["Plot"]:
    """Call this inside a style."""
    for plot in islice(view_of(result).plots(result), share, None, shares):
        # Lay out once; otherwise each format would draw the figure twice.
        plot.figure.get_layout_engine().execute(plot.figure)  # type: ignore[union-attr]
        plot.figure.set_layout_engine(None)
        yield plot


def write_figures(result: Result, folder: Path, *, pdf: bool) -> dict[str, Any]:
    shares = drawing_process.in_shares(partial(_render, result, ["png", "pdf"] if pdf else ["png"]))
    figures = sorted(figure for share in shares for figure in share)
    for figure in figures:
        for suffix, content in figure.files.items():
            (folder / f"{figure.name}.{suffix}").write_bytes(content)
    records = {figure.name: figure.record for figure in figures}
    write_json(records, folder / FIGURE_RECORD, indent=None)
    return records


def image(figure: "Figure", suffix: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=suffix, metadata={"CreationDate": None} if suffix == "pdf" else None)
    return content.getvalue()


def load_fonts() -> None:
    """Draw a word, so that the first real figure finds the fonts and both writers loaded."""
    from shrinkcli.report.style import house_style, panels

    with house_style():
        figure, _ = panels()
        figure.clear()
        figure.text(0, 0, "0")
        image(figure, "png"), image(figure, "pdf")


def _render(result: Result, suffixes: list[str], share: int, shares: int) -> list[_Rendered]:
    from shrinkcli.report.drawn import describe
    from shrinkcli.report.style import house_style

    rendered = []
    with house_style():
        for number, (name, caption, figure) in enumerate(laid_out_plots(result, share, shares)):
            files = {suffix: image(figure, suffix) for suffix in suffixes}
            rendered.append(_Rendered(share + number * shares, name, {"caption": caption} | describe(figure), files))
    return rendered
