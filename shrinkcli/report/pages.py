"""Fills the templates, with everything escaped for the page's language."""

import base64
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from shrinkcli.report.table import markdown_text
from shrinkcli.report.verdict_words import worded
from shrinkcli.results.files import write_text

_ENVIRONMENT = Environment(
    loader=PackageLoader("shrinkcli.report"),
    autoescape=lambda name: str(name).endswith(".html"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters["markdown"] = markdown_text
_ENVIRONMENT.filters["worded"] = worded
_ENVIRONMENT.filters["embedded"] = lambda path: "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()


def render(template: str, **values: Any) -> str:
    page = _ENVIRONMENT.get_template(template).render(**values)
    return re.sub(r" %(?<=\d %)", "&nbsp;%", page) if template.endswith(".html") else page


def write_page(template: str, path: Path, **values: Any) -> None:
    write_text(render(template, **values), path)
