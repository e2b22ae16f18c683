"""Plain text, line for line. With a dialect, each line is a program's string."""

from functools import partial

from termweave.documents.core.buffer import LINE_END, SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, WriteContext
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.message import Message, Origin


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    write = partial(buffer.join, escape=partial(LINE_END.sub, " "))
    dialect = choose_dialect(options, ()) if options.dialects else None
    for number, (start, line) in enumerate(buffer.lines()):
        if dialect:
            message = Message((line,), Origin(buffer, start, str(number), dialect))
            buffer.edit(start, start + len(line), partial(_write_message, message))
        else:
            buffer.add_prose([line], start, start + len(line), str(number), write)
    return buffer.document()


def _write_message(message: Message, context: WriteContext) -> str | None:
    return LINE_END.sub(" ", message.text(context)) if message.is_translated(context) else None
