"""Figures for a paper: the styles that `shrink plot --style` takes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style

from shrinkcli.common.errors import InputError, suggest
from shrinkcli.report.figures import laid_out_plots
from shrinkcli.report.style import house_style
from shrinkcli.results.data import ResultData

# One column of an IEEE journal. STIX is a Times that comes with matplotlib, so the figure is the same everywhere.
_IEEE = {
    "figure.figsize": (3.5, 2.2),
    "figure.constrained_layout.w_pad": 0.03,
    "figure.constrained_layout.h_pad": 0.02,
    "font.family": ["STIXGeneral", "DejaVu Serif"],
    "mathtext.fontset": "stix",
    "font.size": 8,
    "axes.linewidth": 0.5,
    "axes.spines.top": True,
    "axes.spines.right": True,
    "axes.labelpad": 2,
    "grid.linewidth": 0.4,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.6,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.0,
    "legend.labelspacing": 0.25,
    "legend.borderpad": 0.1,
    "legend.borderaxespad": 0.1,
    "savefig.dpi": 300,
} | {
    f"{axis}tick.{key}": value
    for axis in "xy"
    for key, value in {"major.width": 0.5, "major.size": 2.5, "major.pad": 2}.items()
}
_STYLES: dict[str, Any] = {"ieee": _IEEE}
# Under these, a method's name would be read as TeX.
_FIXED = {"text.usetex": False, "text.parse_math": False, "axes.formatter.use_mathtext": False}


def read_styles(names: Sequence[str]) -> dict[str, Any]:
    """Matplotlib's settings for each of our styles, matplotlib's styles or style files, laid over each other."""
    known: dict[str, Any] = _STYLES | matplotlib.style.library
    settings: dict[str, Any] = {}
    for name in names:
        if name in known and not Path(name).is_file():
            settings |= dict(known[name])
        elif Path(name).is_file():
            settings |= _read_style_file(Path(name))
        else:
            hint = suggest(name, [one for one in known if not one.startswith("_")])
            raise InputError(f"--style {name}: no such style or file; {hint}")
    return settings | _FIXED


def write_styled(result: ResultData, settings: dict[str, Any], suffix: str, folder: Path) -> None:
    """Each figure as a PDF file for the paper, and as a PNG file to look at."""
    with house_style(settings):
        for name, _, figure in laid_out_plots(result):
            figure.savefig(folder / f"{name}-{suffix}.pdf", metadata={"CreationDate": None})
            figure.savefig(folder / f"{name}-{suffix}.png")


def _read_style_file(path: Path) -> dict[str, Any]:
    """Matplotlib's own reader only logs a line that it cannot use, and would draw the figure without it."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"--style {path}: not a text file in UTF-8") from None
    settings: Any = matplotlib.RcParams()
    for number, line in enumerate(lines, 1):
        key, _, value = re.sub(r'("[^"]*")|#.*', r"\1", line).partition(":")
        try:
            if key.strip():
                settings[key.strip()] = value.strip().strip('"')
        except (KeyError, ValueError) as error:
            raise InputError(f"--style {path}, line {number}: {error.args[0]}") from None
    return dict(settings)
