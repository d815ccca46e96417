"""Draws a result's figures, and writes them to files."""

import io
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from shrinkcli.report import drawing_pool
from shrinkcli.report.views import view_of
from shrinkcli.results.data import ResultData
from shrinkcli.results.files import FIGURE_RECORD, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from shrinkcli.report.style import Plot


class _Rendered(NamedTuple):
    record: dict[str, Any]
    files: dict[str, bytes]


def laid_out_plots(result: ResultData) -> Iterator["Plot"]:
    """Call this inside a style."""
    return map(_laid_out, view_of(result).plots(result))


class Drawing:
    """A result's figures. They may be drawn in another process while the caller does something else."""

    def __init__(self, result: ResultData, *, pdf: bool) -> None:
        self._wait = drawing_pool.submit(partial(_render_all, result, ["png", "pdf"] if pdf else ["png"]))

    def write(self, folder: Path) -> dict[str, Any]:
        """Return what each figure shows."""
        figures = self._wait()
        for name, figure in figures.items():
            for suffix, content in figure.files.items():
                (folder / f"{name}.{suffix}").write_bytes(content)
        records = {name: figure.record for name, figure in figures.items()}
        write_json(records, folder / FIGURE_RECORD, indent=None)
        return records


def image(figure: "Figure", suffix: str) -> bytes:
    content = io.BytesIO()
    if suffix == "pdf":
        figure.savefig(content, format="pdf", metadata={"CreationDate": None})
        return content.getvalue()
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image, PngImagePlugin

    # `savefig` keeps an alpha channel and compresses as for a photograph, so its file is larger and slower to write.
    canvas, record = FigureCanvasAgg(figure), PngImagePlugin.PngInfo()
    canvas.draw()
    record.add_text("Software", f"Matplotlib version{matplotlib.__version__}")
    pixels = Image.frombytes("RGBA", canvas.get_width_height(), canvas.buffer_rgba().tobytes())
    pixels.convert("RGB").save(
        content, "png", pnginfo=record, compress_type=zlib.Z_DEFAULT_STRATEGY, dpi=(figure.dpi, figure.dpi)
    )
    return content.getvalue()


def _render_all(result: ResultData, suffixes: list[str]) -> dict[str, _Rendered]:
    from shrinkcli.report.drawn import describe
    from shrinkcli.report.style import house_style

    rendered = {}
    with house_style():
        for name, caption, figure in laid_out_plots(result):
            files = {suffix: image(figure, suffix) for suffix in suffixes}
            rendered[name] = _Rendered({"caption": caption} | describe(figure), files)
    return rendered


def _laid_out(plot: "Plot") -> "Plot":
    """Lay out once; otherwise each format would draw the figure twice."""
    plot.figure.get_layout_engine().execute(plot.figure)  # type: ignore[union-attr]
    plot.figure.set_layout_engine(None)
    return plot
