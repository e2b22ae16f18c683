""".stringsdict files: property lists of strings that vary by number, device or width."""

from functools import partial

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, UnsupportedError
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.formats.string_table import Plural, StringTable
from termweave.documents.markup import xml_tree
from termweave.documents.markup.tree import Element, escape_text
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.message import Message
from termweave.documents.messages.plurals import CATEGORIES

_RULE_KEYS = ("NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey")


def read(data: bytes, options: ReadOptions) -> Document:
    return read_buffer(decode(data, options))


def decode(data: bytes, options: ReadOptions) -> SourceBuffer:
    if data.startswith(b"bplist"):
        raise UnsupportedError("is compiled; translate its source, or run plutil -convert xml1 on it", options.name)
    return SourceBuffer.decode(data, options, XML_DECLARATION)


def read_buffer(buffer: SourceBuffer) -> Document:
    root = xml_tree.parse(buffer)
    if root.name != "plist" or not (top := root.find("dict")):
        raise buffer.error("is not a table of strings: it lacks a <plist> with a <dict>", root.start)
    texts = [node.text() for node in top.descendants() if isinstance(node, Element) and node.name == "string"]
    buffer.outline.add_group("", (top.start, top.end), (top.inner_start, top.inner_end))
    _add_dictionary(StringTable(buffer, choose_dialect(buffer.options, texts, "apple")), top, "")
    return buffer.document()


def _add_dictionary(table: StringTable, dictionary: Element, path: str) -> None:
    buffer = table.buffer
    pairs = _pairs(buffer, dictionary)
    strings = {key.text(): value.text() for key, value in pairs if value.name == "string"}
    is_plural = strings.get(_RULE_KEYS[0]) == "NSStringPluralRuleType"
    plural = Plural(buffer, strings.keys() & CATEGORIES if is_plural else ())
    general: Message | None = None
    unused = []
    for key, value in pairs:
        name, span, inside = key.text(), (key.start, value.end), (value.inner_start, value.inner_end)
        if value.name == "dict":
            buffer.outline.add_group(name, span, inside)
            _add_dictionary(table, value, f"{path}{name}/")
            continue
        form = name if is_plural and name in CATEGORIES else ""
        buffer.outline.add_string("" if form else name, span, inside, form=form)
        # Apple takes "zero" for 0 in every language.
        if form and form != "zero" and form not in plural.forms:
            unused.append(span)
        elif value.name == "string" and name not in _RULE_KEYS:
            counted = strings["other"] if plural.needs_count(form) else None
            message = table.add(path + name, value.text(), inside, partial(escape_text, buffer), counted)
            if form == "other":
                general, label = message, buffer.text[key.start : value.start]
                plural.add_missing(message.segments, key.start, label, (value.start, value.end))
    if general:
        for start, end in unused:
            start -= len(buffer.indent_before(start))
            buffer.edit(start, end, lambda context: "" if general.is_filled(context) else None)


def _pairs(buffer: SourceBuffer, dictionary: Element) -> list[tuple[Element, Element]]:
    elements = dictionary.elements()
    for position, element in enumerate(elements):
        if (element.name == "key") == bool(position % 2) or (element.name == "key" and element is elements[-1]):
            raise buffer.error("a <dict> must hold a <key> and a value in turn", element.start)
    return list(zip(elements[::2], elements[1::2], strict=True))
