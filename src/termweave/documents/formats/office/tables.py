"""Excel's tables repeat the texts of their header cells, and Excel calls a workbook damaged where the two differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import ReadOptions, WriteContext
from termweave.documents.formats.office import sheets
from termweave.documents.formats.office.package import Package
from termweave.documents.formats.office.spelling import SPREADSHEET, cell_text, escape_cell, unescape_cell
from termweave.documents.markup.tree import ATTRIBUTE_ESCAPES, Element, start_tag, with_attributes

TABLE, SHEET, STRINGS = (rf"spreadsheetml\.{kind}" for kind in ("table", "worksheet", "sharedStrings"))
_LONGEST_NAME = 255
_IN_ATTRIBUTE = (
    ATTRIBUTE_ESCAPES['"'] | ATTRIBUTE_ESCAPES["'"] | {ord(char): f"_x{ord(char):04x}_" for char in "\t\n\r"}
)


@dataclass(frozen=True, slots=True)
class _Sheet:
    buffer: SourceBuffer
    texts: dict[sheets.Position, tuple[str, Element]]


def match_headers(options: ReadOptions, data: bytes) -> bytes:
    """The workbook with each table's columns named as their header cells now are."""
    package = Package(data, options, "xlsx")
    if not (tables := set(package.parts(TABLE))):
        return data
    strings = [cell_text(item) for name in package.parts(STRINGS) for item in package.open(name)[1].elements("si")]
    buffers = {}
    for name in package.parts(SHEET):
        if own := tables.intersection(package.related(name).values()):
            tables -= own
            buffers[name], root = package.open(name)
            sheet = _Sheet(buffers[name], dict(_texts(root, strings)))
            for table in own:
                buffers[table], root = package.open(table)
                _match_table(buffers[table], root, sheet)
    context = WriteContext({}, lambda segment, kind, message: None)
    return package.replaced({name: buffer.render(context) for name, buffer in buffers.items()})


def _texts(sheet: Element, strings: list[str]) -> Iterator[tuple[sheets.Position, tuple[str, Element]]]:
    for position, cell in sheets.cells(sheet):
        if item := cell.find("is"):
            yield position, (cell_text(item), cell)
        elif (number := sheets.string_number(cell)) is not None and number < len(strings):
            yield position, (strings[number], cell)


def _match_table(buffer: SourceBuffer, table: Element, sheet: _Sheet) -> None:
    first, _, last = table.attributes.get("ref", "").partition(":")
    (top, left), (bottom, _) = (sheets.position(corner) or (0, 0) for corner in (first, last or first))
    has_header, has_totals = (
        table.attributes.get("headerRowCount") != "0",
        table.attributes.get("totalsRowCount") == "1",
    )
    columns = [column for listed in table.elements("tableColumns") for column in listed.elements("tableColumn")]
    headers = [sheet.texts.get((top, number)) if has_header else None for number in range(left, left + len(columns))]
    names = [_spelled(header[0]) if header else None for header in headers]
    old = [_spelled(unescape_cell(column.attributes.get("name", ""))) for column in columns]
    # A column that keeps its name has the first claim to it, since a formula may use it.
    taken = {before.casefold() for before, name in zip(old, names, strict=True) if name in (None, before)}
    numbers = count(2)
    for number, (column, header) in enumerate(zip(columns, headers, strict=True)):
        values = {}
        if header and names[number] != old[number]:
            text, cell = header
            endings = chain([""], map(str, numbers))  # as Excel itself tells equal names apart
            choices = (text[: _LONGEST_NAME - len(ending)] + ending for ending in endings)
            name = next(name for name in choices if _spelled(name).casefold() not in taken)
            taken.add(_spelled(name).casefold())
            values["name"] = _spelled(name)
            if name != text:
                _set_cell(sheet.buffer, cell, name)
        if has_totals and "totalsRowLabel" in column.attributes and (label := sheet.texts.get((bottom, left + number))):
            values["totalsRowLabel"] = _spelled(label[0])
        _set(buffer, column.start, column.inner_start, with_attributes(start_tag(buffer, column), values))


def _spelled(text: str) -> str:
    return escape_cell(text).translate(_IN_ATTRIBUTE)


def _set_cell(buffer: SourceBuffer, cell: Element, text: str) -> None:
    """To a string of its own, since other cells may share the one that it has."""
    tag, prefix = with_attributes(start_tag(buffer, cell), {"t": "inlineStr"}), cell.prefix
    _set(buffer, cell.start, cell.inner_end, f"{tag}<{prefix}is>{SPREADSHEET.element(prefix, text)}</{prefix}is>")


def _set(buffer: SourceBuffer, start: int, end: int, text: str) -> None:
    buffer.edit(start, end, lambda context: text)
