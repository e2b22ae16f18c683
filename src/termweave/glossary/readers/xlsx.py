"""Excel workbooks."""

import io
import re
from collections.abc import Iterator

from termweave.errors import InputError, LimitError
from termweave.files import MEBIBYTE, StrPath
from termweave.glossary.entries import Entry, Skip
from termweave.glossary.readers.tables import Table
from termweave.xml import open_zip

MAX_UNPACKED_SIZE = 512 * MEBIBYTE
MAX_CELLS = 20_000_000

_CELL_WITH_VALUE = re.compile(rb"""<(?:\w+:)?c\s(?>[^<>]*?\br=["']([A-Za-z]+)(\d{1,9})["'])[^<>]*+(?<!/)>""")


def read_xlsx(data: bytes, source: str, target: str, path: StrPath, skip: Skip = None) -> Iterator[Entry]:
    """The visible sheets that have a header for the pair, or else all those without a header."""
    tables, errors = [], []
    for sheet in read_sheets(data, path):
        try:
            rows = ((line, list(map(cell_text, values))) for line, values in enumerate(sheet, 1))
            tables.append(Table(rows, source, target, path))
        except InputError as error:  # another sheet may be for this pair
            errors.append(error)
    headed = [table for table in tables if table.has_header]
    if errors and not headed:
        raise errors[0]
    for table in headed or tables:
        yield from table.entries(skip)


def read_sheets(data: bytes, path: StrPath) -> list[list[list[object]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    archive = open_zip(data, path, MAX_UNPACKED_SIZE)
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError("is an archive, but no XLSX workbook; save the glossary as XLSX or CSV", path)
    # calamine fills the whole rectangle up to the farthest cell.
    if sum(_area(archive.read(name)) for name in archive.namelist()) > MAX_CELLS:
        raise LimitError(f"spans more than the limit of {MAX_CELLS:,} cells; delete the far-off ones", path)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names]  # type: ignore[misc]
    except CalamineError as error:
        raise InputError(f"is a damaged workbook: {error}", path) from error


def _area(sheet: bytes) -> int:
    cells = _CELL_WITH_VALUE.findall(sheet)
    width = max(map(_column_number, {letters.upper() for letters, _ in cells}), default=0)
    return width * max((int(row) for _, row in cells), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:8])))


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
