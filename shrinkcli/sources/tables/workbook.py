"""One sheet of an xlsx workbook as a stream of rows of text."""

import warnings
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from shrinkcli.errors import InputError
from shrinkcli.sources.tables.cells import HEAD_ROWS, Origin, Row, quoted, width
from shrinkcli.sources.tables.column import fold
from shrinkcli.sources.tables.numbers import Mark

MAX_UNPACKED_BYTES = 10**9


@contextmanager
def open_sheet(path: Path, name: str | None, target: str, mark: Mark) -> Iterator[tuple[Origin, Iterator[Row]]]:
    """Give a sheet's rows that are not empty, with numbers written with the decimal mark given."""
    with path.open("rb") as file, warnings.catch_warnings():
        # These are about styles and extensions that openpyxl would lose if it saved the file.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _refusing_damage(path):
            _check_size(path, file)
            sheet = _choose_sheet(path, _load_sheets(file, values=True), name, target)
        origin = Origin(path, sheet=sheet.title)
        with closing(_rows(origin, file, sheet, target, mark)) as rows:
            yield origin, rows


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


def _check_size(path: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES:
        raise Origin(path).error(
            f"the workbook unpacks to {unpacked / 1e9:.1f} GB and could need as much memory; the limit is "
            f"{MAX_UNPACKED_BYTES / 1e9:g} GB. Save the sheet as CSV."
        )


def _load_sheets(file: IO[bytes], *, values: bool) -> dict[str, Any]:
    book = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
    for sheet in book.worksheets:
        # Some programs record a wrong extent, which would cut the table short.
        sheet.reset_dimensions()
    return {sheet.title: sheet for sheet in book.worksheets}


def _choose_sheet(path: Path, sheets: dict[str, Any], name: str | None, target: str) -> Any:
    """The sheet named, or the only one with data, or the only one of those that names the target."""
    if name is not None:
        found = [title for title in sheets if fold(title) == fold(name)]
        problem = f"there is no sheet {quoted(name)}"
    else:
        found = [title for title, sheet in sheets.items() if _shows_data(sheet)]
        problem = "several sheets hold data" if found else "no visible sheet holds data"
        if len(found) > 1:
            found = [title for title in found if _names(sheets[title], target)]
    if len(found) != 1:
        raise Origin(path).error(f"{problem}. Choose with --sheet from {', '.join(map(quoted, sheets))}.")
    return sheets[found[0]]


def _shows_data(sheet: Any) -> bool:
    return sheet.sheet_state == "visible" and any(value is not None for row in sheet.values for value in row)


def _names(sheet: Any, target: str) -> bool:
    return fold(target) in {fold(str(value)) for row in islice(sheet.values, HEAD_ROWS) for value in row}


def _rows(origin: Origin, file: IO[bytes], sheet: Any, target: str, mark: Mark) -> Generator[Row, None, None]:
    formulas, header_seen = _formulas(file, sheet.title), False
    with _refusing_damage(origin.path):
        for line, cells in enumerate(sheet.iter_rows(), 1):
            # A formula that was never calculated looks like a formatted blank until read a second way.
            blanks = [
                index
                for index, cell in enumerate(cells)
                if cell is not EMPTY_CELL and cell.value is None and cell.data_type == "n"
            ]
            texts = [_text(cell.value, mark) for cell in cells]
            is_header = not header_seen and fold(target) in map(fold, texts)
            header_seen |= is_header
            if blanks:
                written = next(row for number, row in formulas if number == line)
                for index in blanks:
                    if is_header:  # scripts store a name that starts with = as a formula
                        texts[index] = _text(written[index], mark)
                    elif written[index] is not None:
                        raise origin.error(
                            "the formula has no stored result. Open the workbook in a spreadsheet program and save it.",
                            line,
                            index,
                        )
            if filled := width(texts):
                yield line, texts[:filled]


def _formulas(file: IO[bytes], title: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """A generator, so that a sheet with no blanks is never parsed twice."""
    yield from enumerate(_load_sheets(file, values=False)[title].values, 1)


def _text(value: object, mark: Mark) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
