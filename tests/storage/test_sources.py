"""A default folder is replaced only by a rerun of its own source."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("no_figures")

QUICK = ["--methods", "lasso", "--set", "repeats=0", "--set", "subsamples=0", "--jobs", 1]
PLANT = {"scenario": {"type": "plant_file", "path": "plant.csv"}, "methods": {"a": {"type": "rls"}}}


def table(path, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).standard_normal((30, 3)), columns=["a", "b", "c"])
    Path(path).parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False)
    return frame


def folders():
    return sorted(path.name for path in Path("results").iterdir())


def test_two_tables_with_one_name(shrink):
    table("jan/data.csv"), table("feb/data.csv", 1)
    command = ["--target", "a", *QUICK, "--set", "name=data"]
    shrink("select", "jan/data.csv", *command)
    january = shrink.files("results/data")
    assert "its own" in shrink("select", "feb/data.csv", *command).stderr
    assert folders() == ["data", "data-feb"] and shrink.files("results/data") == january
    table("jan/data.csv", 2)
    shrink("select", Path("jan/data.csv").resolve(), *command)
    assert folders() == ["data", "data-feb"] and shrink.files("results/data") != january
    shutil.rmtree("results/data")
    shrink("select", "feb/data.csv", *command)
    assert folders() == ["data-feb"]


def test_targets_and_sheets_get_readable_folders(shrink):
    with pd.ExcelWriter("book.xlsx") as book:
        for seed, sheet in enumerate(["north", "south"]):
            table("scratch.csv", seed).to_excel(book, sheet_name=sheet, index=False)
    for target, sheet in [("a", "north"), ("b", "north"), ("a", "south"), ("A", "north"), ("b", "south")] * 2:
        shrink("select", "book.xlsx", "--target", target, "--sheet", sheet, *QUICK, "--set", "name=book")
    assert len(folders()) == 4 and {"book", "book-b", "book-south"} < set(folders())


def test_configs_with_one_name_in_one_command(shrink):
    Path("mine").mkdir()
    first, second = shrink.config(), shrink.config("mine/small", seed=2)
    for _ in range(2):
        shrink("run", first, second)
        assert folders() == ["small", "small-mine"]


def test_a_results_own_config_is_its_source(shrink):
    Path("mine").mkdir()
    shrink("run", shrink.config(), shrink.config("mine/small", seed=2))
    own = Path("results/small-mine/config.yaml")
    own.write_text(own.read_text().replace("seed: 2", "seed: 3"))
    shrink("run", own)
    assert folders() == ["small", "small-mine"] and "seed: 3" in own.read_text()
    shrink("run", "mine/small.yaml")
    assert folders() == ["small", "small-mine"] and "seed: 2" in own.read_text()


def test_overrides_under_one_name_are_different_sources(shrink):
    for seed in 2, 3, 2:
        shrink("run", shrink.config(), "--set", f"seed={seed}", "--set", "name=x")
    assert len(folders()) == 2


def test_a_project_that_moves_keeps_its_sources(shrink, monkeypatch):
    Path("old").mkdir()
    shrink.config("old/small")
    monkeypatch.chdir("old")
    shrink("run", "small.yaml")
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("new")))
    shrink("run", "small.yaml")
    assert folders() == ["small"]


def test_a_folder_of_the_users_is_passed_over(shrink):
    Path("results/small").mkdir(parents=True)
    Path("results/small/notes.txt").write_text("mine")
    shrink("run", shrink.config())
    assert len(folders()) == 2 and list(shrink.files("results/small")) == ["notes.txt"]


@pytest.mark.parametrize("swept", [False, True])
def test_no_absolute_path_reaches_a_result(shrink, swept):
    paths = [Path(folder, "plant.csv").resolve() for folder in ("a", "b")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("1\n0.5\n")
    config = shrink.config(**PLANT, sweep={"scenario.path": list(map(str, paths))} if swept else {})
    Path("plant.csv").write_text("1\n")
    shrink("run", config, *([] if swept else ["--set", f"scenario.path={paths[0]}"]))
    (folder,) = Path("results").iterdir()
    assert Path.cwd().name not in folder.name + "".join(path.read_text() for path in folder.iterdir())
    assert "../" not in (folder / "report.html").read_text(encoding="utf-8")
    assert "same" in shrink("check", folder).stdout


def test_a_sweep_finds_files_from_the_configs_folder(shrink):
    Path("study").mkdir()
    for name in "plant.csv", "other.csv":
        Path("study", name).write_text("1\n0.5\n")
    shrink("run", shrink.config("study/s", **PLANT, sweep={"scenario.path": ["plant.csv", "other.csv"]}))
    assert "../../study/other.csv" in json.loads(Path("results/s/manifest.json").read_bytes())["inputs"]


@pytest.mark.parametrize("name", ["~$book.csv", os.fsdecode(b"caf\xe9.csv")])
def test_unusual_file_names(shrink, name):
    table(name)
    for _ in range(2):
        shrink("select", name, "--target", "a", *QUICK)
    (folder,) = Path("results").iterdir()
    assert "same" in shrink("check", folder).stdout
