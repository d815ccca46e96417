"""One sheet of an xlsx workbook as rows of text.

calamine gives the values and the merged cells. It does not tell of formulas, formats or hidden rows, so for those the
sheet's XML is parsed as well.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from shrinkcli.common.errors import InputError
from shrinkcli.common.limits import MAX_WORKBOOK_BYTES
from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, cell_text, fold, quoted
from shrinkcli.sources.tables.header import count_names
from shrinkcli.sources.tables.numbers import Mark

_PERCENT_FORMAT = re.compile(r'[^"\\]*%')  # a quoted or escaped sign is only decoration
_TRUE = ("1", "true")


def read_sheet(path: Path, name: str | None, wanted: Sequence[str], mark: Mark) -> tuple[Origin, Iterator[Row]]:
    """Give a sheet's rows, with numbers written with the decimal mark given. `wanted` are names of columns."""
    try:
        with ZipFile(path) as archive, path.open("rb") as file:
            size = sum(part.file_size for part in archive.infolist())
            Origin(path).require_at_most(size, MAX_WORKBOOK_BYTES, size, "bytes, unpacked,", "Save the sheet as CSV.")
            sheet = _choose_sheet(path, CalamineWorkbook.from_filelike(file), name, wanted)
            origin = Origin(path, sheet=sheet.name)
            origin.note("sheet", f"Read the sheet {quoted(sheet.name)}.")
            return replace(origin, percent_columns=_check_markup(origin, archive)), _rows(sheet, mark)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # of zipfile, zlib, calamine or the XML parser
        raise Origin(path).error(
            f"cannot be read as an xlsx workbook ({quoted(str(error))}). It may be damaged, locked with a "
            "password or in another format: save it again as xlsx or CSV."
        ) from None


def _choose_sheet(path: Path, book: CalamineWorkbook, name: str | None, wanted: Sequence[str]) -> CalamineSheet:
    """The sheet named, or the one visible sheet that has most of the wanted names, or the only one with data."""
    titles = [title for title in book.sheet_names if fold(title) == fold(name or "")]
    if name is None:
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(title, load_merged_cells=True) for title in titles]
    heads = [[cell_text(value, ".") for row in sheet.to_python(nrows=HEAD_ROWS) for value in row] for sheet in sheets]
    merits = [(count_names(head, wanted), sheet.height > 0) for sheet, head in zip(sheets, heads, strict=True)]
    if sheets and merits.count(best := max(merits)) == 1:
        return sheets[merits.index(best)]
    problem = f"there is no sheet {quoted(name)}" if name else "no sheet holds data, or several sheets do"
    raise Origin(path).error(f"{problem}. Choose with --sheet from {', '.join(map(quoted, book.sheet_names))}.")


def _rows(sheet: CalamineSheet, mark: Mark) -> Iterator[Row]:
    """A cell that is merged down several rows is given to each of them that has other cells."""
    grid: list[list[Any]] = list(sheet.iter_rows(preserve_errors=True))
    margin = sheet.start[1] if sheet.start else 0  # calamine leaves out the empty columns on the left
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for values in grid[top + 1 : bottom + 1]:
            if 0 <= column - margin < len(values) and values.count("") < len(values):
                values[column - margin] = grid[top][column - margin]
    for line, values in enumerate(grid, 1):
        cells = [value.value if isinstance(value, CellError) else cell_text(value, mark) for value in values]
        yield line, [""] * margin + cells if any(map(str.strip, cells)) else []


def _check_markup(origin: Origin, archive: ZipFile) -> set[int]:
    """Refuse a formula that has no result, note hidden rows, and return the columns that are shown as percentages."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == origin.sheet)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    part = next(posixpath.join("/xl", one.attrib["Target"]) for one in links if one.get("Id") == link)
    space = book.tag.removesuffix("workbook")
    # XlsxWriter stores 0 for each formula, and asks the spreadsheet program to calculate.
    no_result = ("", "0") if any(one.get("fullCalcOnLoad") in _TRUE for one in book) else ("",)
    hidden, doubtful, calculated, last_style, line = [], [], set(), {}, 0
    for row in (
        element for _, element in ElementTree.iterparse(archive.open(part[1:])) if element.tag == space + "row"
    ):
        line, column = int(row.get("r", line + 1)), -1
        if row.get("hidden") in _TRUE:
            hidden.append(line)
        for cell in row:
            column = _column_of(place.rstrip("0123456789")) if (place := cell.get("r")) else column + 1
            value, formula = cell.findtext(space + "v", ""), cell.findtext(space + "f")
            is_numeric = cell.get("t", "n") == "n"
            if is_numeric and value:
                last_style[column] = int(cell.get("s", 0))
            if formula is not None and is_numeric and value in no_result:
                doubtful.append((line, column, value))
            elif formula is not None:
                calculated.add(column)
        row.clear()
    for line, column, value in doubtful:
        if not (value and column in calculated):
            fix = "Open the workbook in a spreadsheet program, recalculate it and save it."
            raise origin.error(f"the formula was not calculated. {fix}", line, column)
    if hidden:
        origin.note("hidden_rows", f"Hidden rows were read too ({len(hidden):,}; the first is row {hidden[0]}).")
    percent = _percent_styles(archive) if any(last_style.values()) else set()
    return {column for column, style in last_style.items() if style in percent}


@cache
def _column_of(letters: str) -> int:
    return 26 * (_column_of(letters[:-1]) + 1) + ord(letters[-1]) - ord("A") if letters else -1


def _percent_styles(archive: ZipFile) -> set[int]:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = {one.get("numFmtId"): one.attrib["formatCode"] for one in styles.iterfind("{*}numFmts/*")}
    percent = {"9", "10", *(number for number, code in formats.items() if _PERCENT_FORMAT.match(code))}
    return {at for at, one in enumerate(styles.iterfind("{*}cellXfs/*")) if one.get("numFmtId") in percent}
