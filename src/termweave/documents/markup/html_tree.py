"""HTML to a tree with positions, on the standard library's parser. As in a browser, no HTML is malformed."""

import html
import re
from html.parser import HTMLParser

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.markup.embedded import hide_markup
from termweave.documents.markup.tree import Element, Opaque, TextNode


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = names("area base br col embed hr img input link meta param source track wbr")
_ENDS_PARAGRAPH = names(
    "address article aside blockquote center details dialog div dl fieldset figcaption figure footer form h1 h2 h3 h4"
    " h5 h6 header hgroup hr main menu nav ol p pre search section summary table ul li dd dt"
)
BLOCKS = _ENDS_PARAGRAPH | names(
    "body caption col colgroup frameset head html iframe legend link meta noframes noscript optgroup option script"
    " select datalist style tbody td template textarea tfoot th thead title tr rt rp audio video"
)
# A start tag ends the elements of the first set, unless one of the second stands in between.
_IMPLIED_ENDS = {
    name: (names(ended), names(scope))
    for starts, ended, scope in (
        ("li", "li", "ul ol menu"),
        ("dd dt", "dd dt", "dl"),
        ("td th", "td th", "table"),
        ("tr", "tr td th", "table"),
        ("tbody thead tfoot", "tbody thead tfoot tr td th caption colgroup", "table"),
        ("option", "option", "select datalist"),
        ("optgroup", "option optgroup", "select"),
        ("rt rp", "rt rp", "ruby"),
        ("a", "a", "table"),
        ("body", "head", "html"),
    )
    for name in starts.split()
}
_PARAGRAPH_END = (names("p"), names("table button object template"))
# In HTML "<![" starts a comment, but older Pythons raise on it. They read this one, of equal length, as a comment.
_BOGUS_COMMENT = "<!\0"
_UNFINISHED = re.compile(r"<[a-zA-Z/!?]")


def parse(buffer: SourceBuffer, start: int, end: int, view: str | None = None) -> Element:
    """A nameless element around a stretch of the buffer, or of a `view` of equal length."""
    return _HtmlTreeBuilder(buffer, (view or buffer.text)[start:end], start).build()


class _HtmlTreeBuilder(HTMLParser):
    """The parser tells only where things start, so each node is ended by the start of the next."""

    def __init__(self, buffer: SourceBuffer, text: str, offset: int) -> None:
        super().__init__()
        self._buffer = buffer
        self._source = text
        self._first = offset
        self._line_starts = [offset, *(offset + end.end() for end in re.finditer("\n", text))]
        self._open = [Element("", {}, offset, offset, offset, offset)]
        self._unended: Element | Opaque | TextNode | None = None

    def build(self) -> Element:
        # close() is left out: on a tag that never ends it takes quadratic time, and browsers drop such a tag too.
        self.feed(hide_markup(self._source).replace("<![", _BOGUS_COMMENT))
        end = self._first + len(self._source)
        if _UNFINISHED.match(self._source, self._position() - self._first):
            self.handle_comment("")
        elif self._position() < end:
            self.handle_data("")
        self._end_node(end)
        root = self._open[0]
        self._close(0, end)
        return root

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, tag in VOID)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, True)

    def handle_endtag(self, tag: str) -> None:
        depth = next((depth for depth in range(len(self._open) - 1, 0, -1) if self._open[depth].name == tag), None)
        if depth is None:
            self.handle_comment("")
            return
        start = self._begin_node()
        self._unended = self._open[depth]
        self._close(depth, start)

    def handle_data(self, data: str) -> None:
        if not isinstance(self._unended, TextNode):
            self._add(TextNode("", self._begin_node(), 0))

    def handle_comment(self, data: str) -> None:
        self._add(Opaque(self._begin_node(), 0))

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]

    def _start(self, tag: str, attributes: list[tuple[str, str | None]], empty: bool) -> None:
        start = self._begin_node()
        for ended, scope in filter(None, [_IMPLIED_ENDS.get(tag), _PARAGRAPH_END if tag in _ENDS_PARAGRAPH else None]):
            for depth in range(len(self._open) - 1, 0, -1):
                if self._open[depth].name in scope:
                    break
                if self._open[depth].name in ended:
                    self._close(depth, start)
        end = start + len(self.get_starttag_text() or "")
        values = {name: (value or "").replace(_BOGUS_COMMENT, "<![") for name, value in reversed(attributes)}
        self._open[-1].children.append(element := Element(tag, values, start, end, end, end))
        if not empty:
            self._buffer.options.check_depth(len(self._open), self._buffer.line(start))
            self._open.append(element)

    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _begin_node(self) -> int:
        self._end_node(start := self._position())
        return start

    def _end_node(self, end: int) -> None:
        node, self._unended = self._unended, None
        if node:
            node.end = end
        if isinstance(node, TextNode):
            node.value = html.unescape(self._source[node.start - self._first : end - self._first])

    def _add(self, node: Opaque | TextNode) -> None:
        self._open[-1].children.append(node)
        self._unended = node

    def _close(self, depth: int, end: int) -> None:
        for element in self._open[depth:]:
            element.inner_end = element.end = end
        del self._open[depth:]
