"""XLIFF 1.2 and 2.x."""

import re
from collections.abc import Iterator

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions, WriteContext
from termweave.documents.core.encoding import XML_DECLARATION
from termweave.documents.core.inline import Named, map_text, merge, texts_of
from termweave.documents.formats import xliff_outline
from termweave.documents.markup import xml_tree
from termweave.documents.markup.tree import (
    Element,
    Node,
    Opaque,
    TextNode,
    escape_text,
    set_attribute,
    start_tag,
    with_attributes,
)
from termweave.documents.messages.accelerators import uses_underscores
from termweave.documents.messages.dialect import Dialect
from termweave.documents.messages.dialects import apple, choose_dialect
from termweave.documents.messages.message import Message, Origin
from termweave.documents.messages.placeholders import Literal
from termweave.languages import codes as languages
from termweave.text.markup import Code, Marked, Role, flatten

_OPENERS = {"bpt": "rid", "bx": "rid", "sc": "id", "sm": "id"}  # with the attribute that pairs them
_CLOSERS = {"ept": "rid", "ex": "rid", "ec": "startRef", "em": "startRef"}
_ANGULAR_TAG = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")
_SOFT_WRAP = re.compile(r"(?<![ \t])[ \t]*+\n[ \t\n]++")
_UNTRANSLATED = ("new", "needs-translation", "initial")


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options, XML_DECLARATION)
    return read_tree(buffer, xml_tree.parse(buffer))


def read_tree(buffer: SourceBuffer, root: Element) -> Document:
    if root.local_name != "xliff":
        raise buffer.error(f"is not XLIFF: its root element is <{root.name}>", root.start)
    options = buffer.options
    is_2 = root.attributes.get("version", "").startswith("2")
    source_name, target_name = ("srcLang", "trgLang") if is_2 else ("source-language", "target-language")
    declared = (root if is_2 else root.find("file") or root).attributes
    is_keyed = _is_keyed(declared.get(source_name, ""), declared.get(target_name, ""), options)
    texts = [
        node.text()
        for node in root.descendants()
        if isinstance(node, Element) and node.local_name == ("target" if is_keyed else "source")
    ]
    dialect = Dialect(accelerators="&_", bare_underscores=uses_underscores(texts)) | choose_dialect(options, texts)
    xliff_outline.add_groups(buffer, root)
    for number, file in enumerate(root.elements("file")):
        holder, own = root if is_2 else file, apple.DIALECT | dialect if _is_apple(file) else dialect
        for unit, preserves_space in _units(file, True, _preserves_space(root, False)):
            _add_unit(buffer, unit, f"{number}/{unit.attributes.get('id')}", own, preserves_space, is_keyed)
        if options.target and not options.is_target(holder.attributes.get(target_name)) and not (is_2 and number):
            set_attribute(buffer, holder, target_name, options.target)
    options.check_existing(declared.get(target_name), buffer.segments)
    return buffer.document(
        bilingual=True, source_language=declared.get(source_name), target_language=declared.get(target_name)
    )


def _is_apple(file: Element) -> bool:
    return file.attributes.get("original", "").endswith((".strings", ".stringsdict", ".xcstrings"))


def _is_keyed(source: str, target: str, options: ReadOptions) -> bool:
    """Symfony keeps a key in <source>, and the text to translate in a <target> of the source's own language."""
    same = source == target or (options.target and languages.base(source) == languages.base(target))
    return bool(target and same and not options.is_target(target))


def _preserves_space(element: Element, inherited: bool) -> bool:
    return element.attributes.get("xml:space", "preserve" if inherited else "default") == "preserve"


def _units(element: Element, inherited: bool, preserves_space: bool) -> Iterator[tuple[Element, bool]]:
    """The units to translate, each with whether its white space is preserved."""
    translated = element.attributes.get("translate", "yes" if inherited else "no") != "no"
    preserves_space = _preserves_space(element, preserves_space)
    if element.local_name in ("trans-unit", "unit"):
        yield from [(element, preserves_space)] * translated
    else:
        for child in element.elements():
            if child.local_name in ("body", "group", "trans-unit", "unit"):
                yield from _units(child, translated, preserves_space)


def _add_unit(
    buffer: SourceBuffer, unit: Element, key: str, dialect: Dialect, preserves_space: bool, is_keyed: bool
) -> None:
    for number, holder in enumerate(unit.elements("segment") if unit.local_name == "unit" else [unit]):
        if not (source := holder.find("seg-source") or holder.find("source")):
            raise buffer.error(f"<{holder.name}> has no <source>", holder.start)
        origin = Origin(buffer, source.start, f"{key}/{number}", dialect, unit.attributes.get("id", ""))
        _add_text(origin, holder, source, _preserves_space(source, _preserves_space(holder, preserves_space)), is_keyed)
    xliff_outline.add_unit(buffer, unit)


def _add_text(origin: Origin, holder: Element, source: Element, preserves_space: bool, is_keyed: bool) -> None:
    buffer, target, is_2 = origin.buffer, holder.find("target"), holder.local_name == "segment"
    parts, existing = (
        map_text(merge(_parts(buffer, element.children if element else [])), str if preserves_space else _unwrap)
        for element in (source, target)
    )
    if is_keyed and flatten(existing).strip():
        parts, existing = existing, ()
    attributes = holder.attributes if is_2 or not target else target.attributes
    state = attributes.get("state", "") + attributes.get("subState", "")
    # Tools fill new targets with a copy of the source, or with empty <mrk> segments.
    is_copy = state in _UNTRANSLATED and texts_of(existing) == texts_of(parts)
    is_empty = all(not part.strip() if isinstance(part, str) else part.role is Role.BREAK for part in existing)
    if not flatten(parts).strip():
        return
    message = Message(parts, origin, None if is_copy or is_empty else existing, "needs" in state or state == "new")

    def write_target(context: WriteContext) -> str | None:
        if not message.is_filled(context):
            return None
        name = f"{source.prefix}target"
        tag = re.sub(r"\s*/>$", ">", start_tag(buffer, target)) if target else f"<{name}>"
        values = {} if is_2 else dict(xliff_outline.REVIEW_1)
        if "xml:space" in source.attributes:
            values["xml:space"] = "preserve" if source.attributes["xml:space"] == "preserve" else "default"
        if target and "xml:lang" in target.attributes and buffer.options.target:
            values["xml:lang"] = buffer.options.target
        indent = "" if target else buffer.indent_before(source.start)
        return f"{indent}{with_attributes(tag, values)}{_spell(buffer, message.parts(context))}</{name}>"

    buffer.edit(*((target.start, target.end) if target else (source.end, source.end)), write_target)
    review = xliff_outline.REVIEW_2 if is_2 else {"approved": "no"} if "approved" in holder.attributes else {}
    tag = with_attributes(start_tag(buffer, holder), review)
    buffer.edit(holder.start, holder.inner_start, lambda context: tag if message.is_filled(context) else None)


def _unwrap(text: str) -> str:
    return _SOFT_WRAP.sub(" ", text)


def _spell(buffer: SourceBuffer, parts: Marked) -> str:
    return "".join(
        escape_text(buffer, flatten((part,))) if isinstance(part, str | Literal) else part.raw for part in parts
    )


def _parts(buffer: SourceBuffer, nodes: list[Node]) -> Iterator[str | Code]:
    protected: Element | None = None  # the <sm translate="no"> whose <em> is awaited
    ends = {node.attributes.get("startRef"): node for node in nodes if isinstance(node, Element)}
    for node in nodes:
        if protected:
            if node is ends[protected.attributes["id"]]:
                yield Code(buffer.text[protected.start : node.end], Role.WORD)
                protected = None
        elif isinstance(node, TextNode):
            yield node.value
        elif isinstance(node, Opaque):
            yield Code(buffer.text[node.start : node.end], Role.WORD if node.is_word else Role.ANCHOR)
        elif (
            node.local_name == "sm"
            and _is_kept(node)
            and ends.get(node.attributes.get("id", ""), node).start > node.start
        ):
            protected = node
        elif node.local_name in ("g", "pc", "mrk") and node.inner_end < node.end and not _is_kept(node):
            is_segment = node.attributes.get("mtype") == "seg"
            yield Code(start_tag(buffer, node), Role.BREAK if is_segment else Role.OPEN)
            yield from _parts(buffer, node.children)
            yield Code(buffer.text[node.inner_end : node.end], Role.BREAK if is_segment else Role.CLOSE)
        else:
            role, name = _role(node)
            yield Named(buffer.text[node.start : node.end], role, 0, name)


def _is_kept(element: Element) -> bool:
    return element.attributes.get("translate") == "no" or element.attributes.get("mtype") == "protected"


def _role(element: Element) -> tuple[Role, str]:
    name, values = element.local_name, element.attributes
    if link := (_OPENERS | _CLOSERS).get(name):
        return Role.OPEN if name in _OPENERS else Role.CLOSE, f"#{values.get(link) or values.get('id')}"
    label = values.get("equiv") or values.get("id", "")
    if angular := _ANGULAR_TAG.fullmatch(label):
        return Role.OPEN if angular[1] == "START" else Role.CLOSE, angular[2]
    if label.startswith("LINE_BREAK") or {"lb", "xlf:lb", "seg"} & {
        values.get(k) for k in ("ctype", "subType", "mtype")
    }:
        return Role.BREAK, ""
    return Role.ANCHOR if name == "it" else Role.WORD, ""
