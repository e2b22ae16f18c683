"""A paragraph or a cell as one segment, whose formatting and links are codes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.inline import LETTER, has_words, texts_of, trim
from termweave.documents.core.scripts import seal
from termweave.documents.formats.office.spelling import Spelling
from termweave.documents.markup.tree import Element, escape_text
from termweave.text.markup import Code, Marked, Role

Span = tuple[int, int]
Xml = tuple[str | Span, ...]  # literal markup, and stretches of the part to copy
Accepts = Callable[[Segment, Marked, WriteContext], bool]  # whether a translation may be written

_NO_PROPERTIES = (0, 0)
_CONTAINERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "sdtContent", "dir", "bdo")
_CHARACTERS = {"noBreakHyphen": "\u2011", "softHyphen": "", "lastRenderedPageBreak": ""}
_BREAKS = ("br", "cr", "tab", "ptab", "fldChar", "instrText")  # the last two: a field that spans paragraphs
_WORDS = ("drawing", "object", "pict", "sym", "ruby", "oMath", "oMathPara", "fld", "fldSimple", "AlternateContent")
_FRAME = ("pPr", "endParaRPr", "phoneticPr")
_OUTDATED = ("proofErr", "rPh")  # the spelling checker's marks and Japanese readings are about the old words
# Properties by which Office splits runs that look the same.
_INVISIBLE = ("lang", "altLang", "noProof", "dirty", "err", "smtClean", "smtId")
_CODE_STYLE = re.compile(r'rStyle [^>]*"(?:VerbatimChar|\w+Tok|HTMLCode|\w*Code(?:Char)?)"')
_SHOWN_AS = {
    "a": "hlinkClick",
    "sup": '"superscript"|baseline=[1-9]',
    "sub": '"subscript"|baseline=-',
    **{name: rf"[:<]{name}\b|\b{name}=(?!0|none)" for name in "biu"},
}


@dataclass(frozen=True, slots=True)
class _Piece(Code):
    xml: Xml = ()
    properties: Span | None = None  # of the text after an opening code
    look: frozenset[str] = frozenset()  # of the text between a pair


@dataclass(slots=True)
class _Item:
    """One child of a run, or an element between runs."""

    element: Element
    xml: Xml
    text: str | None = None
    properties: Element | None = None
    children: list["_Item"] = field(default_factory=list)  # of a link or another container
    closing: Xml = ()


def add_paragraph(
    buffer: SourceBuffer, paragraph: Element, place: str, spelling: Spelling, accepts: Accepts | None = None
) -> None:
    content = [element for element in paragraph.elements() if element.local_name not in _FRAME]
    items = _items(buffer, content)
    for item in items:
        item.text = item.text and spelling.unescape(item.text)
    base, parts = _parts(buffer, items, _NO_PROPERTIES)
    head, core, tail = trim(parts)
    if not has_words(core := seal(core)):
        return

    segment = Segment(core, place, place)
    is_plain = not any(element.local_name == "r" for element in content) and content[0].local_name == "t"

    def write(translation: Marked, context: WriteContext) -> str:
        if accepts and not accepts(segment, translation, context):
            return buffer.text[content[0].start : content[-1].end]
        if is_plain:  # a cell without formatting has no runs
            return spelling.element(paragraph.prefix, "".join(texts_of((*head, *translation, *tail))))
        xml = _xml((*head, *translation, *tail), base, paragraph.prefix, spelling)
        return "".join(piece if isinstance(piece, str) else buffer.copy(context, *piece) for piece in xml)

    buffer.add_segment(segment, content[0].start, content[-1].end, write)
    buffer.outline.add_block((paragraph.start, paragraph.end), (content[0].start, content[-1].end))


def add_plain_text(buffer: SourceBuffer, element: Element, place: str) -> None:
    head, core, tail = trim([element.text()])
    if has_words(core):
        spell, span = partial(escape_text, buffer), (element.inner_start, element.inner_end)
        buffer.add_segment(
            Segment(core, place, place),
            *span,
            lambda parts, context: buffer.join((*head, *parts, *tail), context, spell),
        )
        buffer.outline.add_block((element.start, element.end), span)


def _span(element: Element | None) -> Span:
    return (element.start, element.end) if element else _NO_PROPERTIES


def _items(buffer: SourceBuffer, elements: list[Element]) -> list[_Item]:
    items: list[_Item] = []
    for element in elements:
        if element.local_name == "r":
            items += _run_items(buffer, element)
        elif element.local_name == "t":
            items.append(_Item(element, (_span(element),), element.text()))
        elif element.local_name in _CONTAINERS and LETTER.search(element.text()):
            inner = [child for child in element.elements() if not child.local_name.endswith("Pr")] or element.elements()
            opening, closing = (element.start, inner[0].start), (inner[-1].end, element.end)
            items.append(_Item(element, (opening,), children=_items(buffer, inner), closing=(closing,)))
        elif element.local_name not in _OUTDATED:
            items.append(_Item(element, (_span(element),)))
    return _join_fields(buffer, items)


def _run_items(buffer: SourceBuffer, run: Element) -> Iterator[_Item]:
    properties = run.find("rPr")
    is_code = _CODE_STYLE.search(buffer.text, *_span(properties))
    for child in run.elements():
        if child is not properties:
            text = child.text() if child.local_name == "t" and not is_code else _CHARACTERS.get(child.local_name)
            xml = (f"<{run.name}>", _span(properties), _span(child), f"</{run.name}>")
            if text != "":
                yield _Item(child, xml, text, properties)


def _join_fields(buffer: SourceBuffer, items: list[_Item]) -> list[_Item]:
    """A field's runs as one item: a link, whose text is translated, or something that Word computes."""
    joined: list[_Item] = []
    marks: list[list[int]] = []  # for each open field, where it begins and where its result does
    for item in items:
        kind = item.element.attributes.get(f"{item.element.prefix}fldCharType")
        joined.append(item)
        if kind == "begin":
            marks.append([len(joined) - 1])
            buffer.options.check_depth(len(marks))
        elif kind == "separate" and marks:
            marks[-1].append(len(joined))
        elif kind == "end" and marks:
            begin, *result = marks.pop()
            is_link = result and "HYPERLINK" in "".join(part.element.text() for part in joined[begin : result[0]])
            children = joined[result[0] : -1] if is_link else []
            opening = joined[begin : result[0]] if children else joined[begin:]
            name = "hyperlink" if children else "fldSimple"
            xml = tuple(piece for part in opening for piece in _whole(part))
            joined[begin:] = [
                _Item(Element(name, {}, 0, 0, 0, 0), xml, None, None, children, item.xml if children else ())
            ]
    return joined


def _whole(item: _Item) -> Xml:
    return (*item.xml, *(piece for child in item.children for piece in _whole(child)), *item.closing)


def _look(buffer: SourceBuffer, properties: Element | None) -> frozenset[str]:
    if not properties:
        return frozenset()
    children = (buffer.text[one.start : one.end] for one in properties.elements() if one.local_name not in _INVISIBLE)
    attributes = (f" {name}={value} " for name, value in properties.attributes.items() if name not in _INVISIBLE)
    return frozenset([*children, *attributes])


def _parts(buffer: SourceBuffer, items: list[_Item], inherited: Span) -> tuple[Span, list[str | Code]]:
    """The properties of the ordinary text, and the parts, in which text that looks different lies between codes."""
    looks = [_look(buffer, item.properties) if item.text else None for item in items]
    lengths: Counter[frozenset[str] | None] = Counter()
    for look, item in zip(looks, items, strict=True):
        lengths[look] += len((item.text or "").strip())
    # The plainest words are the ordinary ones however few they are, so that bold stays on the words that had it.
    worded = [look for look, length in lengths.items() if look is not None and length]
    shared = frozenset.intersection(*worded) if worded else frozenset[str]()
    ordinary = shared if lengths[shared] else max(lengths, key=lengths.__getitem__, default=None)
    base = next(
        (_span(item.properties) for item, look in zip(items, looks, strict=True) if item.text and look == ordinary),
        inherited,
    )
    parts: list[str | Code] = []
    for look, group in groupby(zip(looks, items, strict=True), lambda pair: pair[0]):
        members = [item for _, item in group]
        text = "".join(item.text or "" for item in members)
        if look is None:
            parts += [part for item in members for part in _codes(buffer, item, base)]
        elif look == ordinary or not text.strip():
            parts.append(text)
        else:
            properties = members[0].properties
            marks = "".join(look - (ordinary or frozenset()))
            name = next((name for name, sign in _SHOWN_AS.items() if re.search(sign, marks)), "span")
            opening = _Piece(f"<{name}>", Role.OPEN, properties=_span(properties), look=look)
            before, words, after = text.partition(text.strip())
            parts += [before, opening, words, _Piece(f"</{name}>", Role.CLOSE, look=look), after]
    return base, parts


def _codes(buffer: SourceBuffer, item: _Item, base: Span) -> list[str | Code]:
    name = item.element.local_name
    if item.children:
        properties, parts = _parts(buffer, item.children, base)
        name = "a" if name == "hyperlink" else name
        opening = _Piece(f"<{name}>", Role.OPEN, xml=item.xml, properties=properties)
        return [opening, *parts, _Piece(f"</{name}>", Role.CLOSE, xml=item.closing)]
    if name == "t":
        return [_Piece(item.element.text(), Role.WORD, xml=item.xml)]
    role = Role.BREAK if name in _BREAKS else Role.WORD if name in _WORDS + _CONTAINERS else Role.ANCHOR
    return [_Piece(f"<{name}/>", role, xml=item.xml)]


def _xml(parts: Marked, base: Span, prefix: str, spelling: Spelling) -> Iterator[str | Span]:
    properties, closed = [base], base
    for before, part, after in zip((None, *parts), parts, (*parts[1:], None), strict=False):
        if isinstance(part, _Piece):
            yield from part.xml
            if part.properties is not None:
                properties.append(part.properties)
            elif part.role is Role.CLOSE:
                closed = properties.pop()
        elif isinstance(part, str):
            own = properties[-1]
            # An underline runs on through the space between two stretches that both have it.
            if part.isspace() and isinstance(before, _Piece) and isinstance(after, _Piece) and after.properties:
                if before.role is Role.CLOSE and before.look and before.look <= after.look:
                    own = closed
                elif before.role is Role.CLOSE and after.look and after.look <= before.look:
                    own = after.properties
            yield from (f"<{prefix}r>", own, spelling.element(prefix, part), f"</{prefix}r>")
