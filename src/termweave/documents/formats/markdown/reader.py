"""Markdown: CommonMark with GitHub's tables and strikethrough. This module finds each block's text in the file."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from markdown_it.token import Token

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.core.inline import LINK, TEMPLATE
from termweave.documents.formats.html import HtmlRules
from termweave.documents.formats.markdown import front_matter
from termweave.documents.formats.markdown.inline import Inlines, parser
from termweave.documents.markup import html_tree
from termweave.documents.markup.flow import Flow

# Site generators read Markdown inside HTML blocks too.
_HTML_RULES = HtmlRules(protected=re.compile(rf"{TEMPLATE}|{LINK}|`[^`]++`"))
_HEADING_MARK = re.compile(r"[^#]*#+")
_CELL = re.compile(r"(?:[^|\\]|\\\|?)++")


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options)
    first_line = buffer.line(body) if (body := front_matter.add(buffer)) else 0
    lines = buffer.lines()[first_line:]
    environment: dict[str, Any] = {}
    tokens: list[Token] = []
    parser().block.parse("\n".join(line for _, line in lines), parser(), environment, tokens)
    blocks = list(_blocks(buffer, tokens, lines))
    view = _view(buffer, [spans for _, spans in blocks])
    inlines, flow = Inlines(buffer, view, environment), Flow(buffer, _HTML_RULES, view)
    for number, (kind, spans) in enumerate(blocks):
        start, end = spans[0][0], spans[-1][1]
        if kind == "html_block":
            flow.add(html_tree.parse(buffer, start, end, view))
        elif kind == "definition":
            inlines.add_title(start, end, f"block {number}")
        else:
            inlines.add(start, end, f"block {number}", starts_line=kind == "paragraph", in_cell=kind == "cell")
    return buffer.document()


Spans = list[tuple[int, int]]


def _blocks(buffer: SourceBuffer, tokens: list[Token], lines: list[tuple[int, str]]) -> Iterator[tuple[str, Spans]]:
    """Each block's kind, and the span of its text on each of its lines."""
    for number, token in enumerate(tokens):
        if not token.map:
            continue
        start, line = lines[token.map[0]]
        buffer.options.check_depth(token.level + 1, buffer.line(start))
        opener = tokens[number - 1]
        if token.type == "tr_open":
            skipped = _row_start(line, tokens[number + 2].content)
            for cell in _CELL.finditer(line, skipped):
                yield "cell", [(start + cell.start(), start + cell.end())]
        elif token.type == "definition":
            last_start, last = lines[token.map[1] - 1]
            if token.meta["title"]:
                yield "definition", [(last_start, last_start + len(last.rstrip()))]
        elif token.type == "inline" and opener.type == "heading_open" and opener.markup.startswith("#"):
            start += line.index(token.content, mark.end() if (mark := _HEADING_MARK.match(line)) else 0)
            yield "heading", [(start, start + len(token.content))]
        elif token.type == "html_block" or (token.type == "inline" and opener.type not in ("td_open", "th_open")):
            contents = token.content.removesuffix("\n").split("\n")
            spans = [_span(*lines[index], content) for index, content in enumerate(contents, token.map[0])]
            yield "paragraph" if token.type == "inline" else token.type, spans


def _span(start: int, line: str, content: str) -> tuple[int, int]:
    """A block's text runs to the end of its line."""
    return start + len(line.rstrip()) - len(content.strip()), start + len(line)


def _row_start(line: str, first_cell: str) -> int:
    """Past the marks of any list or quotation around the table."""
    before = line.partition("|")[0].rstrip()
    return len(before) - len(first_cell) if before.endswith(first_cell) else 0 if "|" in first_cell else len(before)


def _view(buffer: SourceBuffer, blocks: list[Spans]) -> str:
    """The text with spaces for the marks, such as ">", that start a block's later lines. Offsets stay the same."""
    pieces, position = [], 0
    for spans in blocks:
        for (_, end), (start, _) in pairwise(spans):
            pieces += [buffer.text[position:end], "\n".ljust(start - end)]
            position = start
    return "".join([*pieces, buffer.text[position:]])
