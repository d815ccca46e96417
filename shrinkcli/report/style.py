"""How figures look. Each series has its own colour, dash and marker, so it can be told in grey too."""

import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullFormatter

from shrinkcli.common.maths import Label, as_label
from shrinkcli.common.text import one_line

# Okabe and Ito's colours, which stay apart under colour blindness, without their faint yellow.
COLOURS = ["#000000", "#E69F00", "#0072B2", "#D55E00", "#56B4E9", "#009E73", "#CC79A7"]
_DASHES = ["-", "--", "-.", ":"]
_MARKERS = "os^vDPX<>p*h"
# A figure of one panel on the report's page, in inches. Other figures keep their proportion to it in any style.
_WIDTH, _HEIGHT = 6.5, 3.8
_LONGEST_LABEL = 48

_ONE_STYLE_AT_A_TIME = threading.RLock()  # matplotlib's settings belong to the whole process
_FOR_OTHER_SCRIPTS = [
    "Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS", "Microsoft YaHei", "Nirmala UI",
]  # fmt: skip
_STYLE = {
    "font.size": 9,
    "figure.figsize": (_WIDTH, _HEIGHT),
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # otherwise each drawing searches for a place
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
    "lines.linewidth": 1.1,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "legend.columnspacing": 1.3,
    "figure.dpi": 130,
    "figure.constrained_layout.w_pad": 0.08,  # text is a little wider in the PDF than where it was laid out
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,  # a user's $ is a dollar
}


class Plot(NamedTuple):
    name: str
    caption: str
    figure: Figure


@contextmanager
def house_style(changes: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Our settings on matplotlib's defaults, whatever the user's matplotlibrc says, and these changes on top."""
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _FOR_OTHER_SCRIPTS if name in installed)]
    styles: list[Any] = ["default", _STYLE | {"font.family": fonts}, dict(changes or {})]
    with _ONE_STYLE_AT_A_TIME, matplotlib.style.context(styles), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support|constrained_layout")
        yield


def panels(count: int = 1, columns: int = 1, height: float = 3.4, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """A figure of the page's width; `height` is that of one row, in inches on the report's page."""
    columns = min(columns, count)
    rows = -(-count // columns)
    width, single = rcParams["figure.figsize"]
    figure = Figure(figsize=(width, min((rows * height + 0.4) * (single / _HEIGHT), 40)), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for index, spare in enumerate(axes[count:], count):
        spare.remove()
        axes[index - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def look(index: int, **changes: Any) -> dict[str, Any]:
    colours = rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
    return {
        "color": colours[index % len(colours)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markerfacecolor": "white",
    } | changes


def label(text: object, longest: int = 36) -> str:
    shown = one_line(str(text))
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"


def legend(figure: Figure, axes: Axes) -> None:
    """One legend above the figure, for the lines that have a `gid`: a label may start with _, which hides it."""
    lines = [line for line in axes.lines if line.get_gid()]
    if not lines:
        return
    names = [label(line.get_gid(), _LONGEST_LABEL) for line in lines]
    size = FontProperties(size=rcParams["legend.fontsize"]).get_size_in_points()
    rows = _legend_rows(names, 72 * figure.get_figwidth() / size)
    drawn = figure.legend(lines, names, loc="outside upper center", ncols=-(-len(names) // rows))
    for text, line in zip(drawn.texts, lines, strict=True):
        _show_maths(text, line.get_gid())
    figure.set_figheight(figure.get_figheight() + 0.02 * size * rows)


def _legend_rows(names: list[str], room: float) -> int:
    """The fewest rows that fit. Widths are in units of the font's size, of which a letter takes about 0.6."""
    around = rcParams["legend.handlelength"] + rcParams["legend.handletextpad"] + rcParams["legend.columnspacing"]
    widths = 0.6 * np.array([len(name) for name in names]) + around
    for rows in range(1, len(names)):
        if sum(column.max() for column in np.array_split(widths, -(-len(names) // rows))) <= room:
            return rows
    return len(names)


def title(axes: Axes, name: str, rest: str = "") -> None:
    """A panel's title: a method's label or name, and what follows it."""
    text = axes.set_title(label(name, _LONGEST_LABEL) + rest, loc="left", pad=2)
    _show_maths(text, as_label(name).followed_by(rest))


def _show_maths(text: Text, name: object) -> None:
    if isinstance(name, Label) and name.has_maths:
        text.set(text=one_line(name.for_plots), parse_math=True)


def log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def stems(axes: Axes, x: Any, y: Any, colour: str, name: str | None = None) -> None:
    x, y = np.asarray(x), np.asarray(y)
    axes.vlines(x, 0, y, color=colour, linewidth=0.8)
    size = rcParams["lines.markersize"] * (2 if len(x) <= 128 else 1) / 3
    axes.plot(x, y, linestyle="", marker="o", markersize=size, color=colour, gid=name)


def grid_of_names(axes: Axes, columns: Sequence[str], rows: Sequence[str], every: int = 1) -> None:
    """Axes whose cells are named, with the first row on top."""
    names = [label(name, 30) for name in columns]
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if len(names) * max(map(len, names)) > 45 else {}
    )
    if len(names) > 24 * every:
        slant = {"rotation": 90, "fontsize": 7}
    axes.set_xticks(range(0, len(names), every), names[::every], **slant)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
