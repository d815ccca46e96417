import csv
import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.errors import InputError
from shrinkcli.sources.tables import layout
from shrinkcli.sources.tables.table import read_table

CLEAN = """\
größe,city,price
1.5,Köln,10.25
0.538,Paris,-3
1200,Köln,7.5
4,Oslo,8
2.25,Paris,1
3,Köln,0.5
"""
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
X = [[1.5, 0, 0], [0.538, 0, 1], [1200, 0, 0], [4, 1, 0], [2.25, 0, 1], [3, 0, 0]]
Y = [10.25, -3, 7.5, 8, 1, 0.5]


def with_column(name, cells, text=CLEAN):
    """The table with one more column, in front."""
    return "".join(f"{cell},{line}\n" for cell, line in zip([name, *cells], text.splitlines(), strict=True))


@pytest.fixture
def read(tmp_path):
    def read(content, target="price", **options):
        path = tmp_path / "data.csv"
        content = content if isinstance(content, bytes) else content.encode()
        path.write_bytes(content)
        table = read_table(path, target, **options)
        assert path.read_bytes() == content
        return table

    return read


def test_clean_table(read):
    table = read(CLEAN, "PRICE")
    assert table.X.flags.c_contiguous
    assert table.target == "price"
    assert table.variables == ["größe", "city"]
    assert table.variable_of.tolist() == [0, 1, 1]
    assert table.notes == ["Made 'city' a category of 3 levels, with 'Köln' as the baseline."]


SAME_TABLE = {
    **{name: CLEAN.encode(name) for name in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]},
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "padding": CLEAN.replace(",", " , "),
    "sep line": "sep=;\n" + SEMICOLONS,
    "old Mac": CLEAN.replace("\n", "\r"),
    "titles": "Sales, 2024;;\nTarget;price\n\n" + SEMICOLONS,
    "group names": "house,,price\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("price,", "price"),
    "footer": CLEAN + "\nSource: a survey,,\nPrices in euros\n",
    "thousands": SEMICOLONS.replace("1200", "1.200"),
    "currency": CLEAN.replace("1200", '"$1,200.00"'),
    "spelling of levels": CLEAN.replace("1200,Köln", "1200, KO\u0308LN "),
    "pandas index": with_column("", [0, 1, 2, 0, 1, 2]),
    "R row names": with_column("", "abcdef").removeprefix(","),
    "id": with_column("CustomerID", [17, 3, 99, 42, 8, 51]),
    "counter": with_column("No.", [3, 1, 2, 6, 5, 4]),
    "names": with_column("owner", "abcdef"),
    "dates": with_column("sold", ["31.01.2024"] * 3 + ["1 Feb 2024", "2024-02-02 10:30", "2/3/24"]),
    "mostly empty": with_column("remark", ["1", "", "NA", "see 4", "2", "2"]),
    "one level": with_column("unit", "aaaaaa"),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_ways_to_save_one_table(read, name):
    table = read(SAME_TABLE[name])
    assert table.columns == ["größe", "city=Oslo", "city=Paris"]
    assert (table.X.tolist(), table.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("titles", "above the header, which is in line 4"),
        ("footer", "below the table, from line 9"),
        ("thousands", "'.' in 'größe' as a thousands separator"),
        ("spelling of levels", "counted 'KÖLN' as 'Köln'"),
        ("pandas index", "Left out column 1"),
        ("id", "Left out 'CustomerID': it is an identifier"),
        ("names", "Left out 'owner': it has 6 different texts"),
        ("dates", "Left out 'sold': it holds dates"),
        ("mostly empty", "Left out 'remark': 2 of its 6 cells are empty"),
        ("one level", "Left out 'unit'"),
    ],
)
def test_nothing_is_left_out_or_changed_without_a_note(read, name, note):
    assert note in " ".join(read(SAME_TABLE[name]).notes)


REFUSED = {
    "formula": (CLEAN.replace("1.5,", "#DIV/0!,"), "line 2, column 1: '#DIV/0!' in 'größe' is not a finite"),
    "formula among levels": (CLEAN.replace("Oslo", "#REF!"), "line 5, column 2: '#REF!'"),
    "word": (CLEAN.replace(",8", ",about 8"), "line 5, column 3: 'about 8' in 'price'"),
    "one word, often": (with_column("lead", ["<5"] * 4 + [7, 8]), "line 2, column 1: '<5'.*--categorical"),
    "every number marked": (with_column("p", [f"0.{n}*" for n in range(6)]), r"line 2, column 1: '0.0\*'"),
    "infinity": (CLEAN.replace("1200", "inf"), "line 4, column 1: 'inf'"),
    "underscore": (CLEAN.replace("1200", "1_200"), "'1_200'"),
    "other mark": (SEMICOLONS.replace("2,25", "2.25"), "line 6, column 1: '2.25'.*decimal mark ','"),
    "one decimal comma": ('x,price\n1.234,1\n"1,5",2\n7,4\n', "line 3, column 1: '1,5'.*--decimal"),
    "no name, further right": ("x,,price\n1,7,1\n5,3,2\n7,9,4\n", "line 2, column 2.*no name"),
    "one percent sign": (CLEAN.replace("2.25", "2.25%"), "line 6, column 1: '2.25%'.*unit"),
    "two currencies": (with_column("fee", ["$1"] * 5 + ["€1"]), "line 7, column 1: '€1'.*unit"),
    "not a boolean": (with_column("new", ["true", "false"] * 2 + ["true", "so so"]), "line 7.*'so so'"),
    "units row": (CLEAN.replace("price\n", "price\nm²,,€\n"), "line 2, .*delete its row"),
    "long row": (CLEAN.replace("2.25", "2,25"), "line 6: the row has 4 cells, but the header has 3"),
    "short row": (CLEAN.replace("Oslo,", ""), "line 5: the row has 2 cells"),
    "every row long": ("x,price\n1,5,2\n1,7,3\n2,5,4\n", "line 2: the row has 3 cells"),
    "open quote": (CLEAN.replace("Oslo", '"Oslo'), "line 5: a quotation mark"),
    "total": (CLEAN + "5,Total,9\n", "line 8, column 2: 'Total'.*summary row"),
    "total with no label": (CLEAN + "1211.29,,24.25\n", "line 8: this row is the total"),
    "same name": (with_column("city", "aabbab"), "columns 1 and 3 are both named 'city'"),
    "no name": (with_column("", [0.5] * 6), "line 2, column 1: '0.5' is in a column with no name"),
    "no header": (CLEAN.split("\n", 1)[1], "line 1: there is no header"),
    "misspelt": ("A title\n" + CLEAN.replace("price", "prices"), "no column 'price'. Did you mean 'prices'"),
    "two cases": (with_column("PRICE", Y).replace("price", "Price"), "could be 'PRICE' or 'Price'"),
    "text target": (CLEAN.replace("city,price", "price,cost"), "line 2, column 2: 'Köln'.*--target"),
    "target alone": ("price\n1\n2\n4\n", "no column is left"),
    "too few rows": ("x,price\n1,2\n3,\n4,5\n", "complete rows: 2"),
    "header alone": ("x,price\n", "no data rows"),
    "blank": ("\n\n", "no data rows"),
    "empty": ("", "the file is empty"),
    "binary": (bytes(range(256)) * 4, "not a plain text file"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_place_and_cause(read, name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=rf"data\.csv.*{message}") as refusal:
        read(content)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": ["citty"]}, "--exclude: .*Did you mean 'city'"),
        ({"categorical": ["Price"]}, "is the target"),
        ({"encoding": "ascii"}, "not valid ascii.*--encoding"),
        ({"encoding": "klingon"}, "klingon is unknown"),
        ({"decimal": ","}, "line 2.*decimal mark"),
        ({"sheet": "Data"}, "no sheets"),
    ],
)
def test_options_that_do_not_fit(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"none\.csv: cannot be read"):
        read_table(tmp_path / "none.csv", "price")


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_an_ambiguous_mark_needs_the_option(read, mark, other):
    text = f"x;price\n1{mark}234;1\n5;2\n7;4\n"
    with pytest.raises(InputError, match=r"line 2, column 1.*ambiguous.*--decimal"):
        read(text)
    assert read(text, decimal=mark).X[0, 0] == 1.234
    assert read(text, decimal=other).X[0, 0] == 1234


def test_a_point_between_commas_is_decimal(read):
    assert read("x,price\n1.234,1\n5,2\n7,4\n").X[0, 0] == 1.234


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("day", [1, 2, 3, 4, 5, 6], None),
        ("NO", [12, 40, 7, 33, 21, 9], None),
        ("ID", [1.5, 2, 3, 4, 5, 6], None),
        ("store_id", [1, 1, 2, 2, 3, 3], None),
        ("humid", [12, 40, 7, 33, 21, 9], None),
        ("constant", [2] * 6, None),
        ("share", ["50%", "25 %", "0", "100%", "1%", "-5%"], [0.5, 0.25, 0, 1, 0.01, -0.05]),
        ("mass", [f"{n} kg" for n in range(6)], [0, 1, 2, 3, 4, 5]),
        ("area", [f"{n} m²" for n in range(6)], [0, 1, 2, 3, 4, 5]),
        ("terse", [".5", "+1", "007", "2.", "1E2", "-0"], [0.5, 1, 7, 2, 100, 0]),
        ("new", ["TRUE", "false", "True"] * 2, [1, 0, 1] * 2),
        ("=SUM(A1)", [3, 1, 4, 1, 5, 9], None),
        ("面积 ㎡", [3, 1, 4, 1, 5, 9], None),
    ],
)
def test_measurements_are_kept(read, name, cells, expected):
    table = read(with_column(name, cells))
    assert (table.columns[0], table.X[:, 0].tolist()) == (name, expected or cells)


@pytest.mark.parametrize(
    "levels", [("1st", "2ND"), ("0-5", "5-10"), ("A1", "B2"), ("12 Elm St", "34 Oak St"), ("no", "yes")]
)
def test_levels_that_look_a_little_like_numbers(read, levels):
    table = read("kind,price\n" + "".join(f"{levels[n % 2]},{n}\n" for n in range(6)))
    assert table.columns == [f"kind={levels[1]}"]


def test_a_target_is_never_an_identifier(read):
    assert read(with_column("id", range(6)), "id").y.tolist() == list(range(6))


def test_a_level_spelt_like_the_target_is_not_the_header(read):
    assert read(",ok,y\n0,y,1\n1,n,5\n2,y,2\n", "y").y.tolist() == [1, 5, 2]


def test_exclude_and_categorical(read):
    text = with_column("zone", [10, 2, "2.0", 1, "5+", 1], CLEAN.replace("1200", "oops"))
    table = read(text, exclude=["GRÖSSE", "City"], categorical=["Zone"])
    assert table.columns == ["zone=2", "zone=10", "zone=5+"]
    assert table.X[:, 0].tolist() == [0, 1, 1, 0, 0, 0]


def test_none_is_a_level_among_words_and_missing_among_numbers(read):
    table = read(CLEAN.replace("Paris", "None").replace("1200", "None"))
    assert table.columns == ["größe", "city=None", "city=Oslo"]
    assert table.row_numbers.tolist() == [1, 2, 4, 5, 6]


def test_lines_and_row_numbers_after_dropped_rows(read):
    text = "Title\n" + CLEAN.replace("Paris", '"Pa\nris"').replace("1200", "\nn/a").replace("Oslo", "NA")
    table = read(text)
    assert table.columns == ["größe", "city=Pa ris"]
    assert table.lines.tolist() == [3, 4, 9, 11]
    assert table.row_numbers.tolist() == [1, 2, 5, 6]
    assert "Dropped 2 of 6 rows for missing values (1 in 'größe', 1 in 'city')" in table.notes[1]


@pytest.mark.parametrize("name", ["é", "año", "µg/m³", "prix €", "°C", "São", "Ærø", "a–b"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-be"])
def test_a_short_file_with_few_accents(read, name, encoding):
    assert read(f"{name},price\n1,2\n3,5\n4,1\n".encode(encoding)).columns == [name]


def test_a_named_encoding(read):
    text = "площадь;цена\n1;2\n3;5\n4;1\n".encode("cp1251")
    with pytest.raises(InputError, match="--encoding"):
        read(text, "цена")
    assert read(text, "цена", encoding="cp1251").columns == ["площадь"]


def test_the_only_accent_and_decimal_comma_come_last(read):
    table = read(("city;price\n" + "Oslo;1\nRome;3\n" * 30_000 + "Köln;2,5\n").encode("cp1252"))
    assert (table.columns[0], table.y[-1], table.lines[-1]) == ("city=Köln", 2.5, 60_002)


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("MAX_FILE_BYTES", 50, CLEAN, "GB of memory"),
        ("MAX_COLUMNS", 2, CLEAN, "3 columns would need"),
        ("MAX_CELLS", 400, "x,price\n" + "1,2\n" * 300 + '"never parsed', "301 rows of 2 columns"),
        ("MAX_CELLS", 400, "x,price\r" + "1,2\r" * 300, "300 rows of 2 columns"),
        ("MAX_CELLS", 400, "x,price\n" + "".join(f"a{n % 9},{n}\n" for n in range(99)), "'x' makes 8"),
    ],
)
def test_limits(read, monkeypatch, limit, value, content, message):
    monkeypatch.setattr(layout, limit, value)
    with pytest.raises(InputError, match=message):
        read(content)


def test_memory_stays_near_the_size_of_the_numbers(tmp_path):
    data = np.random.default_rng(0).normal(size=(5000, 20))
    np.savetxt(tmp_path / "big.csv", data, "%.17g", ",", header=",".join("abcdefghijklmnopqrst"), comments="")
    tracemalloc.start()
    table = read_table(tmp_path / "big.csv", "a", encoding="utf-8")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(table.X, data[:, 1:])
    assert peak < 6 * data.nbytes


def test_a_csv_needs_no_heavy_import(tmp_path):
    (tmp_path / "data.csv").write_text(CLEAN, encoding="utf-8")
    code = (
        "import pathlib, sys; from shrinkcli.sources.tables.table import read_table;"
        "read_table(pathlib.Path(sys.argv[1]), 'price');"
        "sys.exit(bool({'pandas', 'openpyxl'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "data.csv"], check=True)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    rows=st.lists(st.tuples(st.floats(-1e9, 1e9), st.sampled_from(["a;b", 'c,"d"', "é f"])), min_size=3, max_size=12),
    name=st.text("aé价я=;,|\"'", min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    shuffle=st.randoms(),
)
def test_round_trip_in_any_dialect_and_row_order(
    tmp_path_factory, rows, name, delimiter, mark, quoting, encoding, shuffle
):
    rows = [(x, level, index + 10.5) for index, (x, level) in enumerate(rows * 2)]
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"

    def write_and_read(rows):
        text = io.StringIO()
        cells = [[repr(x).replace(".", mark), level, repr(y).replace(".", mark)] for x, level, y in rows]
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([[name, "kind", "y"], *cells])
        path.write_bytes(text.getvalue().encode(encoding))
        return read_table(path, "y")

    table = write_and_read(rows)
    assert table.columns[0] == name
    assert table.X[:, 0].tolist() == [x for x, _, _ in rows]
    for column, values in zip(table.columns[1:], table.X.T[1:], strict=True):
        assert values.tolist() == [column == f"kind={level}" for _, level, _ in rows]
    shuffled = write_and_read(shuffle.sample(rows, len(rows)))
    assert shuffled.columns == table.columns
    assert np.array_equal(shuffled.X[shuffled.y.argsort()], table.X)
