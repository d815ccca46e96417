"""The committed results say what docs/paper-filters.md and docs/paper-regression.md say of them."""

from functools import cache
from pathlib import Path

import pytest

from shrinkcli import load


@cache
def stored(name):
    return load(Path(__file__).parents[2] / "results" / name).summary


def held(name):
    return [claim["verdict"] == "reproduced" for claim in stored(name)["claims"]]


@pytest.mark.parametrize("study", ["sensors", "g168", "boston"])
def test_no_reading_comes_closer_than_the_bundled_one(study):
    points = zip(*(claim["points"] for claim in stored(f"{study}_readings")["claims"]), strict=True)
    assert sum(held(f"{study}_closest")) >= max(sum(one["verdict"] == "reproduced" for one in own) for own in points)


@pytest.mark.parametrize(("main", "study"), [("faulty_sensors", "sensors"), ("g168_echo", "g168")])
def test_the_filter_paper(main, study):
    readings = stored(f"{study}_readings")
    assert [claim["verdict"] for claim in stored(main)["claims"][:4]] == ["reproduced"] + ["not reproduced"] * 3
    printed_zeros, count, _, matched_zeros = (claim["share"] for claim in readings["claims"][:4])
    assert printed_zeros > 0.5 and count < 0.2 and 1 / 3 < matched_zeros < 2 / 3
    assert all(held(f"{study}_closest")) and readings["printed"]["numbers"][0]["decoy_rate"] > 0.8
    assert stored(f"{study}_zeros")["claims"][2]["share"] == 1


def test_the_closest_echo_path_is_nearly_a_tie():
    assert -0.1 < stored("g168_closest")["claims"][0]["value"] < 0


def test_the_regression_paper():
    def cells(flags):
        return [number for number, flag in enumerate(flags[:12], 1) if flag]

    # The first twelve claims are the sets: lasso, LAD, adaptive LAD, Huber, LTS and MTE, with and without outliers.
    readings = stored("boston_readings")
    assert cells(held("boston_housing")) == [1, 2, 5, 6, 10]
    assert cells(held("boston_closest")) == [1, 2, 3, 4, 5, 6, 10]
    assert cells([not claim["share"] for claim in readings["claims"]]) == [7, 9, 11, 12]
    rates = [number["decoy_rate"] for number in readings["printed"]["numbers"]]
    assert sum(rates[:12]) / 12 < 0.2 and min(rates[12:]) > 0.5
    assert not any(held("boston_housing")[-2:]) and all(claim["share"] < 0.2 for claim in readings["claims"][-2:])
