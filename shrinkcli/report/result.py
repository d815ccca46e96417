"""A result: the numbers of one experiment, and the figures and tables that are made from them."""

import contextlib
import os
import shutil
import warnings
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from shrinkcli.errors import InputError, suggest
from shrinkcli.experiments.config.yaml_text import format_yaml
from shrinkcli.experiments.failures import failure_lines
from shrinkcli.experiments.labels import method_labels
from shrinkcli.experiments.storage import naming
from shrinkcli.experiments.storage.files import CONFIG, MANIFEST, SUMMARY, write_text
from shrinkcli.experiments.storage.folder import Workspace, claim_folder
from shrinkcli.experiments.storage.manifest import Manifest, changed_since_the_run, is_drawn
from shrinkcli.experiments.storage.reading import read_whole
from shrinkcli.experiments.storage.source import Source
from shrinkcli.experiments.storage.tables import read_csv, text_columns, write_csv
from shrinkcli.inputs import HeldInput, Inputs, relative_path, renamed
from shrinkcli.report.table import TextTable
from shrinkcli.report.views import view_of
from shrinkcli.text import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False, eq=False)
class Result:
    """What `shrinkcli.run` returns, and `shrinkcli.load` reads from a folder."""

    config: dict[str, Any]
    """Every setting, as in config.yaml."""
    summary: dict[str, Any]
    """The headline numbers and the verdicts, as in summary.json."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Named as the CSV files are."""
    folder: Path | None = None
    """Where it was loaded from or last saved."""
    source: Source = field(default_factory=Source)
    inputs: Inputs = field(default_factory=dict)
    """The files and held data, by the text that stands for each in `config`."""
    files: dict[str, Callable[[Path], object]] = field(default_factory=dict)
    """The writers of files that are too large for a table, by file name. A loaded result has them in its folder."""

    @property
    def title(self) -> str:
        return str(self.config["title"] or self.config["name"])

    @cached_property
    def labels(self) -> dict[str, str]:
        return method_labels(self.config, self.summary)

    def label(self, method: str) -> str:
        """What figures and tables call a method: its label if it has one, or else its name."""
        return self.labels.get(method, method)

    def by_method(self, table: str) -> dict[str, pd.DataFrame]:
        return dict(list(self.tables[table].groupby("method", sort=False, observed=True)))

    @property
    def failures(self) -> list[str]:
        """A line for each method that did not converge somewhere."""
        return failure_lines(self.summary.get("failures", []))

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
        with warnings.catch_warnings(), self.claim(None if out is None else Path(out)) as workspace:
            self.write(workspace, figures=figures)
            self.publish(workspace)
        return workspace.target

    @contextlib.contextmanager
    def claim(self, out: Path | None) -> Iterator[Workspace]:
        """Lock `out`, or else this source's default folder."""
        target = out or naming.default_folder(self.config["name"], self.source, self._config_for)
        with claim_folder(target, [path for path in self.inputs.values() if isinstance(path, Path)]) as workspace:
            if not (out or naming.is_vacant(target) or naming.holds(target, self.source, self._config_for)):
                raise InputError(f"{target}: another run has just written here; give the command again")
            yield workspace

    def write_numbers(self, workspace: Workspace) -> None:
        draft = workspace.draft
        write_text(format_yaml(self._config_for(workspace.target)), draft / CONFIG)
        for name, table in self.tables.items():
            write_csv(table, draft / f"{name}.csv")
        for name, write in self.files.items():
            write(draft / name)
        for found in self.inputs.values():
            if isinstance(found, HeldInput):
                found.write(found.value, draft / found.name)
            elif self._is_carried(found, workspace.target):
                shutil.copyfile(found, draft / found.name)
        for name in self.summary.get("files", []):  # the large files of a loaded result
            own = name in (SUMMARY, MANIFEST) or is_drawn(name) or (draft / name).exists()
            if self.folder and not own and (self.folder / name).exists():
                shutil.copyfile(self.folder / name, draft / name)

    def write(self, workspace: Workspace, *, figures: bool = True) -> None:
        """Write the numbers and the report into the workspace's draft."""
        from shrinkcli.report.build import write_report

        numbers = partial(self.write_numbers, workspace)
        # The drawing process is sent the result, and has no use for the samples behind `files`.
        write_report(replace(self, files={}), workspace.draft, figures=figures, meanwhile=numbers)

    def publish(self, workspace: Workspace) -> None:
        target = workspace.target
        names = self._input_names(target)
        manifest = Manifest(self.source, [*names.values()], {name: text_columns(t) for name, t in self.tables.items()})
        self.summary["files"] = workspace.publish(self.summary, manifest)
        self.config, self.folder = renamed(self.config, names), target
        self.inputs = {name: (target / name).resolve() for name in names.values()}

    def text_tables(self) -> list[TextTable]:
        """The main tables, and then the verdicts."""
        tables = [table for table in view_of(self).tables(self) if table.in_terminal]
        if rows := [[claim["says"], claim["verdict"], claim["measured"]] for claim in self.summary.get("claims", [])]:
            measured = "Measured" if self.config["sweep"] else "Measured [95 % interval]"
            tables.append(TextTable("Verdicts", ["Claim", "Verdict", measured], rows))
        return tables

    def conclusion(self) -> list[str | TextTable]:
        """The paragraphs and tables that come before all else, in the kinds of result that have any."""
        return list(getattr(view_of(self), "conclusion", lambda _: [])(self))

    def notes(self) -> list[str]:
        return [*view_of(self).notes(self), *self.failures]

    def __repr__(self) -> str:
        def text(part: str | TextTable) -> str:
            return one_line(part) if isinstance(part, str) else f"{part.title}\n\n{part.markdown()}{part.note}".rstrip()

        notes = "\n".join(map(one_line, self.notes()))
        return "\n\n".join([*map(text, [self.title, *self.conclusion()]), notes, *map(text, self.text_tables())])

    def _repr_html_(self) -> str:
        from shrinkcli.report.pages import render

        return render("notebook.html", result=self)

    def _draw(self) -> Generator[tuple[str, "Figure"], None, None]:
        with warnings.catch_warnings():
            from shrinkcli.report.figures import image, laid_out_plots
            from shrinkcli.report.style import house_style

            with house_style():
                for name, _, figure in laid_out_plots(self):
                    # Jupyter shows a figure that pyplot does not know only through this method.
                    figure._repr_png_ = partial(image, figure, "png")  # type: ignore[attr-defined]
                    yield name, figure

    def _is_carried(self, path: Path, target: Path) -> bool:
        """Data that came from Python lies in its result's folder, and goes wherever the result goes."""
        manifest = Manifest.read(path.parent)
        homes = [folder.resolve() for folder in (self.folder, target) if folder]
        return bool(manifest and path.parent in homes and path.name in manifest.inputs and path.name in manifest.sha256)

    def _input_names(self, target: Path) -> dict[str, str]:
        return {
            text: found.name
            if isinstance(found, HeldInput) or self._is_carried(found, target)
            else relative_path(found, target)
            for text, found in self.inputs.items()
        }

    def _config_for(self, target: Path) -> dict[str, Any]:
        return dict(renamed(self.config, self._input_names(target)))

    @classmethod
    def read(cls, folder: Path, config: dict[str, Any], summary: dict[str, Any], manifest: Manifest) -> Self:
        tables = {}
        for name, texts in manifest.tables.items():
            try:
                tables[name] = read_csv(folder / f"{name}.csv", texts)
            except (pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeError, FileNotFoundError):
                raise changed_since_the_run(folder / f"{name}.csv") from None
        inputs: Inputs = {text: (folder / text).resolve() for text in manifest.inputs}
        return cls(config, summary, tables, folder, manifest.source, inputs)


def load(folder: str | os.PathLike[str]) -> Result:
    """Read a result folder. One whose files have been edited or cut since the run is refused."""
    with warnings.catch_warnings():
        return Result.read(Path(folder), *read_whole(Path(folder)))
