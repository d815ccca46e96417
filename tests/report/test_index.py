import shutil
from pathlib import Path

import pytest

from shrinkcli import load
from shrinkcli.report.index.findings import claim_findings
from shrinkcli.report.index.overview import Overview
from shrinkcli.report.index.terminal import summary_lines
from shrinkcli.report.verdict_words import worded
from tests.conftest import SMALL_ENSEMBLE

LOWER = {"says": "It is lower.", "type": "below", "metric": "mse_db", "method": "lasso", "than": "sss"}
COUNT = {"says": "It has 3 zeros.", "type": "near", "metric": "zeros", "method": "sss", "value": 3, "tolerance": 0.5}


def page(name="README.md"):
    return Path("results", name).read_text(encoding="utf-8")


def overview_of(*folders):
    return Overview([load(folder) for folder in folders])


def test_a_paper_has_its_findings_figures_claims_and_closest_reading_in_that_order(shrink):
    six = COUNT | {"says": "The count is 6.", "value": 6, "printed": True, "headline": True}
    claims = [COUNT | {"headline": True}, six, LOWER, LOWER | {"says": "We add this.", "ours": True}]
    paper = {"title": "Doe, <On zeros>", "figures": {"zero_counts": "Fig. 10", "learning_curves": "Fig. 2"}}
    shrink.config(paper=paper, claims=claims)
    child, options = {"extends": "small.yaml"}, {"readings": True, "names": {"methods.sss.zeros": "the count"}}
    shrink.config("open", child, sweep={"methods.sss.zeros": [0, 3, 4, 5, 6, 7]}, sweep_options=options)
    shrink.config("best", child, paper={"closest": True}, methods={"sss": {"zeros": 6}})
    shrink("run", "small.yaml", "open.yaml", "best.yaml", "--jobs", 1)
    shrink("run", "small.yaml", "--set", "seed=2", "--no-figures")
    printed = " ".join(shrink("index").stdout.split())
    assert printed.startswith("Doe, <On zeros>") and "6. Rarely holds (17 %)" in printed

    order = ["Doe, &lt;On", "that it has", "not find that the count", "Fig. 2.", "Fig. 10.", "(17", "count is 3"]
    order += ["specification_2.png", "We add this.", "./best/", "small-seed=2"]
    for name in "README.md", "index.html":
        places = [page(name).index(words) for words in order]
        assert places == sorted(places) and "<On" not in page(name)
    assert "ecoy" in page("verdicts.md") and "ecoy" not in page()


def test_variations_are_no_verdict_on_the_paper(shrink):
    shrink.config(paper={"title": "Doe"}, claims=[LOWER | {"headline": True}])
    shrink.config("mine", {"extends": "small.yaml", "samples": 50})
    shrink.config("open", {"extends": "mine.yaml", "sweep": {"seed": [1, 2]}}, sweep_options={"readings": True})
    shrink.config("best", {"extends": "mine.yaml"}, paper={"closest": True})
    shrink("run", "small.yaml", "mine.yaml", "open.yaml", "best.yaml", "--jobs", 1, "--no-figures")
    overview = overview_of(*Path("results").iterdir())
    assert [entry.name for entry in overview.others + overview.sweeps] == ["best", "mine", "open"]


def test_any_printed_table_stands_for_its_paper(shrink):
    columns = [{"label": "Zeros", "metric": "zeros"}]
    table = {"title": "Table 7", "by": ["method"], "columns": columns, "rows": [["sss", 3], ["rls", 5]]}
    shrink("run", shrink.config(paper={"title": "Doe", "tables": [table]}), "--no-figures")
    for text in shrink("index").stdout, page(), page("index.html"):
        assert "1 of 2" in text and "Zeros" in text


def test_the_bundled_papers_fit_a_screen_with_their_findings_and_every_main_claim(root):
    overview = overview_of(*(root / "results").glob("*/"))
    lines = summary_lines(overview, 80)
    text = " ".join(" ".join(lines).split())
    assert len(lines) < 45 and max(map(len, lines)) <= 80
    assert all(paper.title in text for paper in overview.papers)
    for paper in overview.papers[:2]:
        assert claim_findings(paper) and claim_findings(paper) in text
        for study in paper.studies:
            assert all(row.says in text and str(worded(row.readings))[1:] in text for row in study.main_claims())


@pytest.mark.parametrize(
    ("file", "text"), [("runs.csv", "cut"), ("summary.json", '{"made_by": "shrink", "format": 99}')]
)
def test_an_edited_result_is_named_and_the_rest_are_listed(shrink, file, text):
    shrink("run", shrink.config(), "--no-figures")
    shutil.copytree("results/small", "results/edited")
    Path("results/edited", file).write_text(text)
    told = shrink("index", code=1)
    assert "small" in told.stdout and "./small/" in page() and "./edited/" not in page()
    assert all("edited" in shown and "eft out" in shown for shown in (told.stderr, page(), page("index.html")))


def test_a_users_sweep_stands_beside_its_original(shrink):
    shrink.config(claims=[LOWER], methods={"sss": {"type": "subset", "zeros": 7}, "lasso": {"type": "lasso"}})
    Path("varied.yaml").write_text("extends: small.yaml\nsweep: {methods.sss.zeros: [0, 7]}")
    shrink("run", "small.yaml", "varied.yaml", "--no-figures")
    printed = " ".join(shrink("index").stdout.split())
    for text in printed, page():
        assert "In varied:" in text and "1 of 2" in text and "methods.sss.zeros is 7" in text
        assert text.count("It is lower.") == 1


@pytest.mark.parametrize("copies", [2, 30, 60])
def test_results_go_by_their_folders_and_the_summary_fits_a_screen(shrink, copies):
    shrink("run", shrink.config(base=SMALL_ENSEMBLE, claims=[LOWER]), "--no-figures")
    for number in range(copies):
        shutil.copytree("results/small", f"results/small-{number}")
    told = shrink("index")
    assert len(told.output.splitlines()) <= 45
    assert all(f"small-{number}" in text for number in range(copies) for text in (told.stdout, page()))
