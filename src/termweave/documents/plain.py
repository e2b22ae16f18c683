"""Plain text, line for line."""

from functools import partial

from termweave.documents.document import Document, Request
from termweave.documents.sheet import LINE_END, Sheet


def read(data: bytes, request: Request) -> Document:
    sheet = Sheet.decode(data, request)
    write = partial(sheet.join, escape=partial(LINE_END.sub, " "))
    for number, (start, line) in enumerate(sheet.lines()):
        sheet.add_prose([line], start, start + len(line), str(number), write)
    return sheet.document()
