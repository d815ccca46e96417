"""What legends, tables and verdicts call each method."""

import re
from typing import Any

from shrinkcli.experiments.config.dotted import swept_keys
from shrinkcli.maths import Label

# Maths is matched too, so that its own braces are passed over.
_MATHS_OR_PLACEHOLDER = re.compile(r"\$[^$]*\$|\{(\w+)\}")


def method_labels(config: dict[str, Any], summary: dict[str, Any] | None = None) -> dict[str, str]:
    """The labels that a config gives, by method name, with each `{key}` replaced by that setting's value.

    The summary has the values that tuning chose.
    """
    found = (summary or {}).get("methods", {}) if config.get("kind") == "ensemble" else {}
    swept = swept_keys(config.get("sweep", {}))
    labels = {
        name: Label(
            _filled(
                method["label"],
                method
                | found.get(name, {}).get("tuned", {})
                | {key: "varying" for key in method if f"methods.{name}.{key}" in swept},
            )
        )
        for name, method in config.get("methods", {}).items()
        if isinstance(method.get("label"), str)
    }
    # Tables and legends are keyed by label, so two methods must not share one.
    shown = [labels.get(name, name) for name in config.get("methods", {})]
    return {
        name: label if shown.count(label) == 1 else label.followed_by(f" ({name})") for name, label in labels.items()
    }


def _filled(label: str, settings: dict[str, Any]) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in settings:
            return match[0]
        setting = settings[match[1]]
        if isinstance(setting, dict):
            return "matched" if "match" in setting else "tuned"
        return f"{setting:g}" if isinstance(setting, float) else str(setting).replace("$", r"\$")

    return _MATHS_OR_PLACEHOLDER.sub(value, label)
