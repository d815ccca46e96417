"""The result that Python users get. Its methods forward to the layers that draw and save."""

import contextlib
import os
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from shrinkcli.common.errors import InputError, suggest
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.config.inputs import Inputs
from shrinkcli.report import contents
from shrinkcli.report.table import TextTable
from shrinkcli.results import saving
from shrinkcli.results.data import ResultData
from shrinkcli.results.folder import Workspace
from shrinkcli.results.reading import read_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(ResultData):
    """What `shrinkcli.run` returns, and `shrinkcli.load` reads from a folder."""

    def figures(self) -> dict[str, "Figure"]:
        """Every figure, named as the PNG files are."""
        return dict(self._draw())

    def figure(self, name: str) -> "Figure":
        """One figure, drawn anew, for the caller to change or save."""
        names = []
        with contextlib.closing(self._draw()) as drawn:
            for own, figure in drawn:
                if own == name:
                    return figure
                names.append(own)
        raise InputError(f"there is no figure {name!r} in this result; {suggest(name, names)}")

    def save(self, out: str | os.PathLike[str] | None = None, *, figures: bool = True) -> Path:
        """Write the usual result folder: to `out`, or else under `results/`. Return its path."""
        with callers_warning_filters, saving.claim(self, None if out is None else Path(out)) as workspace:
            write_draft(self, workspace, figures=figures)
            saving.publish(self, workspace)
        return workspace.target

    def conclusion(self) -> list[str | TextTable]:
        return contents.conclusion(self)

    def notes(self) -> list[str]:
        return contents.notes(self)

    def text_tables(self) -> list[TextTable]:
        return contents.text_tables(self)

    def __repr__(self) -> str:
        return contents.as_text(self)

    def _repr_html_(self) -> str:
        from shrinkcli.report.pages import render

        return render("notebook.html", result=self)

    def _draw(self) -> Generator[tuple[str, "Figure"], None, None]:
        with callers_warning_filters:
            from shrinkcli.report.figures import image, laid_out_plots
            from shrinkcli.report.style import house_style

            with house_style():
                for name, _, figure in laid_out_plots(self):
                    # Jupyter shows a figure that pyplot does not know only through this method.
                    figure._repr_png_ = partial(image, figure, "png")  # type: ignore[attr-defined]
                    yield name, figure


def write_draft(result: ResultData, workspace: Workspace, *, figures: bool = True) -> None:
    """Write the numbers and the report into the workspace's draft."""
    from shrinkcli.report.build import write_report

    numbers = partial(saving.write_numbers, result, workspace)
    # The drawing process is sent the result, and has no use for the samples behind `files` and held inputs.
    paths: Inputs = {text: found for text, found in result.inputs.items() if isinstance(found, Path)}
    write_report(replace(result, files={}, inputs=paths), workspace.draft, figures=figures, meanwhile=numbers)


def load(folder: str | os.PathLike[str]) -> Result:
    """Read a result folder. One whose files have been edited or cut since the run is refused."""
    with callers_warning_filters:
        return Result.read(Path(folder), *read_whole(Path(folder)))
