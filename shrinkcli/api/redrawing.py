"""Draws a stored result again, without computing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shrinkcli.api.result import Result
from shrinkcli.common.errors import InputError, SettingError
from shrinkcli.common.metrics import CURVE_FIGURES
from shrinkcli.common.text import file_stem
from shrinkcli.config.dotted import with_values
from shrinkcli.config.overrides import Overrides, read_overrides
from shrinkcli.config.settings import validated
from shrinkcli.experiments.ensemble.figure_settings import FigureChoices, check_figures
from shrinkcli.report.build import write_report
from shrinkcli.results.folder import claim_folder
from shrinkcli.results.manifest import is_drawn
from shrinkcli.results.reading import read_whole
from shrinkcli.results.styled import add_styled


def redraw(folder: Path) -> None:
    with claim_folder(folder) as workspace:
        config, summary, manifest = read_whole(folder, drawn_too=False)
        write_report(Result.read(folder, config, summary, manifest), workspace.draft)
        workspace.publish(summary, manifest, kept=[name for name in summary["files"] if not is_drawn(name)])


def draw_styled(folder: Path, styles: Sequence[str], overrides: Overrides) -> list[Path]:
    """Draw the figures once more, beside the result's own, which stay as they are."""
    from shrinkcli.report.journal_styles import read_styles, write_styled

    settings, (changes, _) = read_styles(styles), read_overrides(overrides)
    suffix = file_stem("-".join(Path(style).name.removesuffix(".mplstyle") for style in styles) or "custom")
    with claim_folder(folder) as workspace:
        result = Result.read(folder, *read_whole(folder, drawn_too=False))
        if changes:
            try:
                result.config = _with_changes(result, changes)
            except SettingError as error:
                raise InputError(f"{folder} with --set: {error}") from None
        write_styled(result, settings, suffix, workspace.draft)
        return add_styled(workspace.draft, folder)


def _with_changes(result: Result, changes: dict[str, Any]) -> dict[str, Any]:
    config = result.config
    for key in changes:
        is_label = key.startswith("methods.") and key.endswith(".label")
        if not is_label and key.partition(".")[0] != "figures":
            raise SettingError(key, "only `figures` and the methods' labels can change without running again")
        if not is_label and (config["kind"] != "ensemble" or config["sweep"]):
            raise SettingError(key, "only an ensemble without a sweep has settings for its figures")
    config = with_values({"figures": {}} | config, changes)
    labels = {name: {"label": method.get("label")} for name, method in config.get("methods", {}).items()}
    choices = validated(FigureChoices, {"figures": config["figures"], "methods": labels})
    if choices.figures:
        check_figures(choices.figures, config["methods"], config["samples"])
    for name in choices.figures:
        if (metric := CURVE_FIGURES.get(name)) and metric not in result.tables["curves"]:
            raise SettingError(f"figures.{name}", f"this curve was not stored; run with `extra_curves: [{metric}]`")
    methods = {
        name: config["methods"][name] | own.model_dump(exclude_none=True) for name, own in choices.methods.items()
    }
    return config | {"figures": choices.model_dump()["figures"], "methods": methods}
