""".NET's resources: .resx, and the .resw of Windows apps."""

import re
from functools import partial

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.formats.string_table import StringTable
from termweave.documents.markup import xml_tree
from termweave.documents.markup.tree import Element, escape_text
from termweave.documents.messages.accelerators import uses_underscores
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect

_LOCKED = re.compile(r"\{Locked\}", re.IGNORECASE)  # in a comment, by the custom of Microsoft's tools
# Properties of controls that are strings, but name a keyword, a key, a font or a field.
_SETTING = re.compile(
    r"\.(?:AccessKey|ImageKey|Mask|FontFamily|FontWeight|FlowDirection|Visibility|Width|Height|NavigateUri"
    r"|(?:Horizontal|Vertical|Text)Alignment|(?:Display|Value|Data)Member|DataPropertyName)\Z"
)


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options, XML_DECLARATION)
    root = xml_tree.parse(buffer)
    if root.name != "root":
        raise buffer.error(f"is not a .resx file: its root element is <{root.name}>", root.start)
    buffer.outline.add_group("", (root.start, root.end), (root.inner_start, root.inner_end))
    strings = []
    for entry in root.elements("data") + root.elements("metadata"):
        if (name := entry.attributes.get("name")) is None:
            raise buffer.error(f"<{entry.name}> has no name", entry.start)
        value = entry.find("value") or entry
        span = (value.inner_start, value.inner_end)
        is_text = _is_text(entry, name) and not value.elements()
        comment = "".join(one.text() for one in entry.elements("comment"))
        buffer.outline.add_string(name, (entry.start, entry.end), span, omitted=not is_text, comment=comment)
        if is_text and not _SETTING.search(name):
            strings.append((name, value.text(), span))
    texts = [text for _, text, _ in strings]
    access_keys = Dialect(accelerators="&_", bare_underscores=uses_underscores(texts))  # of Windows Forms, and of WPF
    table = StringTable(buffer, choose_dialect(options, texts, "dotnet") | access_keys)
    for name, text, span in strings:
        table.add(name, text, span, partial(escape_text, buffer))
    return buffer.document()


def _is_text(entry: Element, name: str) -> bool:
    """Other resources are pictures, files, sizes and the form designer's notes, whose names start with ">>"."""
    if entry.name != "data" or "mimetype" in entry.attributes or name.startswith(">>"):
        return False
    if (comment := entry.find("comment")) and _LOCKED.search(comment.text()):
        return False
    return entry.attributes.get("type", "System.String").partition(",")[0] == "System.String"
