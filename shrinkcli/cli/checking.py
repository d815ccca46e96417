"""`shrink check`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from shrinkcli.cli.failures import running_command
from shrinkcli.cli.options import Jobs, Plugins, Scheduler
from shrinkcli.common.text import one_line

_IMAGES, _MOST_LINES = Path("check-differences"), 200


def check(
    folders: Annotated[list[Path] | None, Argument(metavar="[DIR...]", help="[default: all in results]")] = None,
    differences: Annotated[Path, Option(metavar="DIR", help="Where side-by-side images go.")] = _IMAGES,
    sample: Annotated[int | None, Option(metavar="N", min=1, help="Rerun only N points of each sweep.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugins = None,
) -> None:
    """Rerun stored results; exit 1 if anything differs."""
    with running_command(plugin) as plugins:
        from shrinkcli.api import checking
        from shrinkcli.api.progress import Progress
        from shrinkcli.results.reading import read_headers, result_folders
        from shrinkcli.runner.workers import Resources

        resources, places, seen, same = Resources(jobs, scheduler, plugins), {}, Counter[str](), 0
        for folder in (folder for parent in folders or [Path("results")] for folder in result_folders(parent)):
            read_headers(folder)
            seen[name := folder.resolve().name] += 1
            places[folder] = differences / (name if seen[name] == 1 else f"{name}-{seen[name]}")
            checking.require_free(places[folder], folder)
        with resources.shared() as shared:
            for folder, place in places.items():
                found = checking.check(folder, place, shared, Progress(folder.resolve().name), sample)
                _print_comparison(folder, *found)
                same += not found.differences
        print(f"{same} of {len(places)} results are the same as their rerun.")
    raise Exit(0 if same == len(places) else 1)


def _print_comparison(folder: Path, differences: list[str], left_out: str, images: list[Path]) -> None:
    how = f" ({left_out})" if left_out and not differences else ""
    print(f"{folder}: {'DIFFERS' if differences else 'same'}{how}")
    for text in differences[:_MOST_LINES]:
        print(f"  {one_line(text)}")
    if len(differences) > _MOST_LINES:
        print(f"  and {len(differences) - _MOST_LINES:,} more")
    for image in images:
        print(f"  side by side: {image}")
