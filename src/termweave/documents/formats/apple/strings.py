""".strings files: pairs of the form "key" = "value"; with C's comments."""

import re
from collections.abc import Iterator

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.formats.apple import stringsdict
from termweave.documents.formats.string_table import StringTable, join_surrogates
from termweave.documents.messages.dialects import choose_dialect

_GAP = r"(?:\s++|//[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|(?:[\w$:.-]|/(?![/*]))++"""
_ENTRY = re.compile(
    rf"{_GAP}(?:(?P<key>{_STRING}){_GAP}(?:(?P<equals>=){_GAP}(?:(?P<value>{_STRING}){_GAP})?)?(?P<end>;)?)?", re.DOTALL
)
_ESCAPE = re.compile(r"\\(?:[uU]([\da-fA-F]{1,4})|([0-7]{1,3})|(.))|\r\n?", re.DOTALL)
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\0": ""} | {char: f"\\{name}" for name, char in _CONTROLS.items()})
# Keys of InfoPlist.strings whose values are read by the system, not by people.
_SETTINGS = ("CFBundleShortVersionString", "CFBundleVersion", "CFBundleIdentifier")


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = stringsdict.decode(data, options)
    if buffer.text.lstrip().startswith("<"):  # Xcode may write any table as a property list
        return stringsdict.read_buffer(buffer)
    entries = [(entry, _text(buffer, entry, "value" if entry["value"] else "key")) for entry in _entries(buffer)]
    table = StringTable(buffer, choose_dialect(options, [text for _, text in entries], "apple"))
    for entry, text in entries:
        key = _text(buffer, entry, "key")
        value = entry.span("value") if entry["value"] else (entry.end("key"), entry.end("key"))
        buffer.outline.add_string(key, (entry.start("key"), entry.end()), value)
        if key not in _SETTINGS:
            table.add(key, text, value, _spell if entry["value"] else lambda text: f" = {_spell(text)}")
    return buffer.document()


def _entries(buffer: SourceBuffer) -> Iterator[re.Match[str]]:
    """An entry without a value, "key"; has its key for one."""
    for entry in _ENTRY.finditer(buffer.text):
        if entry["end"] and bool(entry["equals"]) == bool(entry["value"]):
            yield entry
        elif entry["key"] or entry.end() < len(buffer.text):
            cause, offset = _fault(entry, buffer.text[entry.end() : entry.end() + 2])
            raise buffer.error(f"is not a valid .strings file: {cause}", offset)


def _fault(entry: re.Match[str], following: str) -> tuple[str, int]:
    if entry["value"]:
        return "expected ; after the value, and \\ before any quotation mark inside it", entry.end("value")
    if entry["key"] and not entry["equals"]:
        return "expected = after the key", entry.end("key")
    if following == "/*":
        return "a comment is not closed", entry.end()
    if following.startswith(('"', "'")):
        return "a quotation mark is not closed", entry.end()
    return f"expected a {'value' if entry['key'] else 'key'} in straight quotation marks", entry.end()


def _text(buffer: SourceBuffer, entry: re.Match[str], group: str) -> str:
    raw = entry[group]
    if raw[0] not in "\"'":
        return raw
    return join_surrogates(buffer, _ESCAPE.sub(_unescape, raw[1:-1]), entry.start(group))


def _unescape(escape: re.Match[str]) -> str:
    if escape[1] or escape[2]:
        return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))
    return _CONTROLS.get(escape[3], escape[3]) if escape[3] else "\n"


def _spell(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'
