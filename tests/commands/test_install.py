import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from shrinkcli import __version__
from shrinkcli.filters import FILTERS
from shrinkcli.regression import ESTIMATORS
from shrinkcli.sources.scenarios import SCENARIOS


def test_a_wheel_runs_a_bundled_experiment_in_an_empty_folder(shrink, root, tmp_path_factory):
    place = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", place], cwd=root, check=True)
    zipfile.ZipFile(next(place.glob("*.whl"))).extractall(place / "site")
    installed = set((place / "site").rglob("*"))
    environment = os.environ | {"PYTHONPATH": str(place / "site"), "PYTHONDONTWRITEBYTECODE": "1"}
    environment["NUMBA_CACHE_DIR"] = str(place / "cache")
    command = ["run", "g168_echo", "--out", "out", "--set", "runs=2", "--set", "claims=[]", "--set"]
    assert "Compiling" in shrink.finish(*command, "methods={a: {type: nlms}, b: {type: lms}}", env=environment)
    assert "Compiling" not in shrink.finish(*command, "methods={b: {type: nlms}}", env=environment)
    assert Path("out/echo_path.png").exists() and set((place / "site").rglob("*")) == installed


def test_help_loads_nothing_heavy(shrink):
    imports = shrink.finish("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "typer" in imports and not any(name in imports for name in ["numpy", "pydantic", "matplotlib"])


def test_list_loads_nothing_heavy_and_agrees_with_the_registries(shrink):
    printed = shrink.finish("list", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert not any(f"| {name}\n" in re.sub(r"\| +", "| ", printed) for name in ["numpy", "matplotlib"])
    assert all(f"  {name} " in printed for name in [*FILTERS, *ESTIMATORS, *SCENARIOS])


def test_version_list_and_init(shrink):
    assert __version__ in shrink("--version").stdout
    assert all(name in shrink("list").stdout for name in ["g168_echo", "conceptual_lasso", "sparse_lts"])
    shrink("init", "faulty_sensors")
    assert "# the paper's" in Path("faulty_sensors.yaml").read_text(encoding="utf-8")
    assert "exists" in shrink.refuses("init", "faulty_sensors")
    assert "did you mean 'faulty_sensors'" in shrink.refuses("run", "faulty_sensor")
