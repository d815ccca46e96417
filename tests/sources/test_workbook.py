import re
import zipfile
from contextlib import nullcontext
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables import workbook
from shrinkcli.sources.tables.new_rows import read_new_rows
from shrinkcli.sources.tables.table import read_table

ROWS = [["size", "price"], [1.234, 10], [2, 1 / 3], ["3.5", 7], [4, 2]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.xlsx"


def book_of(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def rewrite_sheets(path, pattern, replacement, part="worksheets"):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, re.sub(pattern, replacement, content) if part in name else content)


def test_a_table_away_from_the_corner_with_a_wrong_extent(path):
    extra = [["new", "sold", "took"]] + [[n % 2 == 0, date(2024, 1, n), timedelta(n)] for n in range(1, 5)]
    book = book_of(Data=[["Title"], [], *([None, *row, *more] for row, more in zip(ROWS, extra, strict=True))])
    book["Data"]["H5"].number_format = "0.00"
    book["Data"]["J6"] = "a remark"
    book.save(path)
    rewrite_sheets(path, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B2"')
    table = read_table(path, "price")
    assert table.columns == ["size", "new"]
    assert table.X.tolist() == [[1.234, 0], [2, 1], [3.5, 0], [4, 1]]
    assert table.y.tolist() == [10, 1 / 3, 7, 2]
    assert table.lines.tolist() == [4, 5, 6, 7]


def test_decimal_option_is_for_numbers_stored_as_text(path):
    book_of(Data=[*ROWS[:3], ["3,5", 7]]).save(path)
    with pytest.raises(InputError, match=r"cell A4: '3,5'.*--decimal"):
        read_table(path, "price")
    assert read_table(path, "price", decimal=",").X.ravel().tolist() == [1.234, 2, 3.5]


def test_several_sheets(path):
    book = book_of(Old=ROWS, New=ROWS[:4])
    book.save(path)
    with pytest.raises(InputError, match=r"several sheets.*--sheet.*'Old', 'New'"):
        read_table(path, "price")
    with pytest.raises(InputError, match="no sheet 'Newer'"):
        read_table(path, "price", sheet="Newer")
    assert len(read_table(path, "price", sheet="new").y) == 3
    book["New"].sheet_state = "hidden"
    book.save(path)
    assert len(read_table(path, "price").y) == 4


def test_the_one_sheet_that_names_the_target_is_read(path):
    book_of(About=[["Prices of 2024"]], Data=ROWS).save(path)
    assert read_table(path, "PRICE").y[0] == 10


def test_a_formula_needs_its_stored_result(path):
    book_of(Data=[*ROWS, [5, "=A6*3"]]).save(path)
    with pytest.raises(InputError, match=r"'Data', cell B6.*not calculated"):
        read_table(path, "price")
    rewrite_sheets(path, rb"<v ?/>|<v></v>", b"<v>15</v>")
    assert read_table(path, "price").y[-1] == 15


def test_a_name_that_a_script_stored_as_a_formula_is_refused(path):
    book_of(Data=[["=size", "price"], [1, 2], [2, 5], [4, 7]]).save(path)
    with pytest.raises(InputError, match=r"cell A1.*not calculated"):
        read_table(path, "price")


def test_formulas_that_a_script_stored_as_zero(path):
    rows = [[n, n * n, f"=A{n + 2}*3"] for n in range(4)]
    book_of(Data=[["size", "price", "triple"], *rows]).save(path)
    rewrite_sheets(path, rb"<v ?/>|<v></v>", b"<v>0</v>")
    with pytest.raises(InputError, match=r"cell C2.*not calculated"):
        read_table(path, "price")
    stored = path.read_bytes()
    rewrite_sheets(path, rb' fullCalcOnLoad="1"', b"", "workbook.xml")  # as a spreadsheet program saves it
    assert read_table(path, "price").X[:, 1].tolist() == [0, 0, 0, 0]
    path.write_bytes(stored)
    rewrite_sheets(path, rb"A3\*3</f><v>0", b"A3*3</f><v>3")  # the script gave results
    assert read_table(path, "price").X[:2, 1].tolist() == [0, 3]


def test_a_merged_label_is_filled_down(path):
    rows = [[{0: "north", 30: "south"}.get(n), n * n % 11, n] for n in range(50)]
    book = book_of(Data=[["Prices"], ["region", "size", "price"], [], *rows])
    for cells in "A1:C1", "A2:A3", "A4:A33", "A34:A53":
        book["Data"].merge_cells(cells)
    book.save(path)
    table = read_table(path, "price")
    assert (table.columns, table.X[:, 0].tolist()) == (["region=south", "size"], [0] * 30 + [1] * 20)


def test_a_merged_label_in_a_table_away_from_the_corner(path):
    rows = [[None, None, {0: "north", 3: "south"}.get(n), n * n] for n in range(5)]
    book = book_of(Data=[[], [None, None, "region", "price"], *rows])
    for cells in "A3:A4", "C3:C5", "C6:C7":
        book["Data"].merge_cells(cells)
    book.save(path)
    assert read_table(path, "price").X.ravel().tolist() == [0, 0, 0, 1, 1]


def test_strict_open_xml(path):
    book_of(Data=ROWS).save(path)
    rewrite_sheets(path, rb"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml", "xl/")
    assert read_table(path, "price").y.tolist() == [10, 1 / 3, 7, 2]


def test_hidden_rows_are_read_with_a_note(path):
    book = book_of(Data=ROWS)
    book["Data"].row_dimensions.group(3, 4, hidden=True)
    book.save(path)
    table = read_table(path, "price")
    assert len(table.y) == 4 and table.findings[1].kind == "hidden_rows" and re.search("2;.*row 3", table.notes[1])


@pytest.mark.parametrize(("shown", "is_percent"), [("0%", True), ("0.0 %", True), ('0.0"%"', False), ("0.00", False)])
def test_cells_that_are_shown_as_percentages(path, shown, is_percent):
    book = book_of(Data=[["share", "price"], [0.1, 1], [0.25, 2], [1.5, 4]])
    for cell in book["Data"]["A"]:
        cell.number_format = shown
    book.save(path)
    coding, typed = read_table(path, "price").coding, pd.DataFrame({"share": ["40%", "5%", "9%"], "price": [1, 2, 4]})
    assert read_new_rows(pd.DataFrame({"share": [0.4, 40]}), coding).X.ravel().tolist() == [0.4, 40]
    for source, fitted, first in (typed, coding, 0.4), (path, read_table(typed, "price").coding, 0.1):
        with nullcontext() if is_percent else pytest.raises(InputError, match="unit"):
            assert read_new_rows(source, fitted).X[0, 0] == first


def test_an_error_cell(path):
    book_of(Data=[*ROWS, ["#DIV/0!", 1]]).save(path)
    with pytest.raises(InputError, match="cell A6: '#DIV/0!' in 'size'"):
        read_table(path, "price")


def test_damaged_workbooks(path):
    book_of(Data=ROWS).save(path)
    rewrite_sheets(path, rb'<row r="5".*', b"")
    with pytest.raises(InputError, match="damaged"):
        read_table(path, "price")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        read_table(path, "price")


def test_limit_on_unpacked_size(path, monkeypatch):
    book_of(Data=ROWS).save(path)
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", path.stat().st_size)
    with pytest.raises(InputError, match=r"unpacked.*limit"):
        read_table(path, "price")
