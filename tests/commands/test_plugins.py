from pathlib import Path

import pytest
import yaml

import shrinkcli

pytestmark = pytest.mark.usefixtures("no_figures")

PLUGIN = """\
from shrinkcli.filters import Filter, register

@register("mine")
class Mine(Filter):
    step: float = 0.01

    def update(self, x, d):
        self.weights += self.step * (d - x @ self.weights) * x
"""


def test_the_example_gives_the_same_digits_on_processes(shrink, root):
    command = ["run", root / "examples/sign_nlms.yaml", "--plugin", root / "examples/sign_nlms.py", "--set", "runs=6"]
    shrink(*command, "--out", "one", "--jobs", 1)
    shrink(*command, "--out", "two", "--jobs", 2)
    assert shrink.files("one") == shrink.files("two")
    assert shrink.summary("one")["methods"]["sign"]["misalignment_db"] < -15


def test_a_plugin_filter_equals_its_built_in_twin_in_a_sweep(shrink):
    Path("mine.py").write_text(PLUGIN)
    methods = {"mine": {"type": "mine"}, "lms": {"type": "za_lms", "attraction": 0}}
    claim = {"says": "same", "type": "near", "metric": "mse_db", "method": "mine", "to": "lms", "tolerance": 1e-9}
    sweep = {"methods.mine.step, methods.lms.step": [[0.01, 0.01], [0.02, 0.02], [0.02, 0.01]]}
    summary = shrink.run("--plugin", "mine.py", "--jobs", 1, methods=methods, claims=[claim], sweep=sweep)
    assert [point["verdict"] for point in summary["claims"][0]["points"]] == ["reproduced"] * 2 + ["not reproduced"]


def test_a_plugin_runs_as_its_file_is_now(shrink):
    config = yaml.safe_load(shrink.config(runs=2, methods={"mine": {"type": "mine"}}).read_text())

    def error_with(source, name="mine.py"):
        Path(name).write_text(source)
        return shrinkcli.run(config, plugins=[name], jobs=1).summary["methods"]["mine"]["mse_db"]

    edited = PLUGIN.replace("self.step *", "0 *")
    first, second = error_with(PLUGIN), error_with(edited)
    assert first < second and error_with(PLUGIN) == first
    assert error_with(edited, "other.py") == second and error_with(PLUGIN) == first
    with pytest.raises(SyntaxError):
        error_with(PLUGIN + ")")
    assert error_with(PLUGIN) == first
    with pytest.raises(ValueError, match=r"methods\.mine\.type"):
        error_with(PLUGIN.replace('"mine"', '"renamed"'))


@pytest.mark.parametrize(
    ("old", "new", "jobs", "words"),
    [
        ("self.step *", "1 // 0 *", 2, "mine.py, line 8: ZeroDivisionError"),
        ("x @ self", "x[1:] @ self", 1, "mine.py, line 8: ValueError"),
        ("= 0.01", "= 0.01)", 1, "mine.py, line 5: SyntaxError"),
        ('"mine"', '"rls"', 1, "mine.py, line 3: ValueError: 'rls' is a built-in"),
        ("self.step *", "__import__('sys').exit() *", 2, "mine.py, line 8: SystemExit"),
        ("self.weights +=", "return self.weights +", 1, "must assign self.weights"),
        ("self.weights +=", "self.weights = 0j +", 1, "became complex"),
        ("Mine(Filter)", "Mine", 1, "subclass of Filter"),
        ("def update", "def updat", 1, "update(self, x, d)"),
    ],
)
def test_a_fault_is_reported_at_its_line(shrink, old, new, jobs, words):
    Path("mine.py").write_text(PLUGIN.replace(old, new))
    config = shrink.config(methods={"mine": {"type": "mine"}})
    assert words in shrink.refuses("run", config, "--plugin", "mine.py", "--jobs", jobs)
