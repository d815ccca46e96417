import shutil
from pathlib import Path

import pytest

from tests.conftest import SMALL_ENSEMBLE

LOWER = {"says": "It is lower.", "type": "below", "metric": "mse_db", "method": "lasso", "than": "sss"}
COUNT = {"says": "It has 3 zeros.", "type": "near", "metric": "zeros", "method": "sss", "value": 3, "tolerance": 0.5}


def page(name="README.md"):
    return Path("results", name).read_text(encoding="utf-8")


def test_the_page_opens_with_the_paper_and_keeps_other_work_apart(shrink):
    claims = [LOWER | {"headline": True}, COUNT | {"printed": True}, LOWER | {"says": "We add this.", "ours": True}]
    paper = {"title": "Doe, <On zeros>", "figures": {"zero_counts": "Fig. 10", "learning_curves": "Fig. 2"}}
    shrink.config(paper=paper, claims=claims)
    options = {"readings": True, "names": {"methods.sss.zeros": "the count"}}
    shrink.config(
        "open", {"extends": "small.yaml", "sweep": {"methods.sss.zeros": [0, 3, 4, 5, 6, 7]}}, sweep_options=options
    )
    shrink("run", "small.yaml", "open.yaml", "--jobs", 1)
    shrink("run", "small.yaml", "--set", "seed=2", "--no-figures")
    printed = shrink("index").stdout
    share = shrink.summary("results/open")["claims"][0]["share"]
    assert printed.startswith("Doe, <On zeros>") and f"{share * 100:.0f} %  It is lower." in printed

    text = page()
    order = ["Doe, &lt;On", "**depends**", "where the count is at least", "of its decoys", "Fig. 2.", "Fig. 10."]
    places = [text.index(words) for words in [*order, "## Our own claims", "We add this.", "small-seed=2"]]
    assert places == sorted(places)
    assert "specification_1.png" in text and "<On" not in page("index.html")


def test_the_readings_of_a_variation_are_no_verdict_on_the_paper(shrink):
    shrink.config(paper={"title": "Doe"}, claims=[LOWER | {"headline": True}])
    shrink.config("mine", {"extends": "small.yaml", "samples": 50})
    shrink.config("open", {"extends": "mine.yaml", "sweep": {"seed": [1, 2]}}, sweep_options={"readings": True})
    shrink("run", "small.yaml", "mine.yaml", "open.yaml", "--jobs", 1, "--no-figures")
    printed = shrink("index").stdout
    assert printed.startswith("Doe\n  Its one claim ") and "reading" not in printed.partition("\n\n")[0]


def test_a_published_table_is_one_grid(shrink):
    methods = {"lasso": {"type": "lasso", "label": "Lasso"}}
    cell = {"type": "set_equals", "method": "lasso", "printed": True, "headline": True}
    shrink.config(
        "table",
        {"kind": "selection", "data": {"type": "boston"}, "paper": {"title": "Doe"}, "methods": methods},
        **{"rows": ["all", "clean"], "outliers": {"rule": "cook"}, "repeats": 0, "subsamples": 0},
        published={"lasso": {"all": {"selected": ["rm", "lstat"]}, "clean": {"selected": ["age", "zn"]}}},
        published_sizes=True,
        claims=[cell | {"says": "The first cell."}, cell | {"says": "The second cell.", "rows": "clean"}],
    )
    sweep = {"methods.lasso.standardize": [True, False]}
    shrink.config("open", {"extends": "table.yaml", "sweep": sweep}, sweep_options={"readings": True})
    shrink("run", "table.yaml", "open.yaml", "--jobs", 1, "--no-figures")
    shrink("index")
    assert "| Lasso | **1\\* (" in page() and "%)** | none |" in page()
    assert "No reading explains this: “The second cell.”" in page()


def test_a_users_sweep_stands_beside_its_original(shrink):
    shrink.config(claims=[LOWER], methods={"sss": {"type": "subset", "zeros": 7}, "lasso": {"type": "lasso"}})
    Path("varied.yaml").write_text("extends: small.yaml\nsweep: {methods.sss.zeros: [0, 7]}")
    shrink("run", "small.yaml", "varied.yaml", "--no-figures")
    printed = " ".join(shrink("index").stdout.split())
    for text in printed, page():
        assert (
            "In varied: It holds at 1 of 2 points and fails at 1. It holds only where methods.sss.zeros is 7." in text
        )
        assert text.count("It is lower.") == 1


@pytest.mark.parametrize("copies", [2, 30, 60])
def test_results_go_by_their_folders_and_the_summary_fits_a_screen(shrink, copies):
    shrink("run", shrink.config(base=SMALL_ENSEMBLE, claims=[LOWER]), "--no-figures")
    for number in range(copies):
        shutil.copytree("results/small", f"results/small-{number}")
    told = shrink("index")
    assert len(told.output.splitlines()) <= 45
    assert all(f"small-{number}" in text for number in range(copies) for text in (told.stdout, page()))
