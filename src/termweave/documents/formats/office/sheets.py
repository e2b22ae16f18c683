"""A sheet's cells of text, and what its formulas name. It is streamed, since most of a large one is numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from termweave.documents.formats.office.package import Package
from termweave.documents.markup.tree import Element
from termweave.xml import PARSER_OPTIONS, well_formed

Position = tuple[int, int]  # the row and the column, from 1

_FORMULAS = ("f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula", "totalsRowFormula")
_NAMING_ATTRIBUTES = {"cacheField": "name", "filter": "val", "customFilter": "val", "queryTableField": "name"}
_TAGS = [f"{{*}}{name}" for name in ("row", *_FORMULAS, *_NAMING_ATTRIBUTES)]
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"|\[@?((?:[^\[\]\']++|\'.)++)\]')  # a text, or a table's column
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")


@dataclass(slots=True)
class Survey:
    """What one part holds."""

    shared: dict[Position, int] = field(default_factory=dict)  # the number of each cell's shared string
    has_own_strings: bool = False
    named: set[str] = field(default_factory=set)  # the texts that formulas, filters and pivot tables rely on, folded


def survey(package: Package, part: str) -> Survey:
    found, row = Survey(), 0
    with well_formed(package.place(part)), package.archive.open(part) as file:
        for _, element in etree.iterparse(file, tag=_TAGS, **PARSER_OPTIONS):
            name = element.tag.rpartition("}")[2]
            if name in _FORMULAS:
                found.named.update(text.strip().casefold() for text in _named_in(element.text or ""))
            elif name != "row":
                found.named.add(element.get(_NAMING_ATTRIBUTES[name], "").strip().casefold())
            else:
                row = _number(element.get("r", "")) or row + 1
                _survey_row(found, element, row)
                element.clear()
    return found


def _survey_row(found: Survey, element: "etree._Element", row: int) -> None:
    place = (row, 0)
    for cell in element.iterchildren("{*}c"):
        place = position(cell.get("r", "")) or (row, place[1] + 1)
        if (kind := cell.get("t")) == "s" and (number := _number(cell.findtext("{*}v") or "")) is not None:
            found.shared[place] = number
        found.has_own_strings |= kind == "inlineStr"


def _named_in(formula: str) -> Iterator[str]:
    for quoted in _QUOTED.finditer(formula):
        if quoted[2]:
            yield re.sub("'(.)", r"\1", quoted[2])
        else:
            text = quoted[1].replace('""', '"')
            # It may be a criterion, "<>Done", or the choices of a list, "Yes,No".
            yield from (text, text.lstrip("<>="), *text.split(","))


def cells(sheet: Element) -> Iterator[tuple[Position, Element]]:
    """A row or a cell that doesn't say where it is follows the one before."""
    number = 0
    for row in (row for data in sheet.elements("sheetData") for row in data.elements("row")):
        number = _number(row.attributes.get("r", "")) or number + 1
        place = (number, 0)
        for cell in row.elements("c"):
            yield (place := position(cell.attributes.get("r", "")) or (number, place[1] + 1)), cell


def string_number(cell: Element) -> int | None:
    return _number(cell.text()) if cell.attributes.get("t") == "s" else None


def titles(package: Package, workbook: str) -> dict[str, str]:
    """The name on each sheet's tab, by its part, in the tabs' order."""
    parts, listed = package.related(workbook), package.open(workbook)[1].find("sheets")
    return {
        parts[value]: sheet.attributes.get("name", "")
        for sheet in (listed.elements() if listed else ())
        for name, value in sheet.attributes.items()
        if name.endswith(":id") and value in parts
    }


def position(reference: str) -> Position | None:
    if not (found := _REFERENCE.fullmatch(reference)):
        return None
    column = 0
    for letter in found[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(found[2]), column


def reference(place: Position) -> str:
    (row, column), letters = place, ""
    while column:
        column, rest = divmod(column - 1, 26)
        letters = chr(ord("A") + rest) + letters
    return f"{letters}{row}"


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\s*[0-9]{1,9}\s*", text) else None
