import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo


@pytest.fixture(autouse=True)
def stored(shrink, tmp_path_factory):
    made = tmp_path_factory.getbasetemp() / "stored"
    if not made.exists():
        shrink.run(out=made)
    shutil.copytree(made, "out")


def repaint(path, paint=lambda image: None, release=None):
    with Image.open(path) as image:
        info = PngInfo()
        info.add_text("Software", f"Matplotlib version{release}" if release else image.info["Software"])
        paint(image)
        image.copy().save(path, pnginfo=info)


def differences(shrink):
    return shrink("check", "out", code=1).stdout


def test_a_users_matplotlibrc_changes_nothing(shrink):
    Path("matplotlibrc").write_text("font.size: 20\nlines.linewidth: 5\nsavefig.dpi: 40\nsavefig.bbox: tight\n")
    before = shrink.files()
    assert "out: same\n" in shrink.finish("check", "out")
    assert shrink.files() == before


def test_another_release_is_judged_without_pixels(shrink):
    repaint("out/zero_counts.png", lambda image: ImageDraw.Draw(image).text((9, 9), "other fonts", "black"), "3.0.0")
    assert "pixels not compared" in shrink("check", "out").stdout


def test_a_curve_moved_by_one_decibel(shrink):
    curves = pd.read_csv("out/curves.csv")
    curves.loc[100:149, "mse_db"] += 1
    curves.to_csv("out/curves.csv", index=False)
    assert "curves.csv: mse_db differs in 50 rows" in differences(shrink)
    assert [path.name for path in Path("check-differences/out").iterdir()] == ["learning_curves.png"]


@pytest.mark.parametrize("place", [".", "out", "mine"])
def test_its_images_are_written_over_nothing_of_the_users(shrink, place):
    repaint("out/final_taps.png", lambda image: image.paste("red", (0, 0, 3, 3)))
    Path("mine/out").mkdir(parents=True)
    shutil.copy("out/zero_counts.png", "mine/out/final_taps.png")
    before = shrink.files(), shrink.files("mine/out")
    assert "--differences" in shrink.refuses("check", "out", "--differences", place)
    assert (shrink.files(), shrink.files("mine/out")) == before


def test_it_replaces_its_own_images(shrink):
    repaint("out/final_taps.png", lambda image: image.paste("red", (0, 0, 3, 3)))
    assert differences(shrink) == differences(shrink)


def test_swapped_legend_labels_show_under_any_release(shrink, monkeypatch):
    for path in Path("out").glob("*.png"):
        repaint(path, release="3.0.0")
    legend = Figure.legend
    monkeypatch.setattr(Figure, "legend", lambda self, lines, names, **rest: legend(self, lines, names[::-1], **rest))
    assert "learning_curves.png > legend > lasso > label: stored rls, rerun lasso" in differences(shrink)


def test_missing_blank_and_edited_figures(shrink):
    Path("out/zero_counts.png").unlink()
    repaint("out/misalignment.png", lambda image: image.paste("white", (0, 0, *image.size)), "3.0.0")
    repaint("out/final_taps.png", lambda image: image.paste("red", (0, 0, 3, 3)))
    printed = differences(shrink)
    assert all(words in printed for words in ["zero_counts.png: missing", "misalignment.png: blank", "9 pixels differ"])


def test_a_wrong_sign_in_a_filter(shrink, monkeypatch):
    from shrinkcli.filters import Lasso

    run = Lasso.run
    monkeypatch.setattr(Lasso, "run", lambda self, X, d, **options: run(self, X, -d, **options))
    assert "summary.json > methods > lasso > misalignment_db" in differences(shrink)


def test_a_changed_set_or_verdict(shrink, no_figures):
    claim = {"says": "rm matters", "type": "selected", "method": "a", "variable": "rm"}
    base = {"kind": "selection", "data": {"type": "boston"}, "methods": {"a": {"type": "lasso"}}, "claims": [claim]}
    summary = shrink.run(base=base, repeats=0, subsamples=0)
    summary["fits"][0]["selected"].pop()
    summary["claims"][0]["verdict"] = "undecided"
    Path("out/summary.json").write_text(json.dumps(summary))
    printed = differences(shrink)
    assert "fits > a all > selected" in printed and "rm matters > verdict: stored undecided" in printed


def test_kernels_compiled_for_a_generic_cpu_agree(shrink):
    printed = shrink.finish("check", "out", env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": "cache"})
    assert "Compiling" in printed and "out: same\n" in printed


def test_a_selection_of_one_variable_by_one_method_passes(shrink):
    shrink("select", "out/plant.csv", "--target", "weight", "--methods", "lasso", "--out", "one")
    assert "one: same" in shrink("check", "one").stdout


@pytest.mark.parametrize("damage", [lambda text: text.partition("\n")[0], lambda text: text.replace(",0,", ",a,", 1)])
def test_a_damaged_table(shrink, damage):
    Path("out/curves.csv").write_text(damage(Path("out/curves.csv").read_text()))
    assert "curves.csv" in differences(shrink)
    assert "damaged" in shrink.refuses("plot", "out")
