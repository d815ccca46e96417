"""The verdicts of one result, as a table."""

from shrinkcli.report.result import Result
from shrinkcli.report.table import TextTable


def verdicts_table(result: Result) -> TextTable:
    rows = [[claim["says"], claim["verdict"], claim["measured"]] for claim in result.summary.get("claims", [])]
    return TextTable("Verdicts", ["Claim", "Verdict", "Measured [95 % interval]"], rows)
