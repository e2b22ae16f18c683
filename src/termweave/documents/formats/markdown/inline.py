"""The text of one Markdown block: its markup as codes, and its translation escaped."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from termweave.documents.core.buffer import Excerpt, SourceBuffer, spellings
from termweave.documents.core.document import DEEPEST_NESTING, WriteContext
from termweave.documents.core.inline import (
    ENTITY,
    LINK,
    TEMPLATE,
    codes_of,
    collapse,
    map_text,
    merge,
    role_of,
    split,
    tag_role,
)
from termweave.documents.formats.html import CODE, HtmlRules
from termweave.documents.markup import html_tree
from termweave.documents.markup.flow import add_attribute
from termweave.text.markup import Code, Marked, Role

Rule = Callable[[StateInline, bool], bool]

# What GitHub and the common site generators add to CommonMark.
_LINE_MARKS = (
    r"(?: *+(?:\[\^[^\[\]\s]++\]:|\[![A-Za-z]++\]|(?::::|!!!|\?\?\?).*+|\{%[^{}\n]*%\} *+$|\[[ xX]\] |: )\s*+)++"
)
_INLINE_MARKS = (
    rf"(?P<note_anchor>\[\^[^\[\]\s]++\]|\{{[:#.][^{{}}]*+\}})|(?P<escaped>\\.)|{TEMPLATE}|\[\[[^\[\]]++\]\]|{LINK}"
    r"|\$\$[^$]++\$\$|(?<![\w$])\$(?![\s\d])[^$\n]++(?<!\s)\$|(?<![\w:]):[a-z_+-][\w+-]*+:(?!\w)"
    r"|\b(?:https?://|www\.)[^\s<]*[^\s<.,:;!?)\]\"'*_]"
)
_EXTENSIONS = {  # by whether the text starts its block
    is_first: re.compile(rf"(?P<line_break>{start}{_LINE_MARKS})|{_INLINE_MARKS}", re.MULTILINE)
    for is_first, start in ((True, r"(?:\A|\n)"), (False, r"\n"))
}
_ESCAPED = re.compile(rf"\\.|{ENTITY}")
_TITLE = re.compile(r"""\s(?:"((?:[^"\\]|\\.)++)"|'((?:[^'\\]|\\.)++)')\s*+\)?\Z""")
_MARKUP = re.compile(
    r"\\(?![^\W_])|`|(?<!\s)\*|\*(?!\s)|(?<![^\W_])_|_(?![^\W_])|<(?=[\w/!?])|&(?=#?\w+;)|~(?=~)|(?<=~)~|(?<=\])[(\[:]"
    r"|(?<=\{)[{%]|(?<!\S)#(?=#*\Z)"
)
_BLOCK_MARK = re.compile(r"\A(\d{1,9}(?=[.)](?:\s|\Z))|(?=#+(?:\s|\Z)|>|[-+](?:\s|\Z)|[-=]+\s*\Z))")
_EMPHASES = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}


@cache
def parser() -> MarkdownIt:
    settings = {"maxNesting": DEEPEST_NESTING + 2, "inline_definitions": True}
    markdown = MarkdownIt("commonmark", settings).enable(["table", "strikethrough"])
    rules: dict[str, Rule] = {
        "newline": rules_inline.newline,
        "escape": rules_inline.escape,
        "backticks": rules_inline.backtick,
        "strikethrough": rules_inline.strikethrough.tokenize,
        "emphasis": rules_inline.emphasis.tokenize,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
        "html_inline": rules_inline.html_inline,
    }
    for name, rule in rules.items():
        markdown.inline.ruler.at(name, partial(_track, rule))
    return markdown


def _track(rule: Rule, state: StateInline, silent: bool) -> bool:
    """Run a rule, and note in its tokens where they lie, which markdown-it doesn't."""
    start, first = state.pos, len(state.tokens)
    if not (matched := rule(state, silent)) or silent:
        return matched
    tokens = state.tokens[first:]
    if rule in (rules_inline.emphasis.tokenize, rules_inline.strikethrough.tokenize):
        end = state.pos
        for token in reversed(tokens):
            token.meta["span"] = (end - len(token.content), end)
            end -= len(token.content)
    elif tokens:
        tokens[-1].meta["span"] = (start, state.pos)
        if rule in (rules_inline.link, rules_inline.image):
            label_end = state.md.helpers.parseLinkLabel(state, start + (rule is rules_inline.image))
            opener = next(token for token in tokens if token.type in ("link_open", "image"))
            tokens[-1].meta |= {"label_end": label_end, "title": opener.attrs.get("title")}
            if opener is not tokens[-1]:
                opener.meta["span"], tokens[-1].meta["span"] = (start, start + 1), (label_end, state.pos)
    return True


class Inlines:
    def __init__(self, buffer: SourceBuffer, view: str, environment: dict[str, Any]) -> None:
        self._buffer, self._view, self._environment = buffer, view, environment

    def add(self, start: int, end: int, key: str, starts_line: bool = False, in_cell: bool = False) -> None:
        parts: list[str | Code] = []
        position, words = start, []
        for code in [*self._markup(start, end, key, in_cell), None]:
            words.append(self._view[position : code.start if code else end])
            parts += [*self._text(position, words[-1], position == start), *([code] if code else [])]
            position = code.end if code else end
        plain = " ".join(words)
        has_bare_brackets = re.search(r"(?<!\\)\[", plain)  # as in "[sic]"
        always = "|" * in_cell + ("" if has_bare_brackets else "[]")
        escape = partial(_escape, always, spellings(_ESCAPED, plain, unescapeAll))
        self._buffer.add_prose(parts, start, end, key, partial(self._write, escape, starts_line), self._view)

    def add_title(self, start: int, end: int, key: str) -> None:
        """The title at the end of a link's target or definition."""
        if found := _TITLE.search(self._view, start, end):
            first, last = found.span(found.lastindex or 0)
            escape = partial(re.sub, rf"[\\{self._view[last]}|]|&(?=#?\w+;)", r"\\\g<0>")
            write = partial(self._buffer.join, escape=lambda text: escape(collapse(text)))
            self._buffer.add_prose([collapse(unescapeAll(self._view[first:last]))], first, last, key, write, self._view)

    def _text(self, start: int, raw: str, is_first: bool) -> Marked:
        def code(found: re.Match[str]) -> str | Code:
            first, last = start + found.start(), start + found.end()
            return found[0] if found["escaped"] else self._buffer.excerpt(first, last, *role_of(found))

        return map_text(merge(split(_EXTENSIONS[is_first], raw, code)), lambda text: unescapeAll(collapse(text)))

    def _tokens(self, text: str) -> list[Token]:
        return parser().inline.parse(text, parser(), self._environment, [])

    def _markup(self, offset: int, limit: int, key: str, in_cell: bool) -> Iterator[Excerpt]:
        excerpt = self._buffer.excerpt
        tokens = [token for token in self._tokens(self._view[offset:limit]) if "span" in token.meta]
        covered = link_start = offset
        for token in tokens:
            start, end = (offset + position for position in token.meta["span"])
            if start < covered:
                continue
            if token.markup in _EMPHASES and token.nesting:
                is_strong = token.type.startswith("strong")  # its token is the inner one of two marks
                start, end = (start - is_strong, end) if token.nesting > 0 else (start, end + is_strong)
                yield excerpt(start, end, Role.OPEN if token.nesting > 0 else Role.CLOSE)
            elif token.type == "link_open":
                link_start = end
                yield excerpt(start, end, Role.OPEN)
            elif "label_end" in token.meta:
                label_end = offset + token.meta["label_end"]
                is_image = token.type == "image"
                label_start = start + 2 if is_image else link_start
                self._add_target(label_start, label_end, end, token, f"{key} {self._view[label_end:end].split()[0]}")
                if is_image:
                    self.add(label_start, label_end, f"{key} {token.attrs['src']}", in_cell=in_cell)
                yield excerpt(start, end, Role.WORD if is_image else Role.CLOSE)
            elif token.type == "hardbreak":
                yield excerpt(len(self._view[covered:start].rstrip(" ")) + covered, end, Role.BREAK)
            elif token.type == "html_inline":
                code = self._html(start, end, limit, key)
                end = code.end
                yield code
            elif token.type in ("code_inline", "link_close"):  # the latter ends an autolink
                yield excerpt(start, end, Role.WORD)
            else:
                continue
            covered = end

    def _add_target(self, label_start: int, label_end: int, end: int, token: Token, key: str) -> None:
        target = self._view[label_end:end]
        if target in ("]", "][]"):  # the text is also the name of the link's definition
            self._buffer.replace(label_end, end, f"][{collapse(self._view[label_start:label_end])}]")
        elif token.meta["title"] and target.endswith(")"):
            self.add_title(label_end, end, key)

    def _html(self, start: int, end: int, limit: int, key: str) -> Excerpt:
        tag = self._view[start:end]
        name = found[1].lower() if (found := re.match(r"</?([\w-]+)", tag)) else ""
        for element in html_tree.parse(self._buffer, start, end, self._view).elements():
            if name in CODE or not HtmlRules().translates(element, True):
                closing = re.compile(rf"</{name}\s*>", re.IGNORECASE).search(self._view, end, min(limit, end + 5000))
                return self._buffer.excerpt(start, closing.end() if closing else end, Role.WORD)
            for attribute in HtmlRules().attributes(element):
                add_attribute(self._buffer, element, attribute, f"{key} {element.attributes.get('src')} {attribute}")
        if name == "br" or name in html_tree.BLOCKS:
            return self._buffer.excerpt(start, end, Role.BREAK)
        role = Role.WORD if name in html_tree.VOID else tag_role(tag) if name else Role.ANCHOR
        return self._buffer.excerpt(start, end, role, name)

    def _write(self, escape: Callable[[str], str], starts_line: bool, parts: Marked, context: WriteContext) -> str:
        """Emphasis marks work only beside the right characters. Where they moved to others, HTML stands in."""
        escaped = list(map_text(parts, escape))
        for position, part in enumerate(escaped):
            before, after = escaped[position - 1] if position else None, escaped[position + 1 : position + 2]
            if isinstance(part, str):
                if starts_line and (before is None or (isinstance(before, Code) and before.role is Role.BREAK)):
                    part = _BLOCK_MARK.sub(r"\1\\", part.lstrip() if before and "\n" in before.raw else part)
                if any(code.raw.startswith("[") for code in codes_of(after)):
                    part = re.sub(r"(?<!\\)!\Z", r"\\!", part)
                escaped[position] = part
        wanted = [_EMPHASES[code.raw] for code in codes_of(parts) if code.raw in _EMPHASES]
        for style in ("as written", "stars", "html"):
            text = self._buffer.join(tuple(_emphasis(part, style) for part in escaped), context, str)
            tokens = self._tokens(text) if wanted else []
            if wanted == [token.tag for token in tokens if token.markup in _EMPHASES and token.nesting]:
                break
        return text


def _emphasis(part: str | Code, style: str) -> str | Code:
    if isinstance(part, str) or part.raw not in _EMPHASES or style == "as written":
        return part
    tag = f"<{'/' * (part.role is Role.CLOSE)}{_EMPHASES[part.raw]}>"
    return part.raw.replace("_", "*") if style == "stars" else tag


def _escape(always: str, spelled: dict[int, str], text: str) -> str:
    text = collapse(text)
    risky = {found.start() for found in _MARKUP.finditer(text)}
    return "".join(
        spelled.get(ord(char)) or "\\" * (offset in risky or char in always) + char for offset, char in enumerate(text)
    )
