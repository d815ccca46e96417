"""What release 0.1.0 stored still opens whole, and reruns. tests/data/format1 holds its output, less the figures."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import shrinkcli
from shrinkcli.experiments.loading import load_experiment
from shrinkcli.results.files import FORMAT

RELEASED = Path(__file__).parents[1] / "data/format1"
RESULTS = sorted(folder.name for folder in (RELEASED / "results").iterdir())


@pytest.fixture(autouse=True)
def copy(shrink):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_opens_whole_redraws_and_reruns(shrink, name):
    folder = Path("results", name)
    summary, result = json.loads((folder / "summary.json").read_bytes()), shrinkcli.load(folder)
    assert result.summary == summary and summary["format"] == 1
    for file in folder.glob("[!r]*.csv"):
        assert result.tables[file.stem].shape == pd.read_csv(file).shape
    before = shrink.files(folder)
    shrink("plot", folder)
    assert any(folder.glob("*.png"))
    assert all((folder / file).read_bytes() == content for file, content in before.items() if file.endswith(".csv"))
    shrink("run", folder / "config.yaml", "--no-figures", "--jobs", 1)
    assert shrinkcli.load(folder).summary["format"] == FORMAT and len(list(Path("results").iterdir())) == len(RESULTS)


@pytest.mark.parametrize("name", ["ensemble", "geometry", "simulated", "sweep"])
def test_its_numbers_come_out_the_same(shrink, name):
    assert ": same" in shrink("check", Path("results", name)).stdout


def test_its_results_index(shrink):
    shrink("index")
    assert all(name in Path("results/README.md").read_text(encoding="utf-8") for name in RESULTS)


@pytest.mark.parametrize("name", sorted(path.name for path in (RELEASED / "configs").iterdir()))
def test_a_bundled_config_that_a_user_copied_is_valid(name):
    assert load_experiment(Path("configs", name)).name == Path(name).stem


def test_another_source_does_not_replace_it(shrink, no_figures):
    before = shrink.files("results/ensemble")
    shrink("run", shrink.config("ensemble"))
    assert shrink.files("results/ensemble") == before


def test_a_command_with_other_settings_leaves_it_alone(shrink, no_figures):
    before = shrink.files("results/table")
    shrink("select", "table.csv", "--target", "y", "--methods", "lasso", "--jobs", 1)
    assert shrink.files("results/table") == before


@pytest.mark.parametrize(("file", "old", "new"), [("config.yaml", "runs: 3", "runs: 500"), ("curves.csv", "\n", "")])
def test_an_edit_shows(shrink, file, old, new):
    path = Path("results/ensemble", file)
    path.write_text(path.read_text().replace(old, new, 1))
    assert "since the run" in shrink.refuses("plot", path.parent)
