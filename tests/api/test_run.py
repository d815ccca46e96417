"""`shrinkcli.run` and `shrinkcli.load`."""

import multiprocessing
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import shrinkcli
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.filters import Filter, register
from tests.conftest import SMALL_ENSEMBLE

CELL = """
import os, shrinkcli
from shrinkcli.filters import Filter, register

@register("mine")
class Mine(Filter):
    step: float = 0.05

    def update(self, x, d):
        assert (os.getpid() == CALLER) == (JOBS == 1)
        self.weights += self.step * (d - x @ self.weights) * x

CALLER, config = os.getpid(), {config!r}
summaries = []
for JOBS in 1, 2:
    result = shrinkcli.run(config, jobs=JOBS)
    summaries.append(result.summary)
assert summaries[0] == summaries[1] and result.summary["methods"]["mine"]["mse_db"] < -20
""".format(config=SMALL_ENSEMBLE | {"methods": {"mine": {"type": "mine"}}})


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_gives_the_commands_digits_and_writes_nothing(shrink, no_figures):
    shrink.run("--set", "runs=5")
    before, stored = set(Path().rglob("*")), shrinkcli.load("out")
    for config in SMALL_ENSEMBLE, "small.yaml", Path("small.yaml"):
        result = shrinkcli.run(config, set={"runs": np.int64(5)})
        assert result.summary == {key: value for key, value in shrink.summary().items() if key != "files"}
        assert result.tables.keys() == {path.stem for path in Path("out").glob("*.csv")}
        for name, table in result.tables.items():
            pd.testing.assert_frame_equal(table, stored.tables[name], check_exact=True)
    assert set(Path().rglob("*")) == before


def test_saving_gives_the_commands_folder(shrink):
    shrink.run()
    result = shrinkcli.run("small.yaml")
    assert result.save("mine") == Path("mine") == result.folder
    shrinkcli.load("mine").save("copy")
    shrinkcli.run("small.yaml", out="direct")
    stored = shrink.files()
    for folder in "mine", "copy", "direct":
        same = {name for name, content in shrink.files(folder).items() if content == stored[name]}
        assert same >= set(stored) - {"summary.json", "manifest.json"}  # these two list run.json
    assert "same" in shrink("check", "copy").stdout


def test_different_dicts_do_not_share_a_default_folder(shrink, no_figures):
    saved = [shrinkcli.run(SMALL_ENSEMBLE | {"seed": seed}).save() for seed in (1, 2, 1)]
    assert saved[0] == saved[2] != saved[1]


def test_figures_and_tables_use_labels_and_files_use_names(shrink):
    methods = {"sss": {"type": "subset", "zeros": 3, "label": "Subset <b>, {zeros} zeros"}}
    result = shrinkcli.run(SMALL_ENSEMBLE | {"methods": methods}, set={"methods.sss.zeros": 4})
    figure = result.figure("learning_curves")
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    assert [text.get_text() for text in figure.legends[0].texts] == ["Subset <b>, 4 zeros"]
    assert "Subset &lt;b&gt;, 4 zeros" in result._repr_html_() and ", 4 zeros" in repr(result)
    assert list(result.by_method("curves")) == list(result.summary["methods"]) == ["sss"]
    with pytest.raises(ValueError, match="mean 'learning_curves'"):
        result.figure("learning_curve")


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        ("faulty_sensor", {}, "did you mean 'faulty_sensors'"),
        (SMALL_ENSEMBLE, {"set": {"rnus": 3}}, "did you mean 'runs'"),
        (SMALL_ENSEMBLE | {"methods": {"a": {"type": Filter}}}, {}, "register a class"),
        (SMALL_ENSEMBLE, {"jobs": 0}, "jobs must be"),
    ],
)
def test_bad_input_raises(shrink, config, options, message):
    with pytest.raises(ValueError, match=message):
        shrinkcli.run(config, **options)


def test_a_method_that_fails_warns_and_the_rest_is_returned(shrink):
    @register("failing")
    class Failing(Filter):
        def update(self, x, d):
            raise ConvergenceError("no luck")

    methods = {"bad": {"type": "failing"}, "rls": {"type": "rls"}}
    with pytest.warns(RuntimeWarning, match=r"bad failed.*run 1.*7 more: no luck"):
        result = shrinkcli.run(SMALL_ENSEMBLE | {"methods": methods}, jobs=1)
    assert result.summary["methods"]["rls"]["mse_db"] < -25


def test_an_exception_spares_the_callers_processes(shrink, monkeypatch):
    own = multiprocessing.get_context("spawn").Process(target=time.sleep, args=(600,))
    own.start()
    monkeypatch.setattr("shrinkcli.runner.runner.Runner.tally", lambda *_: 1 / 0)
    try:
        with pytest.raises(ZeroDivisionError):
            shrinkcli.run({"kind": "regression_ensemble", "methods": {"a": {"type": "lasso"}}}, jobs=2)
        assert multiprocessing.active_children() == [own]
    finally:
        own.kill()


def test_import_is_instant_and_a_run_leaves_the_callers_settings(shrink):
    python(f"""
import sys, shrinkcli
assert not {{"numpy", "pydantic", "numba"}} & set(sys.modules)
import signal, warnings, matplotlib
matplotlib.rcParams["font.size"] = 31
state = lambda: (list(warnings.filters), [*dict.items(matplotlib.rcParams)], signal.getsignal(signal.SIGINT))
before = state()
result = shrinkcli.run({SMALL_ENSEMBLE!r})
result.figure("zero_counts"), repr(result), result._repr_html_(), result.save("mine"), shrinkcli.load("mine")
assert state() == before and "matplotlib.pyplot" not in sys.modules
""")


def test_a_notebook_runs_a_class_from_a_cell_on_all_cores(shrink):
    import nbformat
    from nbclient import NotebookClient

    cells = [nbformat.v4.new_code_cell(code) for code in (CELL, "result", "result.figure('learning_curves')")]
    NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=240).execute()
    running, table, figure = ([output.get("data", {}) for output in cell.outputs] for cell in cells)
    assert any("text/html" in shown for shown in running), "no progress bar"
    assert "<table>" in table[0]["text/html"] and "image/png" in figure[0]


def test_a_script_needs_no_main_guard(shrink):
    Path("script.py").write_text(CELL + "print('once')")
    assert subprocess.check_output([sys.executable, "script.py"], text=True, timeout=240) == "once\n"


def test_a_plugin_stays_usable_on_all_cores_after_the_run_that_loaded_it(shrink, root):
    config = SMALL_ENSEMBLE | {"methods": {"sign": {"type": "sign_nlms"}}}
    first = shrinkcli.run(config, plugins=[root / "examples/sign_nlms.py"], jobs=1)
    assert shrinkcli.run(config, jobs=2).summary["methods"] == first.summary["methods"]
