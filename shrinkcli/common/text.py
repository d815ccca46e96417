"""Users' text, made fit for a file name or a terminal."""

import hashlib
import os
import re
import textwrap
from typing import Any


def file_stem(text: str) -> str:
    """A name that stays in its folder. Where the text had to change, a hash keeps different texts apart."""
    stem = re.sub(r"[^\w.=+ -]+", "_", text).strip("._=+- ")[:60]
    if stem == text and stem:
        return stem
    return f"{stem}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")


def one_line(text: str) -> str:
    """Replace line breaks and terminal control codes with a space."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def wrapped(text: str, width: int, **options: Any) -> list[str]:
    """As `textwrap.wrap`, but no line ends inside a hyphenated word, or between a number and its per cent sign."""
    lines = textwrap.wrap(one_line(text).replace(" %", "\0%"), width, break_on_hyphens=False, **options)
    return [line.replace("\0", " ") for line in lines]


def readable(name: str) -> str:
    """A file's name as text. Each byte of it that is not UTF-8 becomes a replacement character."""
    return os.fsencode(name).decode(errors="replace")
