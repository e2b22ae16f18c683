"""The text of one Markdown block: its markup as codes, and its translation escaped."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from string import punctuation
from typing import Any

import regex
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from termweave.documents.core.buffer import Excerpt, SourceBuffer, spellings
from termweave.documents.core.document import Segment, WriteContext
from termweave.documents.core.inline import ENTITY, LINK, codes_of, collapse, map_text, merge, role_of, split, tag_role
from termweave.documents.core.own_patterns import with_own
from termweave.documents.formats.html import HtmlRules, is_icon
from termweave.documents.formats.markdown.parser import parser
from termweave.documents.formats.markdown.syntax import INLINE_SIGN, Syntax
from termweave.documents.markup import html_tree
from termweave.documents.markup.flow import add_attribute
from termweave.text.markup import Code, Marked, Role

# Links that CommonMark refuses and generators take: with a space in the address, or defined in another file.
_LOOSE_LINK = regex.compile(
    rf"(?P<escaped>\\.)|{LINK}"
    r"|(?P<link_open>(?<![\w\]])\[(?=[^\[\]]{1,500}\]\[[^\[\]]++\]))|(?P<link_close>\]\[[^\[\]]++\])"
)
_FILLER = ","  # hides an extension from the parser, to which it is punctuation as the extension's own marks are
_SHOWN_ATTRIBUTE = re.compile(
    r"""(?<![\w-])(title|caption|alt|label|summary|description|placeholder|aria-label)=(?:"([^"]++)"|'([^']++)')"""
)
_STRING = re.compile(r"""(?<!\w)(?:"[^"\n]*+"|'[^'\n]*+')""")
_NAME = re.compile(r"[a-z\d_./:-]++|.*[{}<>].*", re.DOTALL)
_CURLY_QUOTES = {'"': "”", "'": "’"}
_EMPTY_ANCHOR = re.compile(r"""<a (?:id|name)=["'][^"'<>]*+["']\s*+(?:/>|></a>)""")
_CLOSING_TAG = re.compile(r"</|\{\{[<%]\s*+/")
_SELF_CLOSING_TAG = re.compile(r"/\s*+(?:>|[>%]\}\}|%\})\Z")
_LONGEST_TAG = 5000
_ESCAPED = re.compile(rf"\\.|{ENTITY}")
_TITLE = re.compile(r"""\s(?:"((?:[^"\\]|\\.)++)"|'((?:[^'\\]|\\.)++)')\s*+\)?\Z""")
_MARKUP = re.compile(
    r"\\(?![^\W_])|`|(?<!\s)\*|\*(?!\s)|(?<![^\W_])_|_(?![^\W_])|<(?=[\w/!?])|&(?=#?\w+;)|~(?=~)|(?<=~)~|(?<=\])[(\[:]"
    r"|(?<=\{)[{%]|(?<!\S)#(?=#*\Z)"
)
_BLOCK_MARK = re.compile(r"\A(\d{1,9}(?=[.)](?:\s|\Z))|(?=#+(?:\s|\Z)|>|[-+](?:\s|\Z)|[-=]+\s*\Z))")
_EMPHASES = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}


class Inlines:
    def __init__(self, buffer: SourceBuffer, view: str, syntax: Syntax, environment: dict[str, Any]) -> None:
        self._buffer, self._view, self._syntax, self._environment = buffer, view, syntax, environment
        self._parser = parser(syntax)
        self._html_rules = HtmlRules(languages=(buffer.options.source,))

    def add(self, start: int, end: int, key: str, starts_line: bool = False, in_cell: bool = False) -> Segment | None:
        parts: list[str | Code] = []
        position, words = start, []
        for code in [*self._codes(start, end, key, in_cell), None]:
            words.append(self._view[position : code.start if code else end])
            parts += [*self._text(position, words[-1]), *([code] if code else [])]
            position = code.end if code else end
        plain = " ".join(words)
        has_bare_brackets = re.search(r"(?<!\\)\[", plain)  # as in "[sic]"
        always = "|" * in_cell + ("" if has_bare_brackets else "[]") + "{}<" * self._syntax.jsx
        escape = partial(self._escape, always, spellings(_ESCAPED, plain, unescapeAll))
        return self._buffer.add_prose(parts, start, end, key, partial(self._write, escape, starts_line), self._view)

    def add_attributes(self, start: int, end: int, key: str) -> None:
        """The text for readers in a shortcode's or component's tag. No escape serves them all, so quotes turn curly."""
        for number, found in enumerate(_SHOWN_ATTRIBUTE.finditer(self._view, start, end)):
            first, last = found.span(found.lastindex or 0)
            before = _STRING.sub("", self._view[start:first]) if first - start < _LONGEST_TAG else "{"
            in_expression = self._syntax.jsx and before.count("{") > before.count("}")
            if not in_expression and not _NAME.fullmatch(text := self._view[first:last]):
                signs = {self._view[last]: _CURLY_QUOTES[self._view[last]], "{": "(", "}": ")", "\\": "/"}
                escape = methodcaller("translate", str.maketrans(signs))
                write = partial(self._buffer.join, escape=escape)
                self._buffer.add_prose([collapse(text)], first, last, f"{key} {found[1]} {number}", write, self._view)

    def add_title(self, start: int, end: int, key: str) -> None:
        """The title at the end of a link's target or definition."""
        if found := _TITLE.search(self._view, start, end):
            first, last = found.span(found.lastindex or 0)
            escape = partial(re.sub, rf"[\\{self._view[last]}|]|&(?=#?\w+;)", r"\\\g<0>")
            write = partial(self._buffer.join, escape=lambda text: escape(collapse(text)))
            self._buffer.add_prose([collapse(unescapeAll(self._view[first:last]))], first, last, key, write, self._view)

    def _text(self, start: int, raw: str) -> Marked:
        def code(found: regex.Match[str]) -> str | Code:
            first, last = start + found.start(), start + found.end()
            return found[0] if found["escaped"] else self._buffer.excerpt(first, last, *role_of(found))

        return map_text(merge(split(_LOOSE_LINK, raw, code)), lambda text: unescapeAll(collapse(text)))

    def _extensions(self, text: str) -> list[regex.Match[str]]:
        if not (own := self._buffer.options.placeholders) and not INLINE_SIGN.search(text):
            return []
        matches = with_own(self._syntax.inline_pattern, own, text)
        return [found for found in matches if found.lastgroup != "commonmark"]

    def _tokens(self, text: str, extensions: list[regex.Match[str]]) -> list[Token]:
        pieces, position = [], 0
        for found in extensions:
            pieces += [text[position : found.start()], _FILLER * len(found[0])]
            position = found.end()
        return self._parser.inline.parse("".join([*pieces, text[position:]]), self._parser, self._environment, [])

    def _codes(self, offset: int, limit: int, key: str, in_cell: bool) -> list[Excerpt]:
        """CommonMark's markup, and the extensions that aren't part of it, as one in a link's address is."""
        extensions = self._extensions(text := self._view[offset:limit])
        markup = self._markup(self._tokens(text, extensions), offset, limit, key, in_cell)
        codes: list[Excerpt] = []
        items: list[Excerpt | regex.Match[str]] = [*markup, *extensions]
        for item in sorted(items, key=lambda one: _start(one, offset)):
            if codes and _start(item, offset) < codes[-1].end:
                continue
            code = item if isinstance(item, Excerpt) else self._extension(item, offset, key)
            last = codes[-1] if codes else None
            if code.name == "attributes" and last and last.end == code.start and last.raw not in _EMPHASES:
                code = self._buffer.excerpt(last.start, code.end, last.role, codes.pop().name)  # they must touch
            codes.append(code)
        return codes

    def _extension(self, found: regex.Match[str], offset: int, key: str) -> Excerpt:
        start, end, groups = offset + found.start(), offset + found.end(), found.groupdict()
        if groups.get("unclosed"):
            raise self._buffer.error("is not valid MDX: this brace is never closed; write \\{ for one in text", start)
        if (name := groups.get("tag")) is None:
            return self._buffer.excerpt(start, end, *role_of(found))
        if anchor := _EMPTY_ANCHOR.match(self._view, start):
            return self._buffer.excerpt(start, anchor.end(), Role.ANCHOR)
        # A translation may reorder its tags, so the key names what tells this one from the others.
        self.add_attributes(start, end, f"{key} {_SHOWN_ATTRIBUTE.sub('', found[0])}")
        if found[0].startswith("<") and (name == "br" or name in html_tree.BLOCKS):
            return self._buffer.excerpt(start, end, Role.BREAK)
        is_paired = (not name or name in self._environment["closed_tags"]) and not _SELF_CLOSING_TAG.search(
            found[0][-20:]
        )
        role = Role.CLOSE if _CLOSING_TAG.match(found[0]) else Role.OPEN if is_paired else Role.WORD
        return self._buffer.excerpt(start, end, role, f"<{name}")

    def _markup(self, tokens: list[Token], offset: int, limit: int, key: str, in_cell: bool) -> Iterator[Excerpt]:
        excerpt = self._buffer.excerpt
        covered = link_start = offset
        for token in (token for token in tokens if "span" in token.meta):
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
        if anchor := _EMPTY_ANCHOR.match(self._view, start, limit):
            return self._buffer.excerpt(start, anchor.end(), Role.ANCHOR)
        tag = self._view[start:end]
        name = found[1].lower() if (found := re.match(r"</?([\w-]+)", tag)) else ""
        content = self._view[end : end + 80].partition("<")[0]
        for element in html_tree.parse(self._buffer, start, end, self._view).elements():
            if not self._html_rules.translates(element, True) or is_icon(element, content):
                closing = re.compile(rf"</{name}\s*>", re.IGNORECASE).search(self._view, end, min(limit, end + 5000))
                return self._buffer.excerpt(start, closing.end() if closing else end, Role.WORD)
            for attribute in self._html_rules.attributes(element, True):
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
                    part = self._escape_start(part.lstrip() if before and "\n" in before.raw else part)
                if any(code.raw.startswith("[") for code in codes_of(after)):
                    part = re.sub(r"(?<!\\)!\Z", r"\\!", part)
                escaped[position] = part
        wanted = [_EMPHASES[code.raw] for code in codes_of(parts) if code.raw in _EMPHASES]
        for style in ("as written", "stars", "html"):
            text = self._buffer.join(tuple(_emphasis(part, style) for part in escaped), context, str)
            tokens = self._tokens(text, self._extensions(text)) if wanted else []
            if wanted == [token.tag for token in tokens if token.markup in _EMPHASES and token.nesting]:
                break
        return text

    def _escape(self, always: str, spelled: dict[int, str], text: str) -> str:
        text = collapse(text)
        risky = {found.start() for found in _MARKUP.finditer(text)}
        risky |= {found.start() for found in self._extensions(text) if found[0][0] in punctuation}
        if not risky and not spelled and not any(char in text for char in always):
            return text
        return "".join(
            spelled.get(ord(char)) or "\\" * (offset in risky or char in always) + char
            for offset, char in enumerate(text)
        )

    def _escape_start(self, text: str) -> str:
        """So that a paragraph doesn't turn into another kind of block."""
        if self._syntax.block_pattern.match(text) or (self._syntax.jsx and text.startswith(("import ", "export "))):
            return f"\\{text}" if text[0] in punctuation else f"&#{ord(text[0])};{text[1:]}"
        return _BLOCK_MARK.sub(r"\1\\", text)


def _emphasis(part: str | Code, style: str) -> str | Code:
    if isinstance(part, str) or part.raw not in _EMPHASES or style == "as written":
        return part
    tag = f"<{'/' * (part.role is Role.CLOSE)}{_EMPHASES[part.raw]}>"
    return part.raw.replace("_", "*") if style == "stars" else tag


def _start(item: Excerpt | regex.Match[str], offset: int) -> int:
    return item.start if isinstance(item, Excerpt) else offset + item.start()
