"""A result is saved with its own data, or not at all, and a failed write costs nothing."""

import errno
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shrinkcli
from shrinkcli.results.tables import write_csv


def selected(seed):
    table = pd.DataFrame(np.random.default_rng(seed).standard_normal((40, 3)), columns=["a", "b", "y"])
    return shrinkcli.select(table, "y", methods=["lasso"], jobs=1, progress=False)


def identified(seed):
    played, noise = np.random.default_rng(seed).standard_normal((2, 600))
    heard = np.convolve(played, [1, 0.5])[:600] + 0.01 * noise
    return shrinkcli.identify(played, heard, taps=4, methods=["nlms"], jobs=1, progress=False)


def numbers(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix in (".csv", ".wav")}


@pytest.mark.parametrize("make", [selected, identified])
def test_a_result_keeps_its_data_when_its_folder_is_replaced(shrink, make):
    first, second = make(1), make(2)
    own = numbers(first.save("o", figures=False))
    loaded, rerun = shrinkcli.load("o"), shrinkcli.run("o/config.yaml", jobs=1, progress=False)
    assert numbers(second.save("o", figures=False)) != own
    assert numbers(first.save("a", figures=False)) == own
    for result in loaded, rerun:
        with pytest.raises(ValueError, match="replaced"):
            result.save("b", figures=False)
    assert not Path("b").exists()


def test_a_loaded_result_is_saved_whole_from_another_folder(shrink):
    own = numbers(identified(1).save("o", figures=False))
    loaded = shrinkcli.load("o")
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    assert numbers(loaded.save("copy", figures=False)) == own and any(name.startswith("residual") for name in own)


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_disk(_, file, **options):
        file.write("predi")
        raise OSError(errno.ENOSPC, "No space left on device")

    write_csv(pd.DataFrame({"prediction": [1.5]}), tmp_path / "p.csv")
    monkeypatch.setattr("pandas.DataFrame.to_csv", fill_disk)
    with pytest.raises(OSError, match="No space"):
        write_csv(pd.DataFrame({"prediction": [2.5]}), tmp_path / "p.csv")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"p.csv": "prediction\n1.5\n"}


def test_a_file_system_without_locks_is_named(shrink, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert "no locks" in shrink.refuses("run", "geometry", "--out", "out")


def test_a_second_run_needs_no_is_mount(shrink, no_figures, monkeypatch):
    """Python 3.11 lacks it on Windows."""
    monkeypatch.delattr(Path, "is_mount")
    assert shrink.run() == shrink.run()
