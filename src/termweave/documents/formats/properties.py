"""Java's .properties, as java.util.Properties reads them."""

import re
from collections.abc import Iterator
from functools import partial

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.formats.string_table import StringTable, join_surrogates
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect

_CONTINUATION = r"\\(?:\r\n?|\n|\Z)[ \t\f]*+"
_BLANK = rf"(?:[ \t\f]|{_CONTINUATION})*+"
_LINE = re.compile(
    rf"[#!][^\r\n]*+|(?=[^ \t\f\r\n])(?P<key>(?:[^\\=: \t\f\r\n]++|{_CONTINUATION}|\\.)*+){_BLANK}[=:]?{_BLANK}"
    rf"(?P<value>(?:[^\\\r\n]++|{_CONTINUATION}|\\.)*+)"
)
_ESCAPE = re.compile(rf"{_CONTINUATION}|\\(u[\da-fA-F]{{4}}|.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_ESCAPES = str.maketrans({"\\": r"\\"} | {char: f"\\{letter}" for letter, char in _CONTROLS.items()})
_NOT_ASCII = re.compile(r"[^ -~]")
_KEYSTROKE = re.compile(r"[._](?:access_?key|command_?key|mnemonic|accelerator)\Z", re.IGNORECASE)
_CONTROL = re.compile(r"[\0-\x1f]")


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    entries = list(_entries(buffer))
    dialect = choose_dialect(options, [text for _, text, _ in entries], "java")
    table = StringTable(buffer, dialect | Dialect(accelerators="&", positions=True))
    # A program may read the file as ISO 8859-1 or as UTF-8. Escapes suit both, so they are used unless it shows which.
    is_unicode = buffer.encoding.codec.startswith("utf") and not buffer.text.isascii()
    spell = partial(_spell, _CONTROL if is_unicode else _NOT_ASCII)
    for key, text, line in entries:
        buffer.outline.add_string(key, line.span(), line.span("value"))
        if not _KEYSTROKE.search(key):
            table.add(key, text, line.span("value"), spell)
    return buffer.document()


def _entries(buffer: SourceBuffer) -> Iterator[tuple[str, str, re.Match[str]]]:
    for line in _LINE.finditer(buffer.text):
        if line["key"] is not None:
            yield _unescape(buffer, line["key"], line.start()), _unescape(buffer, line["value"], line.start()), line


def _unescape(buffer: SourceBuffer, raw: str, offset: int) -> str:
    def character(escape: re.Match[str]) -> str:
        if (name := escape[1] or "") == "u":
            raise buffer.error("\\u must be followed by four hexadecimal digits", offset)
        return chr(int(name[1:], 16)) if len(name) > 1 else _CONTROLS.get(name, name)

    return join_surrogates(buffer, _ESCAPE.sub(character, raw), offset) if "\\" in raw else raw


def _spell(escaped: re.Pattern[str], text: str) -> str:
    text = "\\" * text.startswith((" ", "=", ":")) + text.translate(_ESCAPES)
    return escaped.sub(lambda char: "\\u" + char[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"), text)
