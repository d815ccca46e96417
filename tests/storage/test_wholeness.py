"""A result is whole, or says that it is not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shrinkcli
from shrinkcli.results.digits import DIGITS, rounded
from shrinkcli.results.tables import as_stored, read_csv, text_columns, write_csv

pytestmark = pytest.mark.usefixtures("no_figures")


def half(text):
    return "".join(text.splitlines(keepends=True)[: text.count("\n") // 2])


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("config.yaml", lambda text: text.replace("runs: 8", "runs: 500")),
        ("config.yaml", half),
        ("curves.csv", half),
        ("summary.json", lambda text: text.replace('"zeros": 3', '"zeros": 4')),
        ("summary.json", half),
        ("manifest.json", half),
        ("runs.csv", None),
        ("manifest.json", None),
    ],
)
def test_a_changed_file_is_refused_and_a_rerun_mends_it(shrink, name, damage):
    shrink("run", shrink.config())
    path = Path("results/small", name)
    path.write_text(damage(path.read_text())) if damage else path.unlink()
    for command in ["plot", "results/small"], ["index"]:
        assert name in (line := shrink.refuses(*command)) and "since the run" in line
    with pytest.raises(ValueError, match="since the run"):
        shrinkcli.load("results/small")
    shrink("run", "small.yaml", "--out", "results/small")
    shrinkcli.load("results/small")


def test_windows_line_ends_are_no_change(shrink):
    shrink.run()
    for path in Path("out").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert len(shrinkcli.load("out").tables["runs"]) == 24


@pytest.mark.parametrize("protected", ["out", "out/curves.csv"])
def test_a_protected_result_is_refused_before_computing(shrink, monkeypatch, protected):
    shrink.run()
    before = shrink.files()
    Path(protected).chmod(0o555)
    with monkeypatch.context() as patch:
        patch.delattr("shrinkcli.api.running.compute")
        assert "write-protected" in shrink.refuses("run", shrink.config(seed=2), "--out", "out")
    Path(protected).chmod(0o755)
    shrink("plot", "out")
    assert shrink.files() == before


def test_a_broken_link_is_refused(shrink):
    Path("out").symlink_to("nowhere")
    for out in "out", "out/below":
        assert "leads nowhere" in shrink.refuses("run", shrink.config(), "--out", out)


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("reader", ["load", "index", "check", "plot results"])
def test_every_reader_completes_a_move_that_was_cut_short(shrink, monkeypatch, reader, earlier):
    shrink("run", shrink.config(seed=2), "--out", "other/small")
    if earlier:
        shrink("run", shrink.config())
    replace = Path.replace

    def die_midway(path, target):
        if target.parts[-2:] == ("small", "runs.csv"):
            raise SystemExit(9)
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", die_midway)
        shrink("run", shrink.config(seed=2), code=9)
    shrinkcli.load("results/small") if reader == "load" else shrink(*reader.split())
    assert shrink.files("results/small") == shrink.files("other/small")


@pytest.mark.parametrize("names", [["1", "1.1", "1.10", "001"], ["true", "false"], ["=1", "NA"]])
def test_names_that_look_like_numbers_stay_text(shrink, names):
    shrink.run(methods={name: {"type": "rls"} for name in names})
    assert list(shrinkcli.load("out").by_method("curves")) == names


def test_an_error_in_drawing_is_not_put_down_to_the_data(shrink, monkeypatch):
    shrink.run()
    monkeypatch.setattr("shrinkcli.report.views.ensemble.tables", lambda result: {}["bug"])
    with pytest.raises(KeyError, match="bug"):
        shrink("plot", "out")


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-15, 1e20) | st.floats(-1e20, -1e-15))
def test_arrays_round_as_text_does(value):
    (ours,) = rounded(np.array([value]))
    assert ours == float(f"{ours:.{DIGITS}g}") and abs(ours / value - 1) <= 0.5001 * 10.0 ** (1 - DIGITS)


def test_a_table_comes_back_from_its_file_as_it_was_in_memory(tmp_path):
    columns = {"001": ["1.10", "-x", None, "'"], "n": [1.0, 2, 3, 4], "x": [np.pi, np.nan, -0.0, 1e-9 / 3]}
    table = as_stored(pd.DataFrame(columns))
    write_csv(table, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv", text_columns(table)), table, check_exact=True)
