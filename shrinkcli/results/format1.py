"""Results of format 1 have no manifest. This makes one from what they do hold."""

from pathlib import Path
from typing import Any

from shrinkcli.config.dotted import flattened
from shrinkcli.results.manifest import Manifest, changed_since_the_run
from shrinkcli.results.source import Source

_PATH_KEYS = {"input", "output", "path", "path_after"}
_TEXT_COLUMNS = ["method", "rows", "variable", "fitted_on", "Method", "Rows", "Variable", "Selected", "Published"]


def manifest_of(folder: Path, config: dict[str, Any], summary: dict[str, Any]) -> Manifest:
    """The config's path was not stored, so the result's own config stands as its source."""
    inputs = [value for key, value in flattened(config) if _is_path(key, value)]
    tables = [name for name in summary["files"] if name.endswith(".csv") and not name.startswith("residual_")]
    source = Source({"kind": summary["kind"], "config": (folder / "config.yaml").resolve()})
    return Manifest(source, inputs, {name.removesuffix(".csv"): _TEXT_COLUMNS for name in tables})


def require_whole(folder: Path, config: dict[str, Any], summary: dict[str, Any]) -> None:
    """Without checksums, an edit shows only where a table's length no longer fits the config."""
    methods = len(config.get("methods", ()))
    lengths = {} if config["sweep"] else {"runs.csv": config.get("runs"), "curves.csv": config.get("samples")}
    for path in (folder / name for name in summary["files"] if name.endswith(".csv")):
        content = path.read_bytes() if path.exists() else b""
        length = lengths.get(path.name)
        if not content.endswith(b"\n") or (length and content.count(b"\n") != 1 + methods * length):
            raise changed_since_the_run(path)


def _is_path(key: str, value: Any) -> bool:
    return key.rpartition(".")[2] in _PATH_KEYS and isinstance(value, str)
