"""The differences between stored figures and fresh ones: what they draw and, where it is fair, their pixels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps
from PIL.PngImagePlugin import PngInfo

from shrinkcli.results.compare import data_differences
from shrinkcli.results.files import FIGURE_RECORD, read_json

# Rounding moves a line by far less than a pixel, which shows at most as a shade of its edge.
SHADES = 8
_LEAST_INK = 0.005
_MARK = "shrink check"


def figure_differences(stored: Path, fresh: Path) -> dict[str, list[str]]:
    """For each figure that differs, how."""
    old, new = (read_json(folder / FIGURE_RECORD) or {} for folder in (stored, fresh))
    found = {}
    for name in old | new:
        file = f"{Path(name).name}.png"
        texts = list(_image_differences(stored / file, fresh / file))
        drawn = data_differences(old.get(name, f"nothing in {FIGURE_RECORD}"), new.get(name, "nothing"), file)
        if differences := [f"{file}: {text}" for text in texts] + list(drawn):
            found[file] = differences
    return found


def same_release(stored: Path, fresh: Path) -> bool:
    return _release(_open(stored)) == _release(_open(fresh))


def write_side_by_side(stored: Path, fresh: Path, path: Path) -> None:
    old, new = _open(stored), _open(fresh)
    parts = {"Stored": old, "Rerun": new}
    if old.size == new.size:
        parts["Difference"] = ImageOps.invert(ImageChops.difference(old, new))
    width, height = max(old.width, new.width), max(old.height, new.height)
    sheet = Image.new("RGB", (width * len(parts), height + 50), "white")
    for place, (title, image) in enumerate(parts.items()):
        sheet.paste(image, (place * width, 50))
        ImageDraw.Draw(sheet).text((place * width + 20, 10), title, "black", ImageFont.load_default(28))
    path.parent.mkdir(parents=True, exist_ok=True)
    mark = PngInfo()
    mark.add_text("Software", _MARK)
    sheet.save(path, pnginfo=mark)


def is_side_by_side(path: Path) -> bool:
    return not path.is_symlink() and _release(_open(path)) == _MARK


def _image_differences(stored: Path, fresh: Path) -> Iterator[str]:
    old, new = _open(stored), _open(fresh)
    shades = np.asarray(old.convert("L"))
    if not stored.exists():
        yield "missing"
    elif np.mean(shades != np.median(shades)) < _LEAST_INK:
        yield "blank or unreadable"
    elif "matplotlib" not in _release(old).lower():
        yield "not drawn by matplotlib, or edited since"
    elif _release(old) == _release(new):
        if old.size != new.size:
            yield f"stored {old.size} pixels, rerun {new.size}"
        elif count := np.sum(np.asarray(ImageChops.difference(old, new)).max(axis=2) > SHADES):
            yield f"{count:,} pixels differ"


def _release(image: Image.Image) -> str:
    return str(image.info.get("Software", ""))


def _open(path: Path) -> Image.Image:
    """A file that is missing or no image counts as a blank one."""
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except OSError:
        return Image.new("RGB", (1, 1), "white")
