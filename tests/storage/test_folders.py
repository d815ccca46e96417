import json
from pathlib import Path

import pytest

from shrinkcli.results.folder import claim_folder


def test_the_stored_config_remakes_the_folder(shrink):
    summary = shrink.run()
    assert sorted(path.name for path in Path("out").iterdir()) == summary["files"]
    assert Path("out/curves.csv").read_text().startswith("method,sample,mse_db,zeros,misalignment_db\n")
    shrink("run", "out/config.yaml", "--out", "again")
    assert shrink.files("again") == shrink.files("out")
    assert sorted(path.name for path in Path().iterdir()) == ["again", "out", "small.yaml"]


def test_plot_redraws_without_running(shrink, monkeypatch):
    shrink.run()
    before = shrink.files()
    for path in [*Path("out").glob("*.p*"), Path("out/report.html")]:
        path.unlink()
    monkeypatch.delattr("shrinkcli.filters.Filter.run")
    shrink("plot", "out")
    assert shrink.files() == before


def test_a_cut_record_of_the_figures_is_named_and_redrawn(shrink):
    shrink("run", "geometry")
    Path("results/geometry/figures.json").write_text("{")
    assert "shrink plot" in shrink.refuses("index")
    shrink("plot", "results/geometry")
    shrink("index")


@pytest.mark.usefixtures("no_figures")
class TestReplacing:
    def test_a_rerun_replaces_its_own_files_only(self, shrink):
        shrink.run(theory="rls")
        Path("out/notes.txt").write_text("mine")
        shrink.run()
        assert Path("out/notes.txt").read_text() == "mine" and not Path("out/theory.csv").exists()
        Path("out/theory.csv").write_text("mine")
        before = shrink.files()
        assert "in the way" in shrink.refuses("run", shrink.config(theory="rls"), "--out", "out")
        assert shrink.files() == before

    def test_a_strange_folder_is_refused(self, shrink):
        Path("out").mkdir()
        Path("out/summary.json").write_text('{"format": 1}')
        assert "not empty" in shrink.refuses("run", shrink.config(), "--out", "out")

    def test_a_summary_cannot_delete_files_elsewhere(self, shrink):
        summary = shrink.run()
        Path("out/summary.json").write_text(json.dumps(summary | {"files": ["../small.yaml"]}))
        assert "outside" in shrink.refuses("run", "small.yaml", "--out", "out")

    def test_an_input_is_never_replaced(self, shrink):
        shrink.run()
        assert "an input" in shrink.refuses("select", "out/runs.csv", "--target", "mse", "--out", "out")

    def test_two_runs_cannot_share_a_folder(self, shrink):
        with claim_folder(Path("out")):
            assert "another run" in shrink.refuses("run", shrink.config(), "--out", "out")

    def test_a_failed_write_leaves_the_earlier_result(self, shrink, monkeypatch):
        shrink.run()
        before = shrink.files()

        def fill_disk(*_, **__):
            raise OSError(28, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr("shrinkcli.report.build.write_report", fill_disk)
            assert "No space left" in shrink.refuses("run", shrink.config(seed=2), "--out", "out")
        assert shrink.files() == before
        assert "8 of 8" in shrink("run", "small.yaml", "--out", "out").stderr
