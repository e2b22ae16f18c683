"""Plain text, line for line."""

from functools import partial

from termweave.documents.core.buffer import LINE_END, SourceBuffer
from termweave.documents.core.document import Document, ReadOptions


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    write = partial(buffer.join, escape=partial(LINE_END.sub, " "))
    for number, (start, line) in enumerate(buffer.lines()):
        buffer.add_prose([line], start, start + len(line), str(number), write)
    return buffer.document()
