import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables.new_rows import read_new_rows
from shrinkcli.sources.tables.table import read_table

HEADER = "owner;size;city;new;share;price"
ROWS = [
    f"p{n};{n + 1}.200{',5' * (n == 0)};{['Oslo', 'NA', 'Oslo', 'Köln', ''][n % 5]};{n % 3 == 0};{n}%;{n * n % 7}"
    for n in range(20)
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("new_rows") / "data.csv"


@pytest.fixture(scope="module")
def fitted(path):
    path.write_text("\n".join([HEADER, *ROWS]), encoding="utf-8")
    return read_table(path, "price", missing=["-999"])


@pytest.fixture(scope="module")
def read(path, fitted):
    def read(*lines, **options):
        path.write_text("\n".join(lines), encoding="utf-8")
        return read_new_rows(path, json.loads(json.dumps(fitted.coding)), **options)

    return read


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(st.integers(0, 19), min_size=1, max_size=6), st.permutations(range(6)))
def test_any_rows_in_any_column_order_are_coded_as_in_the_fit(read, fitted, rows, order):
    lines = [HEADER, *(ROWS[row] for row in rows)]
    new = read(*(";".join(line.split(";")[index] for index in order) for line in lines))
    assert np.array_equal(new.X, fitted.X[rows])
    assert new.row_names == [f"p{row}" for row in rows]


def test_another_dialect_with_no_target(read, fitted):
    new = read("A title", "City,size,extra,share,new", "oslo,1.200,x,5%,1")
    assert fitted.columns == ["size", "city=(empty)", "city=Köln", "city=NA", "new", "share"]
    assert (new.X.tolist(), new.row_names) == ([[1.2, 0, 0, 0, 1, 0.05]], None)


def test_a_frame(fitted):
    frame = pd.DataFrame({"size": [1.2], "city": [None], "new": [False], "share": ["5%"]}, index=["mine"])
    new = read_new_rows(frame, fitted.coding)
    assert (new.X.tolist(), new.row_names) == ([[1.2, 1, 0, 0, 0, 0.05]], ["mine"])


def test_each_row_is_kept(read):
    new = read(HEADER, "a;;Oslo;true;1%;", ";;;;;", "  ", "c;-999;Oslo;true;1%;", "Total;2;Oslo;true;1%;soon", ";;;;;")
    assert np.isnan(new.X).all(axis=1).tolist() == [True, True, True, False]
    assert "3 of 4" in new.notes[0] and "line 2" in new.notes[0]


def test_a_level_that_only_dropped_rows_had_gets_no_prediction():
    frame = pd.DataFrame({"city": [*["Oslo", "Bonn"] * 5, "Rome"], "price": [*range(10), None]})
    coding = read_table(frame, "price").coding
    new = read_new_rows(frame, coding)
    assert np.isnan(new.X[:, 0]).tolist() == [False] * 10 + [True] and "no fitted row had" in new.notes[0]
    with pytest.raises(InputError, match="has not seen"):
        read_new_rows(frame.replace("Rome", "Riga"), coding)


@pytest.mark.parametrize("fitted", [[1, 2, 3], ["1.0", "2.0", "3.0"], ["01", "02", "03"]])
def test_a_level_is_the_same_number_however_it_is_written(fitted):
    coding = read_table(pd.DataFrame({"dose": fitted * 2, "y": range(6)}), "y", categorical=["dose"]).coding
    new = read_new_rows(pd.DataFrame({"dose": ["1.0", "2", "3,00"]}), coding)
    assert new.X.tolist() == [[0, 0], [1, 0], [0, 1]]
    with pytest.raises(InputError, match="not seen"):
        read_new_rows(pd.DataFrame({"dose": ["1.5"]}), coding)


def test_a_last_row_with_only_its_name_is_not_a_footer(read):
    assert read(HEADER, ROWS[0], "last;;;;;", "Source: a survey;;;;;").row_names == ["p0", "last"]


def test_only_the_needed_columns_are_read(read):
    assert read("city", "Köln", "NA", needed=["city"]).X.tolist() == [[0, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0]]
    assert read("size;city", "2;Rome", needed=["size"]).X.tolist() == [[2, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["size;town;new;share", "1;Oslo;true;1%"], "no column 'city'"),
        (
            [HEADER, ROWS[0], "a;1;Rome;true;1%;1"],
            "line 3, column 3: 'Rome' in 'city'.*not seen",
        ),
        ([HEADER, "a;1;Oslo;true;5;1"], "'5' in 'share' .*unit.*'%'"),
        ([HEADER, "a;1 kg;Oslo;true;5%;1"], "'1 kg' in 'size' .*unit.*no unit"),
        ([HEADER, "a;big;Oslo;true;5%;1"], "'big' in 'size'.*finite"),
        ([HEADER + ";size", ROWS[0] + ";1"], "both named 'size'"),
        (["a;b", "1;2"], "no column 'size'"),
    ],
)
def test_refusals(read, lines, message):
    with pytest.raises(InputError, match=message):
        read(*lines)
