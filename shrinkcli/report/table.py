"""A table of plain cells, and its forms in Markdown and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from shrinkcli.common.maths import as_label, latex_maths, latex_symbols, parts_of
from shrinkcli.common.text import one_line
from shrinkcli.common.wording import metric_label, show, with_interval

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
_LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"} | latex_symbols()
_TO_LATEX = str.maketrans(_LATEX)
_LONGEST_UNWRAPPED = 36
_NUMBER = re.compile(r"[-+\d.,e ±%]*|\d+ of \d+|diverged|failed|never")


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    file: str = field(default="", kw_only=True)
    """If set, the table is also written under this name as CSV, Markdown and LaTeX."""
    in_terminal: bool = field(default=True, kw_only=True)

    def cells(self) -> list[list[str]]:
        return [[show(value) for value in row] for row in self.rows]

    def numeric_columns(self) -> list[bool]:
        columns = zip(*self.cells(), strict=True) if self.rows else [[] for _ in self.header]
        return [all(map(_NUMBER.fullmatch, column)) for column in columns]

    def markdown(self) -> str:
        rule = ["--:" if numeric else "---" for numeric in self.numeric_columns()]
        rows = [map(markdown_text, self.header), rule, *(map(markdown_text, row) for row in self.cells())]
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)

    def latex(self) -> str:
        """A tabular that needs no package. Long text wraps."""
        widths = [max(map(len, column)) for column in zip(self.header, *self.cells(), strict=True)]
        paragraph = rf"p{{{0.55 / max(1, sum(width > _LONGEST_UNWRAPPED for width in widths)):.2f}\linewidth}}"
        columns = [
            "r" if numeric else paragraph if width > _LONGEST_UNWRAPPED else "l"
            for numeric, width in zip(self.numeric_columns(), widths, strict=True)
        ]
        head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in [self.header, *self.rows])
        lines = [rf"\begin{{tabular}}{{{''.join(columns)}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])


def methods_table(
    title: str, methods: dict[str, Any], metrics: Sequence[str], note: str = "", **options: Any
) -> TextTable:
    rows = [[name, *(with_interval(summary, metric) for metric in metrics)] for name, summary in methods.items()]
    return TextTable(title, ["Method", *map(metric_label, metrics)], rows, note, **options)


def markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing up, so it can stay readable.
    escaped = re.sub(r"[\\`*\[\]|$#~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    """A label keeps its maths. In any other text, no character has a meaning of its own."""
    parts = parts_of(as_label(text).source)
    return "".join(latex_maths(part) if maths else one_line(part).translate(_TO_LATEX) for maths, part in parts)


def _latex_cell(value: Any) -> str:
    text = value if isinstance(value, str) else show(value)
    if re.fullmatch(r"-\d+\.\d+|-?[\d.]+ ± [\d.]+", text):  # a hyphen is no minus sign
        return "$" + text.replace("±", r"\pm") + "$"
    return latex_text(text)
