import csv
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from shrinkcli.common.text import file_stem, wrapped
from shrinkcli.report.table import latex_text, markdown_text

NAMES = ["<b>&", "$x_1$ 50%", "=1+1", "../x", "[red]a|b", "_hidden", "NA", "007"]
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture
def folder(shrink):
    claim = {"says": "<i>a</i>", "type": "below", "metric": "mse_db", "method": NAMES[0], "than": NAMES[1]}
    methods = {name: {"type": "subset", "zeros": zeros} for zeros, name in enumerate(NAMES)}
    config = shrink.config(title="<script>1</script>", methods=methods, claims=[claim])
    printed = shrink("run", config, "--set", "name=../up").stdout
    assert all(name in printed for name in NAMES)
    (folder,) = Path("results").iterdir()
    shrink("index")
    return folder


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_pages_in_a_browser(folder):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        paths = [Path("results/index.html").resolve(), (folder / "report.html").resolve()]
        for path in paths:
            for width in 1280, 360:
                page.set_viewport_size({"width": width, "height": 800})
                page.goto(path.as_uri())
                assert page.evaluate("document.documentElement.scrollWidth") <= width
                assert page.evaluate("document.images.length && [...document.images].every(i => i.naturalWidth > 500)")
                assert page.locator("script, b, i").count() == 0
        assert page.locator("h2").all_inner_texts() == ["Verdicts", "Figures", "Tables", "Settings", "Remake it"]
        assert page.locator("table").first.locator("td:first-child").all_inner_texts() == NAMES
        assert {url for url in requests if not url.startswith("data:")} == {path.as_uri() for path in paths}


def test_names_stay_text_in_figures_and_files(folder):
    legend = json.loads((folder / "figures.json").read_bytes())["learning_curves"]["legend"]
    assert [entry["label"] for entry in legend] == NAMES
    with (folder / "runs.csv").open() as file:
        assert {row["method"] for row in csv.DictReader(file)} == {*NAMES, "'=1+1"} - {"=1+1"}
    assert "<script>" not in Path("results/README.md").read_text(encoding="utf-8")


def test_the_index_leaves_a_users_readme_alone(shrink):
    shrink("run", "geometry")
    Path("results/README.md").write_text("mine")
    assert "in the way" in shrink.refuses("index")


def test_a_number_stays_with_its_per_cent_sign(shrink):
    assert wrapped("about 2.5 % more", 9) == ["about", "2.5 %", "more"]
    shrink.run("--no-figures")
    assert "95&nbsp;% intervals" in Path("out/report.html").read_text(encoding="utf-8")


def test_escaping():
    assert latex_text(r"$x_1$ 50% <b>& \input") == r"\$x\_1\$ 50\% \textless{}b\textgreater{}\& \textbackslash{}input"
    assert markdown_text("$x_1$ <b>& a|b _c_") == r"\$x_1\$ &lt;b&gt;&amp; a\|b \_c\_"
    stems = {file_stem(name) for name in ["../x", "x", "/x", "..", "x" * 300]}
    assert len(stems) == 5 and all(Path(stem).name == stem and 0 < len(stem) < 80 for stem in stems)
