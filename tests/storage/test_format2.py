"""Results that release 0.2.0 stored."""

import shutil
from pathlib import Path

import pytest

import shrinkcli
from shrinkcli.results.files import FORMAT


@pytest.mark.parametrize("name", ["ensemble", "geometry", "simulated", "sweep"])
def test_a_result_opens_redraws_and_comes_out_the_same(shrink, root, name):
    folder = Path(shutil.copytree(root / "tests/data/format2/runs" / name, Path("results", name)))
    stored = {file: content for file, content in shrink.files(folder).items() if file.endswith(".csv")}
    assert {f"{table}.csv" for table in shrinkcli.load(folder).tables} == set(stored)
    shrink("plot", folder)
    shrink("index")
    assert any(folder.glob("*.png")) and stored.items() <= shrink.files(folder).items()
    assert ": same" in shrink("check", folder, "--jobs", 1).stdout
    shrink("run", folder / "config.yaml", "--no-figures", "--jobs", 1)
    assert shrink.summary(folder)["format"] == FORMAT
