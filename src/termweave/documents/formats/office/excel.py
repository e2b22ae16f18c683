"""Excel workbooks."""

from functools import partial

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, Segment, WriteContext
from termweave.documents.core.inline import texts_of
from termweave.documents.formats.office import drawings, sheets, tables
from termweave.documents.formats.office.package import Package
from termweave.documents.formats.office.paragraphs import add_paragraph, add_plain_text
from termweave.documents.formats.office.spelling import SPREADSHEET, cell_text
from termweave.documents.markup.tree import Element
from termweave.errors import InputError
from termweave.text.markup import Marked

LONGEST_CELL = 32_767
_MAIN = r"(?:spreadsheetml|ms-excel)\.(?:\w+\.)*main"
_WITH_FORMULAS = (_MAIN, tables.SHEET, tables.TABLE, r"spreadsheetml\.(?:pivotCacheDefinition|queryTable)")
_COMMENTS = (r"spreadsheetml\.comments", r"ms-excel\.threadedcomments")
_DRAWINGS = (r"officedocument\.drawing", *drawings.KINDS)


def read(data: bytes, options: ReadOptions) -> Document:
    package = Package(data, options, "xlsx")
    if not (workbooks := package.parts(_MAIN)):
        raise InputError("is not an Excel workbook: it has no main part", options.name)
    surveys = {name: sheets.survey(package, name) for name in package.parts(*_WITH_FORMULAS)}
    titles = {name: title for name, title in sheets.titles(package, workbooks[0]).items() if name in surveys}
    add_cell = partial(_add_cell, set[str]().union(*(survey.named for survey in surveys.values())))
    places: dict[int, str] = {}  # of the first cell that shows each shared string
    for name, title in titles.items():
        for position, number in surveys[name].shared.items():
            if number not in places:
                places[number] = f"{title}!{sheets.reference(position)}"
    buffers = {}
    for name in package.parts(tables.STRINGS)[:1]:
        buffers[name], root = package.open(name)
        for number, item in enumerate(root.elements("si")):
            if number in places:  # the others are left over from cells that are gone
                add_cell(buffers[name], item, places[number])
    for name, title in titles.items():
        if surveys[name].has_own_strings:
            buffers[name], root = package.open(name)
            for position, cell in sheets.cells(root):
                if own := cell.find("is"):
                    add_cell(buffers[name], own, f"{title}!{sheets.reference(position)}")
    buffers |= {name: _read_comments(package, name) for name in package.parts(*_COMMENTS)}
    buffers |= {name: drawings.read_part(package, name) for name in package.parts(*_DRAWINGS)}
    buffers = buffers or {workbooks[0]: package.open(workbooks[0])[0]}  # a document has at least one
    return package.document(buffers, partial(tables.match_headers, options))


def _add_cell(named: set[str], buffer: SourceBuffer, item: Element, place: str) -> None:
    is_named = cell_text(item).strip().casefold() in named
    add_paragraph(buffer, item, place, SPREADSHEET, partial(_accepts, is_named))


def _accepts(is_named: bool, segment: Segment, translation: Marked, context: WriteContext) -> bool:
    text = "".join(texts_of(translation))
    if is_named and text != "".join(texts_of(segment.text)):
        cause = f"a formula, filter or pivot table relies on this text; its translation is “{text}”"
    elif len(text) > LONGEST_CELL:
        cause = f"a cell holds at most {LONGEST_CELL:,} characters"
    else:
        return True
    context.warn(segment, "untranslated", f"left as it was: {cause}")
    return False


def _read_comments(package: Package, name: str) -> SourceBuffer:
    buffer, root = package.open(name)
    for number, comment in enumerate((root.find("commentList") or root).elements(), 1):
        place, text = f"{name}, comment {number} on {comment.attributes.get('ref')}", comment.find("text")
        if text and text.elements():
            if not text.text().startswith("[Threaded comment]"):  # a thread's copy, for older versions of Excel
                add_paragraph(buffer, text, place, SPREADSHEET)
        elif text and not comment.find("mentions"):  # which are kept by their offsets in the text
            add_plain_text(buffer, text, place)
    return buffer
