"""`shrink check`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from shrinkcli.api.checking import check, require_free
from shrinkcli.api.progress import Progress
from shrinkcli.common.text import one_line
from shrinkcli.results.reading import read_headers, result_folders
from shrinkcli.runner.workers import Resources

_MOST_LINES = 200


def check_all(parents: Sequence[Path], images: Path, resources: Resources, sample: int | None) -> bool:
    places, seen = {}, Counter[str]()
    for folder in (folder for parent in parents for folder in result_folders(parent)):
        read_headers(folder)
        seen[name := folder.resolve().name] += 1
        places[folder] = images / (name if seen[name] == 1 else f"{name}-{seen[name]}")
        require_free(places[folder], folder)
    same = [_check(folder, place, resources, sample) for folder, place in places.items()]
    print(f"{sum(same)} of {len(same)} results are the same as their rerun.")
    return all(same)


def _check(folder: Path, images: Path, resources: Resources, sample: int | None) -> bool:
    found = check(folder, images, resources, Progress(folder.resolve().name), sample)
    how = f" ({found.left_out})" if found.left_out and not found.differences else ""
    print(f"{folder}: {'DIFFERS' if found.differences else 'same'}{how}", flush=True)
    for text in found.differences[:_MOST_LINES]:
        print(f"  {one_line(text)}")
    if len(found.differences) > _MOST_LINES:
        print(f"  and {len(found.differences) - _MOST_LINES:,} more")
    for image in found.images:
        print(f"  side by side: {image}")
    return not found.differences
