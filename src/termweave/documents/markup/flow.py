"""Segments from the running text of an HTML or XML tree."""

import html
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, partial
from itertools import count
from typing import Protocol

import regex

from termweave.documents.core.buffer import SourceBuffer, spellings
from termweave.documents.core.document import WriteContext
from termweave.documents.core.inline import ENTITY, LETTER, collapse, has_words, map_text, role_of
from termweave.documents.core.own_patterns import with_own
from termweave.documents.markup.embedded import IN_HTML
from termweave.documents.markup.tree import (
    ATTRIBUTE_ESCAPES,
    TEXT_ESCAPES,
    Element,
    Node,
    Opaque,
    TextNode,
    escape_cdata,
    find_attribute,
    start_tag,
)
from termweave.text.markup import Code, Marked, Role

_ENTITY = re.compile(ENTITY)


class Display(Enum):
    BLOCK = auto()  # ends the sentences around it
    ITEM = auto()  # part of a sentence, or a text of its own where no words surround it: a link
    STYLE = auto()  # always part of a sentence
    WORD = auto()
    BREAK = auto()


class Rules(Protocol):
    @property
    def soft_wraps(self) -> bool:
        """Whether line ends in text are mere spaces."""

    @property
    def protected(self) -> regex.Pattern[str]:
        """Finds stretches of text that are codes."""

    def display(self, element: Element) -> Display: ...

    def translates(self, element: Element, inherited: bool) -> bool: ...

    def attributes(self, element: Element, inherited: bool) -> Sequence[str]:
        """The attributes that hold text for readers."""


class Flow:
    """Keys count blocks, whose order a translation never changes."""

    def __init__(self, buffer: SourceBuffer, rules: Rules, view: str | None = None) -> None:
        self._buffer = buffer
        self._rules = rules
        self._view = view or buffer.text
        self._runs, self._attributes = count(), count()
        self._holds_block = cache(self._finds_block)
        self._has_words = cache(self._finds_words)

    def add(self, element: Element, translated: bool = True) -> None:
        run: list[Node] = []
        for node in element.children:
            if self._is_block(node):
                self._add_run(run, translated, f"text {next(self._runs)}")
                run = []
                if isinstance(node, Element):
                    self.add(node, self._enter(node, translated))
                elif isinstance(node, TextNode) and translated:
                    write = partial(self._buffer.join, escape=partial(escape_cdata, self._buffer))
                    self._buffer.add_prose([node.value], node.start, node.end, f"text {next(self._runs)}", write)
            else:
                run.append(node)
        self._add_run(run, translated, f"text {next(self._runs)}")

    def _enter(self, element: Element, inherited: bool) -> bool:
        """Add an element's attributes; tells whether its content is translated."""
        for name in self._rules.attributes(element, inherited):
            add_attribute(self._buffer, element, name, f"attribute {next(self._attributes)}")
        return self._rules.translates(element, inherited)

    def _add_run(self, run: Sequence[Node], translated: bool, key: str) -> None:
        worded = [node for node in run if isinstance(node, Element) and self._has_words(node)]
        stand_apart = len(worded) == 1 or all(self._rules.display(node) is Display.ITEM for node in worded)
        if not translated:
            for node in run:
                if isinstance(node, Element):
                    self.add(node, self._enter(node, translated))
        elif stand_apart and not any(map(self._is_words, run)):
            for number, node in enumerate(node for node in run if isinstance(node, Element)):
                self._add_run(node.children, self._enter(node, translated), f"{key}.{number}")
        else:
            start, end = run[0].start, run[-1].end
            escapes = text_escapes(self._view[start:end])
            write = partial(self._buffer.join, escape=lambda text: text.translate(escapes))
            parts = map_text(self._parts(run), collapse if self._rules.soft_wraps else str)
            self._buffer.add_prose(parts, start, end, key, write, self._view)

    def _parts(self, nodes: Sequence[Node]) -> Iterator[str | Code]:
        excerpt = self._buffer.excerpt
        for node in nodes:
            if isinstance(node, TextNode):
                yield from self._text_parts(node)
            elif isinstance(node, Opaque):
                yield excerpt(node.start, node.end, Role.WORD if node.is_word else Role.ANCHOR)
            elif not (translated := self._enter(node, True)) or not self._has_words(node):
                self._add_run(node.children, translated, f"text {next(self._runs)}")
                yield excerpt(node.start, node.end, self._role_of_whole(node))
            elif node.inner_end == node.end:  # without an end tag, it has no stretch that could move
                yield excerpt(node.start, node.inner_start, Role.ANCHOR)
                yield from self._parts(node.children)
            else:
                yield excerpt(node.start, node.inner_start, Role.OPEN)
                yield from self._parts(node.children)
                yield excerpt(node.inner_end, node.end, Role.CLOSE)

    def _text_parts(self, node: TextNode) -> Sequence[str | Code]:
        return _with_codes(self._buffer, self._rules.protected, self._view, node.start, node.end) or [node.value]

    def _is_words(self, node: Node) -> bool:
        return isinstance(node, TextNode) and bool(LETTER.search(node.value)) and has_words(self._text_parts(node))

    def _role_of_whole(self, element: Element) -> Role:
        display = self._rules.display(element)
        if display is Display.BREAK:
            return Role.BREAK
        return Role.ANCHOR if display is Display.STYLE and not element.children else Role.WORD

    def _is_block(self, node: Node) -> bool:
        return self._holds_block(node) if isinstance(node, Element) else isinstance(node, TextNode) and node.cdata

    def _finds_block(self, element: Element) -> bool:
        display = self._rules.display(element)
        return display is Display.BLOCK or (display is not Display.WORD and any(map(self._is_block, element.children)))

    def _finds_words(self, element: Element) -> bool:
        return self._rules.translates(element, True) and any(
            self._has_words(node) if isinstance(node, Element) else self._is_words(node) for node in element.children
        )


def text_escapes(raw: str, needed: dict[int, str] = TEXT_ESCAPES) -> dict[int, str]:
    return needed | spellings(_ENTITY, raw, html.unescape)


def add_attribute(buffer: SourceBuffer, element: Element, name: str, key: str) -> None:
    if not (found := find_attribute(start_tag(buffer, element), name)):
        return
    start, end, quote = element.start + found[0], element.start + found[1], found[2]
    escapes = text_escapes(buffer.text[start:end], ATTRIBUTE_ESCAPES[quote or '"'])
    added_quote = "" if quote else '"'
    parts = _with_codes(buffer, IN_HTML, buffer.text, start, end) or [element.attributes[name]]

    def write(parts: Marked, context: WriteContext) -> str:
        return added_quote + buffer.join(parts, context, lambda text: text.translate(escapes)) + added_quote

    buffer.add_prose(map_text(parts, collapse), start, end, key, write)


def _with_codes(buffer: SourceBuffer, codes: regex.Pattern[str], view: str, start: int, end: int) -> list[str | Code]:
    """The text at `start:end` with what `codes` and the user's patterns find; nothing if they find nothing."""
    parts: list[str | Code] = []
    position = start
    for found in with_own(codes, buffer.options.placeholders, view[start:end]):
        code = buffer.excerpt(start + found.start(), start + found.end(), *role_of(found))
        parts += [html.unescape(view[position : code.start]), code]
        position = code.end
    return parts and [*parts, html.unescape(view[position:end])]
