"""The configs that ship with the package."""

from pathlib import Path

from shrinkcli.common.errors import InputError, suggest

_PACKAGE = Path(__file__).parents[1]


def bundled_configs() -> dict[str, Path]:
    # A wheel has them inside the package, a checkout beside it.
    folder = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(name: str, folder: Path = Path()) -> Path:
    """The file of that name, or else the bundled config."""
    bundled = bundled_configs()
    if (folder / name).is_file():
        return folder / name
    if name in bundled:
        return bundled[name]
    if (folder / name / "config.yaml").is_file():
        raise InputError(f"{name}: a folder; to repeat its run, give {Path(name, 'config.yaml')}")
    hint = f"did you mean '{name}.yaml'?" if (folder / f"{name}.yaml").is_file() else suggest(Path(name).stem, bundled)
    raise InputError(f"{name}: no such config file or bundled experiment; {hint}")
