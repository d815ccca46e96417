import csv
import gzip
import io
import os
import re
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables import layout
from shrinkcli.sources.tables.missing import suspected_codes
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
    assert [(note.kind, note.column) for note in table.findings] == [("category", "city")]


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
    "region on first rows": with_column("region", ["North", "", "", "South", "", ""]),
    "year on first rows": with_column("year", [2020, "", 2021, "", 2022, ""]),
    "one level": with_column("unit", "aaaaaa"),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_ways_to_save_one_table(read, name):
    table = read(SAME_TABLE[name])
    assert table.columns == ["größe", "city=Oslo", "city=Paris"]
    assert (table.X.tolist(), table.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    ("name", "kind", "column", "figure"),
    [
        ("cp1252", "encoding", None, "1252"),
        ("titles", "titles", None, "line 4"),
        ("footer", "footer", None, "line 9"),
        ("thousands", "thousands", "größe", "'.'"),
        ("spelling of levels", "merged_spellings", "city", "'KÖLN' as 'Köln'"),
        ("pandas index", "row_labels", "", "column 1"),
        ("id", "row_labels", "CustomerID", "identifier"),
        ("names", "row_labels", "owner", "6 different"),
        ("dates", "row_labels", "sold", "dates"),
        ("mostly empty", "sparse", "remark", "2 of"),
        ("one level", "one_level", "unit", "'a'"),
        ("region on first rows", "group_heads", "region", "first row"),
        ("year on first rows", "group_heads", "year", "first row"),
    ],
)
def test_nothing_is_left_out_or_changed_without_a_note(read, name, kind, column, figure):
    (note,) = [note for note in read(SAME_TABLE[name]).findings if note.kind != "category"]
    assert (note.kind, note.column) == (kind, column) and figure in note.text


REFUSED = {
    "formula": (CLEAN.replace("1.5,", "#DIV/0!,"), "line 2, column 1: '#DIV/0!' in 'größe'.*finite"),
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
    "long row": (CLEAN.replace("2.25", "2,25"), "line 6.*4 cells.*has 3"),
    "short row": (CLEAN.replace("Oslo,", ""), "line 5.*2 cells"),
    "every row long": ("x,price\n1,5,2\n1,7,3\n2,5,4\n", "line 2.*3 cells"),
    "open quote": (CLEAN.replace("Oslo", '"Oslo'), "line 5: a quotation mark"),
    "total": (CLEAN + "5,Total,9\n", "line 8, column 2: 'Total'.*summary row"),
    "total on top": (CLEAN.replace("price\n", "price\n5,Total,9\n"), "line 2, column 2: 'Total'.*summary row"),
    "total with no label": (CLEAN + "1211.29,,24.25\n", "line 8.*total"),
    "several answers": ('x,price\n"1,2",1\n3,2\n"2,10",4\n1,3\n', "line 2, column 1: '1,2'.*answers.*--decimal"),
    "same name": (with_column("city", "aabbab"), "1 and 3.*named 'city'"),
    "no name": (with_column("", [0.5] * 6), "line 2, column 1: '0.5'.*no name"),
    "no header": (CLEAN.split("\n", 1)[1], "line 1.*no header"),
    "misspelt": ("A title\n" + CLEAN.replace("price", "prices"), "no column 'price'.*mean 'prices'"),
    "misspelt, above gaps": ("k,x,prices\na,,1\nb,1,2\na,2,5\nb,4,3\n", "mean 'prices'"),
    "a level's name": (with_column("city=Oslo", Y), "'city=Oslo' would name both"),
    "mixed separators": ("a b price\tname\n1 2 3\tx y\n4 5 6\tz\n", "no column 'price'.*mean 'a b price'"),
    "two cases": (with_column("PRICE", Y).replace("price", "Price"), "could be 'PRICE' or 'Price'"),
    "text target": (CLEAN.replace("city,price", "price,cost"), "line 5, column 2: 'Oslo'.*--target"),
    "target alone": ("price\n1\n2\n4\n", "no column.*target"),
    "too few rows": ("x,price\n1,2\n3,\n4,5\n", "complete rows: 2"),
    "header alone": ("x,price\n", "no data rows"),
    "blank": ("\n\n", "no data rows"),
    "empty": ("", "is empty"),
    "binary": (bytes(range(256)) * 4, "plain text"),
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
        ({"exclude": ["citty"]}, "--exclude: .*did you mean 'city'"),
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


def test_spaces_between_columns_and_a_tab_before_the_last(read):
    rows = "".join(f'{18 + n}.5   {n % 3}   {307 - n * n}.\t"car no. {n}"\n' for n in range(6))
    table = read("mpg cylinders weight\tname\n" + rows, "mpg")
    assert (table.columns, table.y[1], table.row_names[1]) == (["cylinders", "weight"], 19.5, "car no. 1")
    assert read("x y\tprice\n1 234,5\t1\n2 100,5\t2\n3 000,5\t4\n").columns == ["x y"]


def test_a_point_between_commas_is_decimal(read):
    assert read("x,price\n1.234,1\n5,2\n7,4\n").X[0, 0] == 1.234


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("day", [1, 2, 3, 4, 5, 6], None),
        ("NO", [12, 40, 7, 33, 21, 9], None),
        ("ID", [1.5, 2, 3, 4, 5, 6], None),
        ("school", [9, 9, 12, 12, 16, 16], None),
        ("state", [0, 1, 0, 1, 1, 0], None),
        ("humid", [12, 40, 7, 33, 21, 9], None),
        ("constant", [2] * 6, None),
        ("share", ["50%", "25 %", "0", "100%", "1%", "-5%"], [0.5, 0.25, 0, 1, 0.01, -0.05]),
        ("mass", [f"{n} kg" for n in range(6)], [0, 1, 2, 3, 4, 5]),
        ("load", [f"{n}kg" for n in range(6)], [0, 1, 2, 3, 4, 5]),
        ("current", [f"{n} A" for n in range(6)], [0, 1, 2, 3, 4, 5]),
        ("area", [f"{n} m²" for n in range(6)], [0, 1, 2, 3, 4, 5]),
        ("terse", [".5", "+1", "007", "2.", "1E2", "-0"], [0.5, 1, 7, 2, 100, 0]),
        ("new", ["TRUE", "false", "True"] * 2, [1, 0, 1] * 2),
        ("new", ["true", "false", "1"] + ["false"] * 3, [1, 0, 1, 0, 0, 0]),
        ("=SUM(A1)", [3, 1, 4, 1, 5, 9], None),
        ("面积 ㎡", [3, 1, 4, 1, 5, 9], None),
    ],
)
def test_measurements_are_kept(read, name, cells, expected):
    table = read(with_column(name, cells))
    assert (table.columns[0], table.X[:, 0].tolist()) == (name, expected or cells)


@pytest.mark.parametrize("name", ["store_id", "Firm", "subject", "schoolNr"])
def test_numbers_under_the_name_of_a_thing_are_its_levels(read, name):
    assert read(with_column(name, [7, 7, 2, 2, 7, 30])).columns[:2] == [f"{name}=2", f"{name}=30"]


def test_numbers_that_cut_the_rows_into_blocks_get_a_note(read):
    table = read("herd,age,price\n" + "".join(f"{n // 3},{n % 11},{n % 7}\n" for n in range(30)))
    assert table.columns == ["herd", "age"]
    assert [(note.kind, note.column) for note in table.findings] == [("counter", "herd")]


@pytest.mark.parametrize(
    "levels", [("1st", "2ND"), ("0-5", "5-10"), ("A1", "B2"), ("12 Elm St", "34 Oak St"), ("no", "yes")]
)
def test_levels_that_look_a_little_like_numbers(read, levels):
    table = read("kind,price\n" + "".join(f"{levels[n % 2]},{n}\n" for n in range(6)))
    assert table.columns == [f"kind={levels[1]}"]


def categories(*counts):
    """A table whose column `kind` has each level so many times."""
    levels = [level for level, count in counts for _ in range(count)]
    return "kind,price\n" + "".join(f"{level},{row % 7}\n" for row, level in enumerate(levels))


@pytest.mark.parametrize(
    "counts",
    [
        [("AA", 20), ("Aa", 15), ("aa", 5)],
        [("AA", 94), ("Aa", 5), ("aa", 1)],
        [("EU", 20), ("APAC", 9), ("NA", 15)],
        [("1Fam", 30), ("2fmCon", 3), ("Duplex", 5)],
        [("1Fam", 30), ("Duplex", 5)],
        [("1A", 12), ("2A", 10), ("3A", 10)],
        [("1A", 12), ("1B", 10), ("2A", 10), ("2B", 10)],
        [("1Story", 20), ("1.5Fin", 4), ("1.5Unf", 2), ("2Story", 9), ("2.5Unf", 2), ("SLvl", 3)],
    ],
    ids=lambda counts: " ".join(level for level, _ in counts),
)
def test_each_level_is_kept(read, counts):
    table = read(categories(*counts))
    assert dict(zip(table.columns, table.X.sum(axis=0), strict=True)) == {f"kind={k}": n for k, n in counts[1:]}
    assert len(table.y) == sum(count for _, count in counts)


def test_an_empty_cell_is_a_level_unless_it_is_declared_missing(read):
    text = categories(("attached", 20), ("", 15), ("detached", 10))
    assert (read(text).columns, len(read(text).y)) == (["kind=(empty)", "kind=detached"], 45)
    assert len(read(categories(("a", 20), ("", 3), ("b", 10)), missing=[""]).y) == 30


def test_a_level_that_may_mean_missing_is_pointed_out(read):
    assert "give --missing 'NA'" in read(categories(("male", 20), ("NA", 3), ("female", 10))).notes[0]
    assert "--missing" not in read(categories(("attached", 20), ("None", 3))).notes[0]


def test_only_a_rare_spelling_is_merged(read):
    text = categories(("Paris", 30), ("paris", 2), ("Oslo", 10), ("OSLO", 10))
    assert read(text).columns == ["kind=OSLO", "kind=Oslo"]
    assert "'OSLO' and 'Oslo'" in read(text).notes[1]
    assert read(text, categorical=["kind"]).columns == ["kind=OSLO", "kind=Oslo", "kind=paris"]


def test_categorical_takes_values_as_written(read):
    text = categories(("1", 5), ("01", 1), ("1.0", 1), ("NA", 1), ("#REF!", 1))
    assert read(text, categorical=["kind"]).columns == ["kind=01", "kind=1.0", "kind=#REF!", "kind=NA"]


def numbers(values):
    return "x,price\n" + "".join(f"{value},{row % 7}\n" for row, value in enumerate(values))


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("code", "others"),
    [
        (-999, RNG.normal(size=90)),
        (-200, RNG.lognormal(5, 1, 90).round()),
        (-200, RNG.normal(0, 150, 90).round(1)),
        (-9, RNG.integers(1, 6, 90)),
        (99, RNG.integers(0, 2, 90)),
        (98, [*range(1, 8)] * 12 + [1] * 6),
        (-8, [*range(5)] * 18),
        (-2147483648, [*range(90)]),
        (9999, RNG.normal(170, 10, 90)),
        (-99.9, RNG.normal(10, 8, 90)),
    ],
)
def test_a_code_for_missing_values_stops_the_reading(read, code, others):
    text = numbers([*others, *[float(code)] * 10])
    with pytest.raises(InputError, match=rf"line 92.*10 of 100.*--missing {code};.*--missing none"):
        read(text)
    assert read(text, missing=[str(code)]).X.ravel().tolist() == list(others)
    assert read(text, missing=["none"]).X[-1, 0] == code


@pytest.mark.parametrize(
    "values",
    [
        [-100, 0, 100] * 20,
        [-1, 1] * 20,
        [0, 99] * 20,
        [*range(100), *[99] * 20],
        [*range(-300, 300, 50)] * 10,
        [*RNG.normal(size=50), -999],
        [*RNG.lognormal(size=50), *[0] * 50],
        [*range(90, 100)] * 5,
        [87, 88, 89] * 5,
        [199, 299, 499, 799, 999] * 10,
    ],
)
def test_ordinary_values_are_not_taken_for_codes(read, values):
    assert read(numbers(values)).X.ravel().tolist() == values


@pytest.mark.parametrize("codes", [[98, 99] * 5, [77, 99], [-9, -8, -7], [996, 999, 999], [-2147483648]])
def test_all_codes_of_a_column_are_named_at_once(read, codes):
    text = numbers([*range(1, 8)] * 13 + codes)
    with pytest.raises(InputError, match=" ".join(f"--missing {code}" for code in sorted(set(codes))) + ";"):
        read(text)
    assert read(text, missing=codes).X.max() == 7


def regions(label, summary=np.sum):
    rows = []
    for region, block in zip(["North", "South", "West"], np.arange(1, 19).reshape(3, 3, 2) ** 2, strict=True):
        rows += [(region, *row) for row in block] + [(label.format(region), *summary(block, axis=0))]
    return "region,x,price\n" + "".join(f"{region},{x},{price}\n" for region, x, price in rows)


@pytest.mark.parametrize(
    "text",
    [
        *map(regions, ["{} Total", "Total for {}", "{} Ergebnis", "Subtotal", ""]),
        regions("{} Average", np.mean),
        re.sub("(?m)^(North|South|West)", "", regions("Total")),
    ],
    ids=lambda text: text.splitlines()[4],
)
def test_subtotals_are_refused(read, text):
    with pytest.raises(InputError, match=r"line 5, column 1.*summary row"):
        read(text)
    assert len(read(text, categorical=["region"]).y) == 12


@pytest.mark.parametrize("label", ["Average", "Below average", "Total Recall", ""])
def test_a_level_may_sound_like_a_total(read, label):
    assert len(read(regions(label, np.max)).y) == 12


def test_a_comma_between_small_numbers_is_decimal_if_others_prove_it(read):
    text = 'x,price\n"1,2",1\n3,2\n"2,5",4\n'
    for table in read(text, decimal=","), read(text.replace(",4", ',"0,25"')), read("x;price\n1,2;1\n3;2\n2,5;4\n"):
        assert table.X.ravel().tolist() == [1.2, 3, 2.5]


@pytest.mark.parametrize(("zero", "one"), [("No", "Yes"), ("n", "Y"), ("FALSE", "TRUE"), ("died", "survived")])
def test_a_target_of_two_words(read, zero, one):
    table = read(f"x,price\n1,{one}\n5,{zero}\n2,NA\n9,{one.lower()}\n4,{zero}\n")
    assert table.y.tolist() == [1, 0, 1, 0]
    assert table.findings[0].kind == "boolean" and f"1 for {one.lower()!r}" in table.notes[0]


def test_gzip(tmp_path, monkeypatch):
    path, packed = tmp_path / "data.csv.gz", gzip.compress((SEMICOLONS + "\n" * 9000).encode("cp1252"))
    path.write_bytes(packed)
    assert read_table(path, "price").X.tolist() == X
    monkeypatch.setattr(layout, "MAX_TABLE_BYTES", 5000)
    with pytest.raises(InputError, match="limit of 5,000"):
        read_table(path, "price")
    for damaged in packed[:-20], CLEAN.encode():
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="gzip"):
            read_table(path, "price")


@pytest.mark.parametrize(("suffix", "name"), [("dta", "Stata"), ("parquet", "Parquet"), ("xls", "this .xls file")])
def test_other_formats_are_refused_by_name(tmp_path, suffix, name):
    (path := tmp_path / f"data.{suffix}").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match=name):
        read_table(path, "price")


def test_whole_numbers_are_seldom_taken_for_codes():
    rng = np.random.default_rng(1)
    columns = [draw(size=200).round() for scale in (3, 10, 30, 100, 300, 1000) for draw in [
        partial(rng.normal, 0, scale), partial(rng.exponential, scale), partial(rng.laplace, 0, scale)
    ] * 100]  # fmt: skip
    assert sum(bool(suspected_codes(values)) for values in columns) <= 1


def test_missing_values_in_any_kind_of_column(read):
    rows = [f"{n} kg;{n},5;{'ab'[n % 2]};{n % 2 == 0};{n}" for n in range(20)]
    rows += ["-9;1;a;true;1", "1 kg;-9,0;a;true;1", "1 kg;1;refused;true;1", "1 kg;1;a;-9;1", "1 kg;1;a;true;refused"]
    table = read("\n".join(["mass;x;kind;new;price", *rows]), missing=[-9, "refused"])
    assert (table.variables, table.y.tolist()) == (["mass", "x", "kind", "new"], list(range(20)))


def test_groups_label_the_rows_and_stay_out_of_the_design(read):
    text = with_column("subject", ["01", "1", "01", "NA", "1", "b"], CLEAN.replace("2.25", ""))
    table = read(text, groups="Subject")
    assert (table.variables, table.groups.tolist()) == (["größe", "city"], ["01", "1", "01", "NA", "b"])
    assert read(CLEAN).groups is None
    with pytest.raises(InputError, match=r"line 5.*names no group"):
        read(text.replace("NA", ""), groups="subject")


def test_rows_are_named_by_a_column_that_is_left_out(read):
    text = with_column("id", range(11, 17), with_column("owner", "abcdef", CLEAN.replace("1200", "")))
    assert read(text).row_names == list("abdef")
    assert read(text, exclude=["owner"]).row_names == ["11", "12", "14", "15", "16"]
    assert read(SAME_TABLE["R row names"]).row_names == list("abcdef")
    assert read(CLEAN).row_names is None


def test_names_that_look_like_numbers_stay_text(read):
    table = read("001,1.10,1.1,01\n1,2,3,4\n5,1,7,2\n3,9,2,8\n", "01")
    assert (table.columns, table.target) == (["001", "1.10", "1.1"], "01")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_file_name_that_is_not_utf_8(tmp_path):
    path = tmp_path / os.fsdecode("größe.csv".encode("latin-1"))
    path.write_text(CLEAN, encoding="utf-8")
    assert read_table(path, "price").y.tolist() == Y
    with pytest.raises(InputError) as refusal:
        read_table(path, "cost")
    assert b"e.csv" in str(refusal.value).encode()


def test_a_target_is_never_an_identifier(read):
    assert read(with_column("id", range(6)), "id").y.tolist() == list(range(6))


def test_a_level_spelt_like_the_target_is_not_the_header(read):
    assert read(",ok,y\n0,y,1\n1,n,5\n2,y,2\n", "y").y.tolist() == [1, 5, 2]


def test_exclude_and_categorical(read):
    text = with_column("zone", [10, 2, " 2 ", 1, "5+", 1], CLEAN.replace("1200", "oops"))
    table = read(text, exclude=["GRÖSSE", "City"], categorical=["Zone"])
    assert table.columns == ["zone=2", "zone=10", "zone=5+"]
    assert table.X[:, 0].tolist() == [0, 1, 1, 0, 0, 0]


def test_none_is_a_level_among_words_and_missing_among_numbers(read):
    table = read(CLEAN.replace("Paris", "None").replace("1200", "None"))
    assert table.columns == ["größe", "city=None", "city=Oslo"]
    assert table.row_numbers.tolist() == [1, 2, 4, 5, 6]


def test_lines_and_row_numbers_after_dropped_rows(read):
    text = "Title\n" + CLEAN.replace("Paris", '"Pa\nris"').replace("1200", "\nn/a").replace("Oslo", "NA")
    table = read(text, missing=["NA"])
    assert table.columns == ["größe", "city=Pa ris"]
    assert table.lines.tolist() == [3, 4, 9, 11]
    assert table.row_numbers.tolist() == [1, 2, 5, 6]
    assert table.missing == {"größe": 1, "city": 1} and "2 of 6" in table.notes[1]


@pytest.mark.parametrize("name", ["é", "año", "µg/m³", "prix €", "°C", "São", "Ærø", "a–b"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-be"])
def test_a_short_file_with_few_accents(read, name, encoding):
    assert read(f"{name},price\n1,2\n3,5\n4,1\n".encode(encoding)).columns == [name]


def test_a_named_encoding(read):
    text = "площадь;цена\n1;2\n3;5\n4;1\n".encode("cp1251")
    with pytest.raises(InputError, match="--encoding"):
        read(text, "цена")
    assert read(text, "цена", encoding="cp1251").columns == ["площадь"]


@pytest.mark.parametrize(("name", "encoding"), [("площадь", "cp1251"), ("面積", "cp932"), ("部屋数、階", "cp932")])
def test_an_assumed_encoding_is_never_silent(read, name, encoding):
    text = f"{name};price\n1;2\n3;5\n4;1\n".encode(encoding)
    try:
        said = " ".join(read(text).notes)
    except InputError as refusal:
        said = str(refusal)
    assert "--encoding" in said and encoding in said
    table = read(text, encoding=encoding)
    assert (table.columns, table.notes) == ([name], [])


def test_the_only_accent_and_decimal_comma_come_last(read):
    table = read(("city;price\n" + "Oslo;1\nRome;3\n" * 30_000 + "Köln;2,5\n").encode("cp1252"))
    assert (table.columns[0], table.y[-1], table.lines[-1]) == ("city=Köln", 2.5, 60_002)


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("MAX_TABLE_BYTES", 50, CLEAN, "bytes .*limit of 50.*memory"),
        ("MAX_TABLE_COLUMNS", 2, CLEAN, "3 columns is past"),
        ("MAX_TABLE_CELLS", 400, "x,price\n" + "1,2\n" * 300 + '"never parsed', "602 cells, in 301 rows"),
        ("MAX_TABLE_CELLS", 400, "x,price\r" + "1,2\r" * 300, "600 cells, in 300 rows"),
        ("MAX_TABLE_CELLS", 400, "x,price\n" + "".join(f"a{n % 9},{n}\n" for n in range(99)), "'x' makes 8"),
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
