"""Qt Linguist's .ts files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, UnsupportedError, WriteContext
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.core.outline import Switch
from termweave.documents.markup import xml_tree
from termweave.documents.markup.tree import Element, TextNode, escape_text, set_attribute
from termweave.documents.messages import plurals
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.message import Message, Origin
from termweave.languages import codes as languages

_UNFINISHED = ' type="unfinished"'
_TYPE = re.compile(r"""\s++type\s*=\s*["']\w*["']""")
_OPTIONAL_ENDING = re.compile(r"(?<=[^\W\d]{2})\((e?s)\)")  # "%n file(s)" stands for both numbers
# Qt has its own plural rules, which are not Unicode's. A language that is not here has two forms.
_FORM_COUNTS = {
    1: "bi bo dz fa fj gn hu id ja jv ko ms my na om su th tr tt vi yo za zh",
    3: "be bs cs dv ga gv hr ik iu lt lv mi mk pl ro ru sa se sk sm sr uk",
    4: "gd mt sl",
    5: "cy",
    6: "ar",
}
_ZERO_FIRST = ("ar", "cy")
_BYTE = re.compile(r"x([\da-fA-F]{1,2})|(\d{1,3})")
_CONTROL = re.compile(r"([\0-\x08\x0b\x0c\x0e-\x1f])")


def read(data: bytes, options: ReadOptions) -> Document:
    if not data[:1000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
        raise UnsupportedError(
            "is not the XML of a Qt translation file; TypeScript and video are not translated", options.name
        )
    buffer = SourceBuffer.decode(data, options, XML_DECLARATION)
    root = xml_tree.parse(buffer)
    if root.name != "TS":
        raise UnsupportedError(f"is not a Qt translation file: its root is <{root.name}>", options.name)
    source, target = (languages.recognise(root.attributes.get(name, "")) for name in ("sourcelanguage", "language"))
    # A file in the source's own language is a template: its translations are only the source's plurals, or texts by id.
    is_template = bool(options.target) and _is_same(target, options.source or source or "en")
    is_template &= not options.is_target(target)
    entries = list(_entries(buffer, root, ""))
    dialect = choose_dialect(options, [_text(entry.find("source")) for _, entry in entries], "qt")
    catalogue = _Catalogue(
        dialect, options.target or target, not options.target or options.is_target(target), is_template
    )
    for context, entry in entries:
        if original := entry.find("source"):
            _Entry(buffer, entry, original, context, catalogue)
        elif "id" not in entry.attributes:
            raise buffer.error("<message> has no <source>", entry.start)
    if options.target and not options.is_target(target):
        set_attribute(buffer, root, "language", options.target.replace("-", "_"))
    options.check_existing(target, buffer.segments)
    return buffer.document(bilingual=True, source_language=source, target_language=target)


def _is_same(language: str | None, other: str) -> bool:
    return language is not None and languages.base(language) == languages.base(other)


def _entries(buffer: SourceBuffer, parent: Element, context: str) -> Iterator[tuple[str, Element]]:
    """The messages that are in use, each with the name of its context."""
    buffer.outline.add_group(context, (parent.start, parent.end), (parent.inner_start, parent.inner_end))
    for element in parent.elements():
        if element.name == "context":
            yield from _entries(buffer, element, _text(element.find("name")))
        elif element.name == "message":
            translation = element.find("translation")
            if not translation or translation.attributes.get("type") not in ("vanished", "obsolete"):
                yield context, element


@dataclass(frozen=True, slots=True)
class _Catalogue:
    dialect: Dialect
    language: str | None
    has_its_forms: bool  # lupdate has given each plural as many forms as `language` has
    is_template: bool


class _Entry:
    """A <message>."""

    def __init__(
        self, buffer: SourceBuffer, element: Element, source: Element, context: str, catalogue: _Catalogue
    ) -> None:
        translation = element.find("translation")
        self._buffer, self._source, self._translation = buffer, source, translation
        self._is_plural = element.attributes.get("numerus") == "yes"
        self._slots = translation.elements("numerusform") if translation and self._is_plural else []
        existing = [_text(slot) for slot in (self._slots if self._is_plural else [translation])]
        text = _text(source) or (existing[-1] if existing and catalogue.is_template else "")
        name = element.attributes.get("id") or "|".join(filter(None, [text, _text(element.find("comment"))]))
        is_draft = not translation or translation.attributes.get("type") == "unfinished"
        count = len(self._slots) * catalogue.has_its_forms
        singulars = _singulars(catalogue.language, count) if self._is_plural else [True]
        self._messages: list[Message] = []
        self._general: list[str] = []
        self._is_empty: list[bool] = []
        for number, is_singular in enumerate(singulars):
            label = f"form {number + 1}" * self._is_plural
            wording = _OPTIONAL_ENDING.sub("" if is_singular else r"\1", text) if self._is_plural else text
            target = existing[number] if number < len(existing) and not catalogue.is_template else ""
            key, shown = f"{context}.{name}/{number}", f"{context} {label}".strip()
            origin = Origin(buffer, source.start, key, catalogue.dialect, shown)
            self._messages.append(Message((wording,), origin, (target,) if target else None, is_draft))
            self._general += [label] * (not is_singular)
            self._is_empty.append(not target)
        buffer.edit(*((translation.start, translation.end) if translation else (source.end, source.end)), self._write)
        span, value = (element.start, element.end), (source.inner_start, source.inner_end)
        comment = " ".join(_text(element.find(field)) for field in ("comment", "extracomment"))
        buffer.outline.add_string(name, span, value, switches=self._switches(), comment=comment.strip())

    def _switches(self) -> tuple[Switch, ...]:
        if not (translation := self._translation):
            return ()
        after_name = translation.start + len("<translation")
        found = _TYPE.search(self._buffer.text, after_name, translation.inner_start)
        return (Switch(*(found.span() if found else (after_name, after_name)), _UNFINISHED, ""),)

    def _write(self, context: WriteContext) -> str | None:
        buffer, translation = self._buffer, self._translation
        texts = [
            _spell(buffer, message.text(context))
            if message.is_filled(context) and (message.segments or is_empty)
            else None
            for message, is_empty in zip(self._messages, self._is_empty, strict=True)
        ]
        if all(text is None for text in texts):
            return None
        indent = buffer.indent_before((translation or self._source).start)
        content = self._plural(texts, context, indent) if self._is_plural else texts[0]
        return f"{'' if translation else indent}<translation{_UNFINISHED}>{content}</translation>"

    def _plural(self, texts: list[str | None], context: WriteContext, indent: str) -> str:
        buffer, slots = self._buffer, self._slots
        if len(self._general) > 1:
            plurals.warn_of_guesses(context, self._messages[-1].segments, self._general)
        inner = buffer.indent_before(slots[0].start) if slots else indent and f"{indent}    "
        forms = (
            buffer.text[slots[number].start : slots[number].end]
            if text is None and number < len(slots)
            else f"<numerusform>{text or ''}</numerusform>"
            for number, text in enumerate(texts)
        )
        return "".join(inner + form for form in forms) + indent


def _singulars(language: str | None, count: int) -> list[bool]:
    """Of each plural form, whether it is the singular. Versions of Qt differ, so a `count` from the file decides."""
    language = languages.base(language or "en")
    count = count or next((count for count, names in _FORM_COUNTS.items() if language in names.split()), 2)
    return [count > 1 and number == (language in _ZERO_FIRST) for number in range(count)]


def _text(element: Element | None) -> str:
    """Of variants by length, the longest, which comes first."""
    pieces = []
    for node in (element.find("lengthvariant") or element).children if element else ():
        if isinstance(node, TextNode):
            pieces.append(node.value)
        elif isinstance(node, Element) and (byte := _BYTE.fullmatch(node.attributes.get("value", ""))):
            pieces.append(chr(int(byte[1], 16) if byte[1] else int(byte[2])))
    return "".join(pieces)


def _spell(buffer: SourceBuffer, text: str) -> str:
    """With quotation marks as lupdate writes them, so that its next run changes nothing."""
    return "".join(
        f'<byte value="x{ord(piece):x}"/>'
        if position % 2
        else escape_text(buffer, piece).replace('"', "&quot;").replace("'", "&apos;")
        for position, piece in enumerate(_CONTROL.split(text))
    )
