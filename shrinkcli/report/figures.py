"""Draws a result's figures, and writes them to files."""

import io
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shrinkcli.report import drawing_pool
from shrinkcli.report.views import view_of
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import FIGURE_RECORD, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from shrinkcli.report.style import Plot

_Rendered = tuple[dict[str, Any], dict[str, bytes]]
# Without a date, a PDF file repeats exactly. Pillow's own compression is meant for photographs.
_SAVING: dict[str, Any] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_type": zlib.Z_DEFAULT_STRATEGY}},
}


def laid_out_plots(result: ResultData) -> Iterator["Plot"]:
    """Call this inside a style."""
    for plot in view_of(result).plots(result):
        # Lay out once; otherwise each format would draw the figure twice.
        plot.figure.get_layout_engine().execute(plot.figure)
        plot.figure.set_layout_engine(None)
        yield plot


class Drawing:
    """A result's figures. The PDF files take the longer, and may be drawn in another process meanwhile."""

    def __init__(self, result: ResultData, *, pdf: bool) -> None:
        elsewhere = drawing_pool.submit(partial(_render_all, result, ["pdf"])) if pdf else None
        here = partial(_render_all, result, ["png", "pdf"] if pdf and not elsewhere else ["png"])
        self._renderers: list[Callable[[], _Rendered]] = [here, elsewhere] if elsewhere else [here]

    def write(self, folder: Path) -> dict[str, Any]:
        """Return what each figure shows."""
        for render in self._renderers:
            records, files = render()
            for name, content in files.items():
                (folder / name).write_bytes(content)
        write_json(records, folder / FIGURE_RECORD, indent=None)
        return records


def image(figure: "Figure", suffix: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=suffix, **_SAVING[suffix])
    return content.getvalue()


def _render_all(result: ResultData, suffixes: list[str]) -> _Rendered:
    from shrinkcli.report.drawn import describe
    from shrinkcli.report.style import house_style

    records, files = {}, dict[str, bytes]()
    with house_style():
        for name, caption, figure in laid_out_plots(result):
            files |= {f"{name}.{suffix}": image(figure, suffix) for suffix in suffixes}
            records[name] = {"caption": caption} | describe(figure)
    return records, files
