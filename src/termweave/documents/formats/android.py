"""Android string resources."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from termweave.documents.core.buffer import SourceBuffer, spellings
from termweave.documents.core.document import Document, ReadOptions, UnsupportedError, WriteContext
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.core.inline import SPACE, TAG, merge
from termweave.documents.core.outline import Span
from termweave.documents.formats import xliff
from termweave.documents.markup import xml_tree
from termweave.documents.markup.tree import (
    Element,
    Node,
    Opaque,
    TextNode,
    escape_cdata,
    escape_text,
    start_tag,
    with_attributes,
)
from termweave.documents.messages import plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.message import Message, Origin
from termweave.documents.messages.placeholders import Literal
from termweave.text.markup import Code, Marked, Role

_ESCAPE = r"(?:\\u[\da-fA-F]{4})+|\\."
_TOKEN = re.compile(rf'{TAG}|(?P<escape>{_ESCAPE})|(?P<quote>")|(?P<space>[{SPACE}]+)', re.DOTALL)
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\t": r"\t"})
_LOST_SPACE = re.compile(r"\A | \Z|(?<= ) ")
_QUOTED = re.compile(r'\s*"(?:[^"\\]|\\.)*+"\s*', re.DOTALL)
_REFERENCE = re.compile(r"\s*[@?]")


@dataclass(frozen=True, slots=True)
class _Verbatim(Literal):
    """An element such as <xliff:g>, which may hold a printf argument, but is written without escapes."""


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options, XML_DECLARATION)
    root = xml_tree.parse(buffer)
    if root.local_name == "xliff":
        return xliff.read_tree(buffer, root)
    if root.name != "resources":
        raise UnsupportedError(f"is neither Android resources nor XLIFF: its root is <{root.name}>", options.name)
    texts = (node.value for node in root.descendants() if isinstance(node, TextNode))
    dialect = choose_dialect(options, texts, "android")
    outline = buffer.outline
    outline.add_group("", *_spans(root))
    for element in root.elements():
        name = element.attributes.get("name", "") + element.attributes.get("product", "")
        kind = element.attributes.get("type") if element.name == "item" else element.name
        is_kept = "false" in (element.attributes.get("translatable"), root.attributes.get("translatable"))
        if is_kept or kind not in ("string", "string-array", "plurals"):
            outline.add_string(name if kind == "string" else f"{kind}/{name}", *_spans(element), omitted=True)
        elif kind == "string":
            outline.add_string(name, *_spans(element), omitted=bool(_REFERENCE.match(element.text())))
            _String(buffer, dialect, element, name)
        elif kind == "string-array":
            outline.add_group(name, *_spans(element))
            for number, item in enumerate(element.elements("item")):
                outline.add_string(str(number), *_spans(item))
                _String(buffer, dialect, item, f"{name}[{number}]")
        else:
            outline.add_group(f"{name}_", *_spans(element))
            for item in element.elements("item"):
                outline.add_string("", *_spans(item), form=item.attributes.get("quantity", ""))
            _add_plurals(buffer, dialect, element, name)
    return buffer.document()


def _spans(element: Element) -> tuple[Span, Span]:
    return (element.start, element.end), (element.inner_start, element.inner_end)


class _String:
    """Reads a string as aapt does: escapes undone, white space collapsed outside quotation marks."""

    def __init__(
        self, buffer: SourceBuffer, dialect: Dialect, element: Element, name: str, plural: Element | None = None
    ) -> None:
        self._buffer, self._element = buffer, element
        self._quoted = False
        self._raw = buffer.text[element.inner_start : element.inner_end]
        is_kept = _REFERENCE.match(element.text()) or element.attributes.get("translatable") == "false"
        origin = Origin(buffer, element.start, name, dialect, name)
        self.message = Message(
            () if is_kept else self._read(element), origin, plural=self._read(plural) if plural else None
        )
        buffer.edit(element.inner_start, element.inner_end, self.write)

    def write(self, context: WriteContext) -> str | None:
        if not self.message.is_translated(context):
            return None
        nodes = [node for node in self._element.children if not isinstance(node, TextNode) or node.value.strip()]
        cdata = len(nodes) == 1 and isinstance(nodes[0], TextNode) and nodes[0].cdata
        escape_xml = partial(escape_cdata if cdata else escape_text, self._buffer)
        escapes = _ESCAPES | spellings(re.compile(_ESCAPE), self._raw, _unescape)
        pieces = []
        for part in self.message.parts(context):
            if isinstance(part, _Verbatim) or not isinstance(part, str | Literal):
                pieces.append(part.raw)
            elif isinstance(part, str):
                pieces.append(escape_xml(part.translate(escapes)))
            else:  # tags were read with their escapes as they stood
                pieces.append(escape_xml(part.raw if part.raw.startswith("<") else part.raw.translate(escapes)))
        text = "".join(pieces)
        if _QUOTED.fullmatch(re.sub(TAG, "", self._element.text())):
            text = f'"{text}"'
        else:
            text = "\\" * text.startswith(("@", "?")) + _LOST_SPACE.sub(r"\\u0020", text)
        return f"<![CDATA[{text}]]>" if cdata else text

    def _read(self, element: Element) -> Marked:
        self._quoted = False
        nodes = list(element.children)
        if nodes and isinstance(first := nodes[0], TextNode):
            nodes[0] = TextNode(first.value.lstrip(SPACE), first.start, first.end)
        if nodes and isinstance(last := nodes[-1], TextNode):
            nodes[-1] = TextNode(
                re.sub(rf"(?<![\\{SPACE}])[{SPACE}]++\Z|\A[{SPACE}]++\Z", "", last.value), last.start, last.end
            )
        return merge(self._parts(nodes))

    def _parts(self, nodes: list[Node]) -> Iterator[str | Code]:
        text = self._buffer.text
        for node in nodes:
            if isinstance(node, TextNode):
                yield _TOKEN.sub(self._decode, node.value)
            elif isinstance(node, Opaque):
                yield Code(text[node.start : node.end], Role.WORD if node.is_word else Role.ANCHOR)
            elif node.local_name == "g" or not node.children:
                yield _Verbatim(text[node.start : node.end], Role.BREAK if node.name == "br" else Role.WORD)
            else:
                yield _Verbatim(start_tag(self._buffer, node), Role.OPEN)
                yield from self._parts(node.children)
                yield _Verbatim(text[node.inner_end : node.end], Role.CLOSE)

    def _decode(self, token: re.Match[str]) -> str:
        if token["escape"]:
            return _unescape(token[0])
        if token["quote"]:
            self._quoted = not self._quoted
            return ""
        return " " if token["space"] and not self._quoted else token[0]


def _unescape(escape: str) -> str:
    if len(escape) > 2:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")
    return {"n": "\n", "t": "\t"}.get(escape[1], escape[1])


def _add_plurals(buffer: SourceBuffer, dialect: Dialect, element: Element, name: str) -> None:
    items = {item.attributes.get("quantity", ""): item for item in element.elements("item")}
    other = items.get("other")
    forms = {form.category: form for form in plurals.forms(buffer.options.target if other else None, items)}
    strings = {
        quantity: _String(buffer, dialect, item, f"{name} [{quantity}]", other if forms[quantity].needs_count else None)
        for quantity, item in items.items()
        if quantity in forms
    }
    if not other:
        return
    general = strings["other"]

    def add_forms(context: WriteContext) -> str | None:
        if (text := general.write(context)) is None:
            return None
        added = [form for form in forms.values() if form.category not in items]
        plurals.warn_of_guesses(context, general.message.segments, [form.category for form in added if form.is_guess])
        tags = (with_attributes(start_tag(buffer, other), {"quantity": form.category}) for form in added)
        return "".join(f"{tag}{text}</item>{buffer.indent_before(other.start)}" for tag in tags)

    buffer.edit(other.start, other.start, add_forms)
    for item in (item for quantity, item in items.items() if quantity not in forms):
        start = item.start - len(buffer.indent_before(item.start))
        buffer.edit(start, item.end, lambda context: "" if general.message.is_translated(context) else None)
