"""One sheet of an xlsx workbook as a stream of rows of text."""

import re
import warnings
import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import column_index_from_string, range_boundaries

from shrinkcli.common.errors import InputError
from shrinkcli.common.limits import MAX_WORKBOOK_BYTES
from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, cell_text, fold, quoted, width
from shrinkcli.sources.tables.header import count_names
from shrinkcli.sources.tables.numbers import Mark

_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA_RESULT = re.compile(rb'<c r="([A-Z]+)\d+"[^>]*><f[^<]*</f><v>([^<]*)</v>')
_LONGEST_CELL_BYTES = 2**16


class _Markup(NamedTuple):
    """What openpyxl does not tell about a sheet that it streams. Columns count from 0."""

    merged_down: dict[int, list[tuple[int, int]]]  # by first row: the column and the last row of each merged range
    zero_formulas: set[int]  # columns in which every formula has the result 0


@contextmanager
def open_sheet(
    path: Path, name: str | None, wanted: Sequence[str], mark: Mark, keep_empty: bool
) -> Iterator[tuple[Origin, Iterator[Row]]]:
    """Give a sheet's rows, with numbers written with the decimal mark given. `wanted` are names of columns."""
    folded = set(map(fold, wanted))
    with path.open("rb") as file, warnings.catch_warnings():
        # These are about styles and extensions that openpyxl would lose if it saved the file.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _refusing_damage(path):
            awaits_calculation = _check_archive(path, file)
            sheet = _choose_sheet(path, _load_sheets(file, values=True), name, folded)
            markup = _scan_markup(sheet, awaits_calculation)
        origin = Origin(path, sheet=sheet.title)
        with closing(_rows(origin, file, sheet, folded, mark, markup.zero_formulas)) as rows:
            yield origin, (row for row in _fill_down(rows, markup.merged_down) if row[1] or keep_empty)


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    # openpyxl passes on whatever zipfile, zlib, the XML parser or its own descriptors raise.
    except Exception as error:
        raise Origin(path).error(
            f"cannot be read as an xlsx workbook ({quoted(str(error))}). It may be damaged, locked with a "
            "password or in another format: save it again as xlsx or CSV."
        ) from None


def _check_archive(path: Path, file: IO[bytes]) -> bool:
    """Refuse what cannot be read. Return whether the workbook asks to be calculated when it is opened."""
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        fix = "Save the sheet as CSV."
        Origin(path).require_at_most(unpacked, MAX_WORKBOOK_BYTES, unpacked, "bytes, unpacked,", fix)
        book = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
    if b"purl.oclc.org/ooxml/spreadsheetml" in book:
        raise Origin(path).error(
            "the workbook is in the Strict Open XML format, which cannot be read. "
            "Save it as an ordinary Excel Workbook (xlsx), or as CSV."
        )
    return re.search(rb'fullCalcOnLoad="(1|true)"', book) is not None


def _scan_markup(sheet: Any, awaits_calculation: bool) -> _Markup:
    """Search the sheet's XML, as the merged ranges follow the cells, and openpyxl would hold all cells to give them."""
    ranges: set[bytes] = set()
    only_zeros: dict[bytes, bool] = {}
    text = b""
    with sheet._get_source() as source:
        for block in iter(partial(source.read, 2**22), b""):
            text = text[-_LONGEST_CELL_BYTES:] + block
            ranges.update(_MERGED_RANGE.findall(text))
            # XlsxWriter stores 0 for each formula, and leaves it to the spreadsheet program to calculate.
            if awaits_calculation and b"</f>" in text:
                for letters, result in _FORMULA_RESULT.findall(text):
                    only_zeros[letters] = only_zeros.get(letters, True) and result == b"0"
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for column, first, _, last in (range_boundaries(cells.decode()) for cells in ranges):
        if last > first:
            merged_down.setdefault(first, []).append((column - 1, last))
    zeros = {column_index_from_string(letters.decode()) - 1 for letters, zero in only_zeros.items() if zero}
    return _Markup(merged_down, zeros)


def _load_sheets(file: IO[bytes], *, values: bool) -> dict[str, Any]:
    book = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
    for sheet in book.worksheets:
        # Some programs record a wrong extent, which would cut the table short.
        sheet.reset_dimensions()
    return {sheet.title: sheet for sheet in book.worksheets}


def _choose_sheet(path: Path, sheets: dict[str, Any], name: str | None, wanted: set[str]) -> Any:
    """The sheet named, or the only one with data, or the only one of those that has most of the wanted names."""
    if name is not None:
        found = [title for title in sheets if fold(title) == fold(name)]
        problem = f"there is no sheet {quoted(name)}"
    else:
        found = [title for title, sheet in sheets.items() if _shows_data(sheet)]
        problem = "several sheets hold data" if found else "no visible sheet holds data"
        if len(found) > 1:
            matches = {title: _count_wanted(sheets[title], wanted) for title in found}
            found = [title for title in found if matches[title] == max(matches.values())]
    if len(found) != 1:
        raise Origin(path).error(f"{problem}. Choose with --sheet from {', '.join(map(quoted, sheets))}.")
    return sheets[found[0]]


def _shows_data(sheet: Any) -> bool:
    return sheet.sheet_state == "visible" and any(value is not None for row in sheet.values for value in row)


def _count_wanted(sheet: Any, wanted: set[str]) -> int:
    return count_names([cell_text(value, ".") for row in islice(sheet.values, HEAD_ROWS) for value in row], wanted)


def _rows(
    origin: Origin, file: IO[bytes], sheet: Any, wanted: set[str], mark: Mark, zero_formulas: set[int]
) -> Generator[Row, None, None]:
    formulas, header_seen = _formulas(file, sheet.title), False
    with _refusing_damage(origin.path):
        for line, cells in enumerate(sheet.iter_rows(), 1):
            # A formula that was never calculated looks like a formatted blank, or a 0, until read a second way.
            suspects = [
                index
                for index, cell in enumerate(cells)
                if cell is not EMPTY_CELL
                and cell.data_type == "n"
                and (cell.value is None or (cell.value == 0 and index in zero_formulas))
            ]
            texts = [cell_text(cell.value, mark) for cell in cells]
            is_header = not header_seen and count_names(texts, wanted) > 0
            header_seen |= is_header
            if suspects and header_seen:
                written = next(row for number, row in formulas if number == line)
                for index in suspects:
                    if is_header:  # scripts store a name that starts with = as a formula
                        texts[index] = cell_text(written[index], mark)
                    elif written[index] not in (None, 0):
                        raise origin.error(
                            "the formula was not calculated, so it has no stored result. Open the workbook in a "
                            "spreadsheet program, recalculate it and save it.",
                            line,
                            index,
                        )
            yield line, texts[: width(texts)]


def _fill_down(rows: Iterator[Row], merged_down: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """Give a cell that is merged down several rows to each of them that has other cells."""
    spans: dict[int, tuple[str, int]] = {}  # by column: the text, and its last row
    for line, cells in rows:
        for column, (text, last) in spans.items():
            if cells and line <= last:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        for column, last in merged_down.get(line, ()):
            spans[column] = cells[column] if column < len(cells) else "", last
        yield line, cells


def _formulas(file: IO[bytes], title: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """A generator, so that a sheet with no blanks is never parsed twice."""
    yield from enumerate(_load_sheets(file, values=False)[title].values, 1)
