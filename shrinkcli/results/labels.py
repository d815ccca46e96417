"""What legends, tables and verdicts call each method."""

import re
from typing import Any

from shrinkcli.common.maths import Label
from shrinkcli.config.dotted import swept_keys

_MATHS_OR_PLACEHOLDER = re.compile(r"\\\$|\$[^$]*\$|\{(\w+)\}")
# Any other braces in maths are TeX's own, as in `\mu_{step}`.
_PLACEHOLDER_IN_MATHS = re.compile(r"(?:(?<==)|(?<== ))\{(\w+)\}")


def method_labels(config: dict[str, Any], summary: dict[str, Any] | None = None) -> dict[str, str]:
    """The labels that a config gives, by method name, with each `{key}` replaced by that setting's value.

    The summary has the values that tuning chose.
    """
    found = (summary or {}).get("methods", {}) if config.get("kind") == "ensemble" else {}
    swept = swept_keys(config.get("sweep", {}))
    labels = {}
    for name, method in config.get("methods", {}).items():
        if isinstance(method.get("label"), str):
            varying = {key: "varying" for key in method if f"methods.{name}.{key}" in swept}
            labels[name] = Label(_filled(method["label"], method | found.get(name, {}).get("tuned", {}) | varying))
    # Tables and legends are keyed by label, so two methods must not share one.
    shown = [labels.get(name, name) for name in config.get("methods", {})]
    return {
        name: label if shown.count(label) == 1 else label.followed_by(f" ({name})") for name, label in labels.items()
    }


def _filled(label: str, settings: dict[str, Any]) -> str:
    def in_text(match: re.Match[str]) -> str:
        if match[1] is None:
            return _PLACEHOLDER_IN_MATHS.sub(in_maths, match[0])
        return _value_text(settings[match[1]]) if match[1] in settings else match[0]

    def in_maths(match: re.Match[str]) -> str:
        text = _value_text(settings[match[1]]) if match[1] in settings else ""
        return rf"\text{{{text}}}" if re.fullmatch(r"[A-Za-z0-9.-]+", text) else match[0]

    return _MATHS_OR_PLACEHOLDER.sub(in_text, label)


def _value_text(setting: Any) -> str:
    if isinstance(setting, dict):
        return "matched" if "match" in setting else "tuned"
    return f"{setting:.10g}" if isinstance(setting, float) else str(setting).replace("$", r"\$")
