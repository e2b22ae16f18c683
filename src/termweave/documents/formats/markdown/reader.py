"""Markdown and MDX: CommonMark with GitHub's tables and strikethrough. This module finds each block's text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import regex
from markdown_it.token import Token

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.core.inline import LINK
from termweave.documents.formats.html import HtmlRules
from termweave.documents.formats.markdown import front_matter
from termweave.documents.formats.markdown.dialects import choose_syntax
from termweave.documents.formats.markdown.headings import Headings
from termweave.documents.formats.markdown.inline import Inlines
from termweave.documents.formats.markdown.parser import closed_tags, parser
from termweave.documents.markup import html_tree
from termweave.documents.markup.embedded import IN_HTML
from termweave.documents.markup.flow import Flow

_IN_HTML_BLOCKS = regex.compile(rf"{IN_HTML.pattern}|{LINK}|`[^`]++`")  # site generators read Markdown there too
_COMPONENT = re.compile(r"\s*+<(?:Tabs|TabItem)\b")  # Docusaurus's, which a site may provide without an import
_HEADING_MARK = re.compile(r"[^#]*#+")
_CELL = re.compile(r"(?:[^|\\]|\\\|?)++")

Spans = list[tuple[int, int]]


def read(data: bytes, options: ReadOptions) -> Document:
    return _read(SourceBuffer.decode(data, options), is_mdx=False)


def read_mdx(data: bytes, options: ReadOptions) -> Document:
    return _read(SourceBuffer.decode(data, options), is_mdx=True)


def _read(buffer: SourceBuffer, is_mdx: bool) -> Document:
    first_line = buffer.line(body) if (body := front_matter.add(buffer)) else 0
    lines = buffer.lines()[first_line:]
    text = "\n".join(line for _, line in lines)
    while True:
        syntax = choose_syntax(buffer.options.dialects, buffer.text, is_mdx)
        environment: dict[str, Any] = {"closed_tags": closed_tags(text)}
        tokens: list[Token] = []
        parser(syntax).block.parse(text, parser(syntax), environment, tokens)
        if syntax.jsx or not (is_mdx := any(map(_shows_mdx, tokens))):
            break
    blocks = list(_blocks(buffer, tokens, lines))
    view = _view(buffer, [spans for _, spans in blocks])
    inlines, headings = Inlines(buffer, view, syntax, environment), Headings(buffer, syntax.heading_ids)
    flow = Flow(buffer, HtmlRules(protected=_IN_HTML_BLOCKS, languages=(buffer.options.source,)), view)
    for number, (kind, spans) in enumerate(blocks):
        start, end, key = spans[0][0], spans[-1][1], f"block {number}"
        if kind == "html_block":
            flow.add(html_tree.parse(buffer, start, end, view))
        elif kind == "definition":
            inlines.add_title(start, end, key)
        elif kind == "tags":
            inlines.add_attributes(start, end, key)
        elif kind in ("heading", "underlined heading"):
            headings.add(start, end, inlines.add(start, end, key, starts_line=kind != "heading"))
        else:
            inlines.add(start, end, key, starts_line=kind == "paragraph", in_cell=kind == "cell")
    return buffer.document()


def _shows_mdx(token: Token) -> bool:
    is_statement = token.type == "extension" and "statement" in token.meta["groups"]
    return is_statement or (token.type == "html_block" and bool(_COMPONENT.match(token.content)))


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
        elif token.type == "extension":
            yield from _extension_blocks(token, lines, token.map[0], token.map[1] - 1)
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
            kind = "underlined heading" if opener.type == "heading_open" else "paragraph"
            yield kind if token.type == "inline" else token.type, spans


def _extension_blocks(token: Token, lines: list[tuple[int, str]], first: int, last: int) -> Iterator[tuple[str, Spans]]:
    def end_of(line: int) -> int:
        return lines[line][0] + len(lines[line][1])

    if title := token.meta.get("title"):
        yield "title", [(end_of(line) + start, end_of(line) + end) for line, start, end in title]
    elif "tag" in token.meta["groups"] and "code" not in token.meta["groups"]:
        yield "tags", [(end_of(first) + token.meta["start"], end_of(last))]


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
