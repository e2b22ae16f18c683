"""XML to a tree with positions, on Expat. No entity is expanded in text, and no other file is read."""

import re
from xml.parsers import expat

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.markup.tree import Element, Node, Opaque, TextNode

_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*"|'[^']*')*+>""")
_PROLOG = re.compile(r"(?:\s*+(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>))*+", re.DOTALL)
_WRAPPER = "fragment"
_PLAINER = {
    expat.errors.XML_ERROR_NO_ELEMENTS: "it ends too soon",
    expat.errors.XML_ERROR_INVALID_TOKEN: "a character is out of place, such as a bare & or <",
}


def parse(buffer: SourceBuffer) -> Element:
    """The root element."""
    return _XmlTreeBuilder(buffer, buffer.text).build(0)


def parse_fragment(buffer: SourceBuffer) -> Element:
    """An element around text and any number of elements. Unknown entities, such as &nbsp;, are let through."""
    start = prolog.end() if (prolog := _PROLOG.match(buffer.text)) else 0
    opening = f"<{_WRAPPER}>"
    builder = _XmlTreeBuilder(buffer, f"{buffer.text[:start]}{opening}{buffer.text[start:]}</{_WRAPPER}>")
    builder.parser.UseForeignDTD(True)
    return builder.build(len(opening))


class _XmlTreeBuilder:
    def __init__(self, buffer: SourceBuffer, text: str) -> None:
        self.parser = expat.ParserCreate("utf-8")
        self._buffer = buffer
        self._text = text
        self._data = text.lstrip().encode(errors="replace")  # editors leave blank lines before the declaration
        self._skipped = self._offset = len(text) - len(text.lstrip())
        self._bytes_read = 0
        self._shift = 0
        self._open = [Element("", {}, 0, 0, 0, 0)]
        self._characters: list[str] = []
        self._text_start = 0

    def build(self, shift: int) -> Element:
        """`shift` is how much further on everything lies in the parsed text than in the buffer."""
        self._shift = shift
        parser = self.parser
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters.append
        parser.StartCdataSectionHandler = lambda: self._end_text(len("<![CDATA["))
        parser.EndCdataSectionHandler = lambda: self._end_text(len("]]>"), cdata=True)
        parser.DefaultHandler = self._other  # having this handler is what keeps entities unexpanded
        try:
            parser.Parse(self._data, True)
        except expat.ExpatError as error:
            cause = _PLAINER.get(cause := expat.ErrorString(error.code), cause)
            offset = self._skipped + len(self._data[: max(parser.ErrorByteIndex, 0)].decode(errors="ignore"))
            raise self._buffer.error(f"is not well-formed XML: {cause}", max(offset - shift, 0)) from error
        return self._open[0].elements()[0]

    def _position(self) -> int:
        index = self.parser.CurrentByteIndex
        self._offset += len(self._data[self._bytes_read : index].decode())
        self._bytes_read = index
        return self._offset - self._shift

    def _tag_length(self) -> int:
        self._position()
        tag = _TAG.match(self._text, self._offset)
        return len(tag[0]) if tag else 0

    def _end_text(self, markup_length: int, cdata: bool = False) -> tuple[int, int]:
        """Close the text before the markup that the parser is at, and give that markup's span."""
        start = self._position()
        if self._characters:
            self._add(TextNode("".join(self._characters), self._text_start, start, cdata))
            self._characters.clear()
        self._text_start = start + markup_length
        return start, self._text_start

    def _add(self, node: Node) -> None:
        self._open[-1].children.append(node)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        start, end = self._end_text(self._tag_length())
        self._add(element := Element(name, attributes, start, end, end, end))
        self._buffer.options.check_depth(len(self._open), self.parser.CurrentLineNumber)
        self._open.append(element)

    def _end(self, name: str) -> None:
        element = self._open[-1]
        if not self._text.startswith("/>", element.inner_start + self._shift - 2):
            element.inner_end, element.end = self._end_text(self._tag_length())
        self._open.pop()

    def _other(self, raw: str) -> None:
        if len(self._open) > 1:
            self._add(Opaque(*self._end_text(len(raw)), is_word=raw.startswith("&")))
