from pathlib import Path

import pytest

from shrinkcli.claims.claims import Effect
from shrinkcli.claims.grid import Grid
from shrinkcli.claims.verdicts import overall_verdict
from shrinkcli.report.verdict_words import worded


@pytest.mark.parametrize(
    ("holds", "fails", "undecided", "words"),
    [
        (5, 0, 0, "always holds"),
        (999, 1, 0, "nearly always holds (99 %)"),
        (62, 20, 10, "usually holds (67 %)"),
        (596, 404, 0, "usually holds (60 %)"),
        (1, 1, 0, "holds about half the time (50 %)"),
        (24, 76, 0, "sometimes holds (24 %)"),
        (5, 99, 19, "rarely holds (4 %)"),
        (1, 999, 0, "rarely holds (1 %)"),
        (0, 5, 0, "never holds"),
        (0, 19, 1, "never clearly holds"),
        (9, 0, 1, "nearly always holds (90 %)"),
        (1, 1, 8, "often undecided (80 %)"),
        (3, 0, 1, "undecided (holds at 75 %)"),
        (0, 6, 1, "undecided (fails at 86 %)"),
        (1, 0, 9, "undecided (holds at 10 %)"),
        (0, 0, 3, "undecided"),
    ],
)
def test_shares_in_words(holds, fails, undecided, words):
    verdicts = ["reproduced"] * holds + ["not reproduced"] * fails + ["undecided"] * undecided
    grid = Grid({"sweep": {"seed": list(range(len(verdicts)))}})
    judged = [{"says": "", "verdict": verdict} for verdict in verdicts]
    assert str(worded(overall_verdict(grid, grid.points(), Effect("", 0, 1), judged))) == words


def test_a_sweeps_report_has_the_words_and_its_summary_the_verdict(shrink):
    claim = {"says": "Three.", "type": "near", "metric": "zeros", "method": "sss", "value": 3, "tolerance": 0.5}
    config = shrink.config(claims=[claim], sweep={"methods.sss.zeros": [1, 2, 3, 4]})
    printed = shrink("run", config, "--out", "out", "--no-figures", "--jobs", 1).stdout
    assert shrink.summary()["claims"][0]["verdict"] == "depends"
    for text in printed, Path("out/report.html").read_text(encoding="utf-8"):
        assert "sometimes holds (25" in text
