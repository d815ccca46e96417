"""Results of format 1 have no manifest. This makes one from what they do hold."""

from pathlib import Path
from typing import Any

from shrinkcli.config.dotted import flattened
from shrinkcli.results.manifest import Manifest, changed_since_the_run
from shrinkcli.results.source import Source

_PATH_KEYS = {"input", "output", "path", "path_after"}
_TEXT_COLUMNS = ["method", "rows", "variable", "fitted_on", "Method", "Rows", "Variable", "Selected", "Published"]
_WORDING = ("name", "title", "about", "paper", "based_on", "claims")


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


def is_rerun(stored: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether a config has every setting and claim of a stored one. Its paths are as seen from the stored folder."""
    old_settings, new_settings = (
        dict(flattened({key: value for key, value in config.items() if key not in _WORDING}))
        for config in (stored, new)
    )
    says = {claim["says"] for claim in new["claims"]}
    return (
        stored["name"] == new["name"]
        and all(new_settings.get(key) == value for key, value in old_settings.items())
        and all(claim["says"] in says for claim in stored["claims"])
    )


def _is_path(key: str, value: Any) -> bool:
    return key.rpartition(".")[2] in _PATH_KEYS and isinstance(value, str)
