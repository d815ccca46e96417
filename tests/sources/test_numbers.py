from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.sources.tables.cells import Origin
from shrinkcli.sources.tables.column import Column, decimal_mark
from shrinkcli.sources.tables.numbers import parse_number, plain_floats


def proven_mark(text):
    column = Column(Origin(Path("a.csv")), 0, "x", [], pieces=[text])
    return decimal_mark([column], point_is_usual=False, if_ambiguous="neither")


@pytest.mark.parametrize(
    ("cell", "mark", "expected"),
    [
        ("1,234.5", ".", (1234.5, "")),
        ("1.234.567,5", ",", (1234567.5, "")),
        ("1\u202f234,5", ",", (1234.5, "")),
        ("1’234.5", ".", (1234.5, "")),
        ("−3,5E-2", ",", (-0.035, "")),
        ("(3.25)", ".", (-3.25, "")),
        ("3.25-", ".", (-3.25, "")),
        ("-$1,200", ".", (-1200, "$")),
        ("12,50 €", ",", (12.5, "€")),
        ("12.5%", ".", (0.125, "%")),
        ("7 km/h", ".", (7, "km/h")),
        ("１２．５", ".", (12.5, "")),
    ],
)
def test_spellings_of_a_number(cell, mark, expected):
    assert parse_number(cell, mark) == expected


@pytest.mark.parametrize(
    "cell",
    ["", "-", "1,5", "0,538", "1,23,4", "1.2.3", "--5", "(-5)", "1_0", "10-20", "<5", "1st", "1e999", "$"],
)
def test_what_is_not_a_number_with_a_decimal_point(cell):
    assert parse_number(cell, ".") is None


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("1,234\n12.345\n7", "neither"),
        ("1,234\n0,538", ","),
        ("1,234\n1,5", ","),
        ("1234,567", ","),
        ("1.234,567", ","),
        ("1,234,567", "."),
        ("1.234e5", "."),
        ("10.538\n.538", "."),
    ],
)
def test_which_numbers_prove_the_decimal_mark(text, mark):
    assert proven_mark(text) == mark


@pytest.mark.parametrize("cell", ["", " ", "true", "null", '"1"', "[1]", "NaN", "Infinity", "1e999", "9" * 400, "1 2"])
def test_the_fast_path_takes_only_finite_numbers(cell):
    np.testing.assert_array_equal(plain_floats(cell), np.array([np.nan]), strict=True)
    np.testing.assert_array_equal(plain_floats(f"1,5\n{cell}"), np.array([1.5, np.nan]), strict=True)


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-1e12, 1e12), st.integers(0, 5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_round_trip(value, digits, marks):
    written = f"{value:,.{digits}f}".translate(str.maketrans(",.", marks))
    assert parse_number(written, marks[1]) == (round(value, digits), "")
    assert proven_mark(written) in (marks[1], "neither")


def test_the_fast_path_rounds_as_python_does():
    values = np.random.default_rng(0).integers(0, 0x7FE << 52, 3000).view(np.float64).tolist()
    texts = [form.format(value) for value in values for form in ("{!r}", "{:.6g}", "-{:.25e}")]
    texts += ["9007199254740993", "2.2250738585072011e-308", "4.9e-324", "1e-400"]
    assert plain_floats("\n".join(texts)).tolist() == list(map(float, texts))
