"""The manual stays true."""

import re
import shlex
from pathlib import Path

import pytest

from docs.reference import reference_page
from shrinkcli.api.result import load

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def examples(name):
    return re.findall(r"^```(python|yaml|sh)\n(.*?)^```", text_of(name), flags=re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [name for name in PAGES if examples(name)])
def test_examples_run(shrink, name):
    """A block that starts with a file's name is that file; the others are run in order."""
    names = {}
    for language, code in examples(name):
        if file := re.match(r"# (\w+\.(py|yaml))\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
        elif language == "sh":
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert program == "shrink"
                shrink(*arguments)
        else:
            exec(code, names)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / path if path else PAGES[name]
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), flags=re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_config_reference_is_current(shrink):
    assert reference_page() + "\n" == text_of("config.md"), "run `make reference`"


def test_the_readme_gives_the_stored_shares():
    findings = text_of("README.md").partition("## Findings")[2].partition("##")[0]
    sensors, echo, boston = (
        [
            round(100 * claim["share"])
            for claim, stated in zip(one.summary["claims"], one.config["claims"], strict=True)
            if stated["headline"]
        ]
        for one in (load(ROOT / "results" / f"{name}_readings") for name in ("sensors", "g168", "boston"))
    )
    assert list(map(int, re.findall(r"(\d+) %", findings))) == [sensors[0], echo[0], sensors[1], boston[1]]
    assert sensors[1] == echo[1]
