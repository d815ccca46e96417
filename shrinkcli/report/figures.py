"""Draws a result's figures, and writes them to files."""

import io
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shrinkcli.report import drawing_pool
from shrinkcli.report.views import view_of
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import FIGURE_RECORD, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from shrinkcli.report.style import Plot

_Rendered = tuple[str, dict[str, Any], dict[str, bytes]]  # a figure's name, what it shows, and its file by format
# Without a date, a PDF file repeats exactly. Pillow's own compression is meant for photographs.
_SAVING: dict[str, Any] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_type": zlib.Z_DEFAULT_STRATEGY}},
}


def laid_out_plots(result: ResultData, first: int = 0, every: int = 1) -> Iterator["Plot"]:
    """Call this inside a style."""
    for plot in islice(view_of(result).plots(result), first, None, every):
        # Lay out once; otherwise each format would draw the figure twice.
        plot.figure.get_layout_engine().execute(plot.figure)
        plot.figure.set_layout_engine(None)
        yield plot


class Drawing:
    """A result's figures. If there is a second process, it draws every other one meanwhile."""

    def __init__(self, result: ResultData, *, pdf: bool) -> None:
        render = partial(_render, result, ["png", "pdf"] if pdf else ["png"])
        elsewhere = drawing_pool.submit(partial(render, 0, 2))
        self._here, self._elsewhere = partial(render, 1, 2) if elsewhere else render, elsewhere or list

    def write(self, folder: Path) -> dict[str, Any]:
        """Return what each figure shows."""
        records, own = {}, self._here()
        for name, record, files in filter(None, chain(*zip_longest(self._elsewhere(), own))):
            records[name] = record
            for suffix, content in files.items():
                (folder / f"{name}.{suffix}").write_bytes(content)
        write_json(records, folder / FIGURE_RECORD, indent=None)
        return records


def image(figure: "Figure", suffix: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=suffix, **_SAVING[suffix])
    return content.getvalue()


def _render(result: ResultData, suffixes: list[str], first: int = 0, every: int = 1) -> list[_Rendered]:
    from shrinkcli.report.drawn import describe
    from shrinkcli.report.style import house_style

    rendered = []
    with house_style():
        for name, caption, figure in laid_out_plots(result, first, every):
            files = {suffix: image(figure, suffix) for suffix in suffixes}
            rendered.append((name, {"caption": caption} | describe(figure), files))
    return rendered
