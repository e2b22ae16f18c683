"""XML and HTML as nodes that know their place in the text, which lxml's don't."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.markup.embedded import hide_markup

_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?""")
_NOT_XML = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], "")
TEXT_ESCAPES = _NOT_XML | {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
ATTRIBUTE_ESCAPES = {'"': TEXT_ESCAPES | {ord('"'): "&quot;"}, "'": TEXT_ESCAPES | {ord("'"): "&#39;"}}


@dataclass(slots=True)
class TextNode:
    value: str
    start: int
    end: int
    cdata: bool = False  # `start:end` then lies inside the section's brackets


@dataclass(slots=True)
class Opaque:
    """A comment, a processing instruction, a stray end tag, or an entity that the file defines."""

    start: int
    end: int
    is_word: bool = False


@dataclass(slots=True, eq=False)
class Element:
    name: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int
    end: int
    children: list["Node"] = field(default_factory=list)

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        return self.name.removesuffix(self.local_name)

    def elements(self, local_name: str | None = None) -> list["Element"]:
        return [node for node in self.children if isinstance(node, Element) and local_name in (None, node.local_name)]

    def find(self, local_name: str) -> "Element | None":
        return next(iter(self.elements(local_name)), None)

    def descendants(self) -> Iterator["Node"]:
        waiting = self.children[::-1]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Element):
                waiting.extend(reversed(node.children))

    def text(self) -> str:
        return "".join(node.value for node in self.descendants() if isinstance(node, TextNode))


Node = TextNode | Opaque | Element


def start_tag(buffer: SourceBuffer, element: Element) -> str:
    return buffer.text[element.start : element.inner_start]


def find_attribute(tag: str, name: str) -> tuple[int, int, str] | None:
    """Where an attribute's value lies in a start tag, and the quotation mark around it, if any."""
    for found in _ATTRIBUTE.finditer(hide_markup(tag)):
        if found[1].lower() == name.lower() and found.lastindex and found.lastindex > 1:
            return *found.span(found.lastindex), ('"', "'", "")[found.lastindex - 2]
    return None


def with_attributes(tag: str, values: dict[str, str]) -> str:
    for name, value in values.items():
        if found := find_attribute(tag, name):
            tag = tag[: found[0]] + value + tag[found[1] :]
        else:
            end = len(tag.removesuffix(">").removesuffix("/").rstrip())
            tag = f'{tag[:end]} {name}="{value}"{tag[end:]}'
    return tag


def set_attribute(buffer: SourceBuffer, element: Element, name: str, value: str) -> None:
    """Once anything is translated, the element has this attribute."""
    tag = start_tag(buffer, element)
    if found := find_attribute(tag, name):
        buffer.replace(element.start + found[0], element.start + found[1], value)
    else:
        buffer.replace(element.start, element.inner_start, with_attributes(tag, {name: value}))


def escape_text(buffer: SourceBuffer, text: str) -> str:
    """For XML, whose parsers give every line end as a line feed."""
    return text.translate(TEXT_ESCAPES).replace("\r", "&#13;").replace("\n", buffer.newline)


def escape_cdata(buffer: SourceBuffer, text: str) -> str:
    return text.translate(_NOT_XML).replace("]]>", "]]]]><![CDATA[>").replace("\n", buffer.newline)
