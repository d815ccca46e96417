"""The one page that sums up a folder of results, and the same summary for the terminal."""

from shrinkcli.report.index.overview import Overview
from shrinkcli.report.index.terminal import summary_lines

__all__ = ["Overview", "summary_lines"]
