import importlib.util
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import pytest

from shrinkcli.core.compiler import kernel_cache
from shrinkcli.core.compiler.jit import kernel

SOURCE = """
from shrinkcli.core.compiler.jit import kernel
from tiny_constants import STEP

@kernel
def advance(x):
    return x + STEP
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "kernels"


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    (folder / "tiny_kernel.py").write_text(SOURCE)
    (folder / "tiny_constants.py").write_text("STEP = 1")
    return folder


@pytest.fixture
def start(source, cache, monkeypatch):
    """Import the tiny kernel as a new process would."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def start(folder=source):
        monkeypatch.setattr(kernel_cache, "_first_digests", {})
        for name in "tiny_constants", "tiny_kernel":
            spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
            module = importlib.util.module_from_spec(spec)
            monkeypatch.setitem(sys.modules, name, module)
            spec.loader.exec_module(module)
        return module.advance

    return start


def call(advance, x=1):
    """Return the result, and whether its code came from the cache."""
    return advance(x), bool(advance.stats.cache_hits)


def test_a_copy_of_the_source_shares_the_entry(start, source, tmp_path):
    assert call(start()) == (2, False)
    assert call(start(shutil.copytree(source, tmp_path / "copy"))) == (2, True)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-100], lambda data: data[:900] + bytes(64) + data[964:]]
)
def test_a_damaged_entry_is_replaced(start, cache, damage):
    call(start())
    [entry] = cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [call(start()), call(start())] == [(2, False), (2, True)]


def test_an_entry_cannot_hold_the_code_of_another_signature(start, cache):
    call(start(), 1)
    call(start(), 0.5)
    first, second = cache.iterdir()
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0])
    first.write_bytes(contents[1])
    assert call(start(), 0.5) == (1.5, False)


def test_bounds_checks_get_their_own_entry(start, monkeypatch):
    call(start())
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    assert call(start()) == (2, False)


def test_processes_share_an_entry_only_on_the_same_cpu(source, cache):
    def hits(**settings):
        script = "from tiny_kernel import advance; assert advance(1) == 2; print(len(advance.stats.cache_hits))"
        paths = os.pathsep.join([str(source), str(Path(kernel_cache.__file__).parents[2])])
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache.parent), "PYTHONPATH": paths} | settings
        return int(subprocess.check_output([sys.executable, "-c", script], env=environment))

    assert [hits(), hits(NUMBA_CPU_NAME="generic"), hits(NUMBA_NUM_THREADS="1")] == [0, 0, 1]


def test_an_edit_beside_the_kernel_is_seen(start, source):
    call(start())
    (source / "tiny_constants.py").write_text("STEP = 5")
    assert call(start()) == (6, False)


def test_an_edit_in_core_is_seen(start, tmp_path, monkeypatch):
    core = tmp_path / "core"
    core.mkdir()
    monkeypatch.setattr(kernel_cache, "_CORE", core)
    call(start())
    (core / "vectors.py").write_text("WIDTH = 8")
    assert call(start()) == (2, False)


def test_code_imported_before_an_edit_is_not_stored_as_the_edited_code(start, source):
    advance = start()
    (source / "tiny_constants.py").write_text("STEP = 5")
    assert call(advance) == (2, False)
    assert call(start()) == (6, False)


def test_an_unwritable_cache_never_runs_stale_code(start, source, cache):
    cache.parent.write_text("a file where the folder should be")
    assert call(start()) == (2, False)
    (source / "tiny_constants.py").write_text("STEP = 5")
    assert call(start()) == (6, False)


def test_a_full_disk_leaves_nothing_behind(start, cache, monkeypatch):
    def write_half(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert call(start()) == (2, False)
    assert not list(cache.iterdir())


def test_closures_do_not_share_code(cache):
    def adding(step):
        return kernel(lambda x: x + step)

    assert [adding(1)(1), adding(2)(1)] == [2, 3]


def test_concurrent_writers_read_only_their_own_payloads(cache):
    def work(worker):
        key = f"cpu {worker % 5}"
        kernel_cache.store(cache, key, key.encode() * 5000)
        return kernel_cache.load(cache, key) == key.encode() * 5000

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(work, range(160)))
    assert len(list(cache.iterdir())) == 5


def test_the_least_recently_used_entry_makes_room(cache, monkeypatch):
    monkeypatch.setattr(kernel_cache, "MAX_BYTES", 2500)
    for age, key in enumerate(["used", "unused"]):
        kernel_cache.store(cache, key, bytes(1000))
        os.utime(kernel_cache._entry(cache, key), (age, age))
    kernel_cache.load(cache, "used")
    kernel_cache.store(cache, "new", bytes(1000))
    assert [key for key in ("used", "unused", "new") if kernel_cache.load(cache, key)] == ["used", "new"]
