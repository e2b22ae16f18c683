"""Project Fluent's .ftl files, on its reference parser."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from fluent.syntax import FluentParser, ast
from fluent.syntax.serializer import serialize_expression

from termweave.documents.core.buffer import Excerpt, SourceBuffer
from termweave.documents.core.document import (
    DEEPEST_NESTING,
    Document,
    ReadOptions,
    Segment,
    UnsupportedError,
    WriteContext,
)
from termweave.documents.core.inline import SPACE, Named, codes_of, merge, split, tag_role
from termweave.documents.core.outline import Span
from termweave.documents.formats.string_table import Plural
from termweave.documents.messages import branches
from termweave.documents.messages.dialects import choose_dialect
from termweave.documents.messages.message import Message, Origin
from termweave.documents.messages.plurals import CATEGORIES
from termweave.errors import LimitError
from termweave.text.markup import Code, Marked, Role

_STAND_IN = "\0"  # for a placeable; no file holds one
_PLACEABLE = re.compile(r"<(?P<tag>\w++)\s[^<>\0]*+\0[^<>]*+>|\0")  # alone, or in an attribute of a tag
_SYNTAX = re.compile(r"[{}]|(?<=\n) *+[\[*.]")  # the last three count only at the start of a line
_SETTING = re.compile(r"\w*(?:access|command)key\w*|key|keycode|modifiers|style", re.IGNORECASE)  # attributes
_FREEMARKER = re.compile(r"^(?:<|\[#)", re.MULTILINE)
_OPEN_LINE_END = re.compile(r"[\w,\0>’”]\Z")
_SHORTEST_WRAPPED_LINE = 50
_DEEPEST_COPIED_PLURAL = 2  # a new form is a copy of another, so each level multiplies the text


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    if _FREEMARKER.search(buffer.text):
        raise UnsupportedError("is a FreeMarker template, not a Fluent file", options.name)
    buffer.outline.indents_values = True
    try:
        resource = FluentParser().parse(buffer.text.replace("\r", "\n") if buffer.newline == "\r" else buffer.text)
    except RecursionError:
        options.check_depth(DEEPEST_NESTING + 1)
        raise
    reader = _Reader(buffer)
    for entry in resource.body:
        if isinstance(entry, ast.Junk):
            fault = entry.annotations[0]
            cause = " ".join(str(fault.message).split())
            raise buffer.error(f"is not valid Fluent: {cause[0].lower()}{cause[1:]}", _span(fault)[0])
        if isinstance(entry, ast.Message | ast.Term):
            reader.add_entry(entry)
    return buffer.document()


class _Reader:
    def __init__(self, buffer: SourceBuffer) -> None:
        self._buffer = buffer
        self._dialect = choose_dialect(buffer.options, ())

    def add_entry(self, entry: ast.Message | ast.Term) -> None:
        is_term = isinstance(entry, ast.Term)
        name, (start, name_end) = "-" * is_term + entry.id.name, _span(entry.id)
        end, equals = _span(entry)[1], self._buffer.text.index("=", name_end)
        self._buffer.outline.add_string(name, (start - is_term, end), (equals + 1, end))
        if entry.value:
            self._add_pattern(entry.value, name)
        # A term's attributes, such as its gender, are for selectors and are never shown.
        for attribute in () if is_term else entry.attributes:
            if not _SETTING.fullmatch(attribute.id.name):
                self._add_pattern(attribute.value, f"{name}.{attribute.id.name}")

    def _add_pattern(self, pattern: ast.Pattern, key: str, general: ast.Pattern | None = None) -> list[Segment]:
        """Gives its segments and its variants'. `general` is the plural of a singular that must show its count."""
        buffer, (start, end) = self._buffer, _span(pattern)
        parts = self._parts(pattern)
        lead = len(parts[0]) - len(parts[0].lstrip(" ")) if parts and isinstance(parts[0], str) else 0
        start = end - len(buffer.text[start:end].lstrip(" ")) - lead
        plural = self._parts(general) if general and not any(map(_select, general.elements)) else None
        message = Message(parts, Origin(buffer, start, key, self._dialect, key), plural=plural)

        def write(context: WriteContext) -> str | None:
            return self._spell(message.parts(context), context, start) if message.is_translated(context) else None

        buffer.edit(start, end, write)
        segments = list(message.segments)
        for number, select in enumerate(filter(None, map(_select, pattern.elements))):
            segments += self._add_variants(select, f"{key}/{number}")
        return segments

    def _add_variants(self, select: ast.SelectExpression, key: str) -> list[Segment]:
        buffer = self._buffer
        if key.count("/") > 2 * branches.DEEPEST_NESTING:
            cause = f"its variants are nested deeper than the limit of {branches.DEEPEST_NESTING} levels"
            raise LimitError(cause, buffer.options.name, buffer.line(_span(select)[0]))
        variants = {v.key.name if isinstance(v.key, ast.Identifier) else v.key.value: v for v in select.variants}
        names = {name for name, variant in variants.items() if isinstance(variant.key, ast.Identifier)}
        selector = serialize_expression(select.selector)
        is_plural = names <= set(CATEGORIES) and selector.startswith(("$", "NUMBER("))
        is_copied = is_plural and key.count("/") < 2 * _DEEPEST_COPIED_PLURAL
        plural = Plural(buffer, names if is_copied else (), "ordinal" in selector.partition("(")[2])
        # A category is needless where each of its numbers has a variant of its own: [1] in place of [one].
        plural.forms = {
            name: form
            for name, form in plural.forms.items()
            if name in names or not form.numbers or not all(str(number) in variants for number in form.numbers)
        }
        segments = []
        for name, variant in variants.items():
            general = variants["other"].value if plural.needs_count(name) else None
            segments += (added := self._add_pattern(variant.value, f"{key}/{name}", general))
            if name == "other" and is_copied:
                start, end = _span(variant)
                plural.add_missing(added, start, "[other]", (buffer.text.index("]", start) + 1, end))
        return segments

    def _parts(self, pattern: ast.Pattern) -> Marked:
        text = "".join(node.value if isinstance(node, ast.TextElement) else _STAND_IN for node in pattern.elements)
        codes = iter([self._code(node) for node in pattern.elements if isinstance(node, ast.Placeable)])

        def code(found: re.Match[str]) -> Code:
            if not found["tag"]:
                return next(codes)
            spelled = re.sub(_STAND_IN, lambda _: self._buffer.text[(inner := next(codes)).start : inner.end], found[0])
            return Named(spelled, tag_role(spelled), 0, found["tag"].lower())

        return merge(split(_PLACEABLE, _unwrap(text), code))

    def _code(self, placeable: ast.Placeable) -> Excerpt:
        """Shown in one spelling, and without what a language may change: variants, and the arguments of a term."""
        node = placeable.expression
        if select := _select(placeable):
            shown = f"{serialize_expression(select.selector)} -> …"
        else:
            shown = f"-{node.id.name}" if isinstance(node, ast.TermReference) else serialize_expression(node)
        is_blank = isinstance(node, ast.StringLiteral) and not node.value.strip()
        excerpt = self._buffer.excerpt(*_span(placeable), Role.ANCHOR if is_blank else Role.WORD)
        return replace(excerpt, raw=f"{{ {shown} }}")

    def _spell(self, parts: Marked, context: WriteContext, start: int) -> str:
        buffer = self._buffer
        before = buffer.text[buffer.line_starts[buffer.line(start) - 1] : start]
        indent = before if before.isspace() else " " * (len(before) - len(before.lstrip(" ")) + 4)
        text = "".join(_STAND_IN if isinstance(part, Code) and _is_spelled(part) else _raw(part) for part in parts)
        text = ("\n" if before.isspace() else " ") + text.replace("\r", "").rstrip(SPACE)
        text = _SYNTAX.sub(lambda sign: f'{sign[0][:-1]}{{ "{sign[0][-1]}" }}', text)[1:]
        text = re.sub(r"\n(?=(\n)?)", lambda end: buffer.newline + indent * (not end[1]), text)
        codes = (self._copy(code, context) for code in codes_of(parts) if _is_spelled(code))
        return re.sub(_STAND_IN, lambda _: next(codes), text)

    def _copy(self, code: Code, context: WriteContext) -> str:
        """From inside its braces, since a pattern may be just one placeable, whose own edit this is."""
        if not isinstance(code, Excerpt):
            return code.raw
        return f"{{{self._buffer.copy(context, code.start + 1, code.end - 1)}}}"


def _is_spelled(code: Code) -> bool:
    """Whether a code is Fluent's own. Tags and the like are text to Fluent, and are escaped as text is."""
    return "{" in code.raw


def _raw(part: str | Code) -> str:
    return part.replace(_STAND_IN, "") if isinstance(part, str) else part.raw


def _select(node: ast.SyntaxNode) -> ast.SelectExpression | None:
    while isinstance(node, ast.Placeable):
        node = node.expression
    return node if isinstance(node, ast.SelectExpression) else None


def _unwrap(text: str) -> str:
    """Long messages are wrapped in the file, and a browser shows such a line break as a space."""
    return "".join(_joined_lines(text.split("\n")))


def _joined_lines(lines: list[str]) -> Iterator[str]:
    yield lines[0]
    for before, line in pairwise(lines):
        is_long = len(before) >= _SHORTEST_WRAPPED_LINE
        goes_on = line[:1].islower() or (is_long and (line[:1].isalnum() or line.startswith((_STAND_IN, "<"))))
        yield from (" " if goes_on and _OPEN_LINE_END.search(before[-1:]) else "\n", line)


def _span(node: ast.SyntaxNode) -> Span:
    assert node.span
    return node.span.start, node.span.end
