"""HTML pages and fragments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import regex

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.markup import html_tree
from termweave.documents.markup.embedded import IN_HTML
from termweave.documents.markup.flow import Display, Flow
from termweave.documents.markup.html_tree import BLOCKS, VOID, names
from termweave.documents.markup.tree import Element, TextNode, set_attribute
from termweave.languages.codes import base

_KEPT = names("code kbd samp var tt pre script style textarea svg math xmp rt rp")
_KEPT_CLASSES = names("notranslate math katex MathJax arithmatex mermaid")
_ICON = re.compile(r"icon|symbol|material|glyph", re.IGNORECASE)
_GLYPH = re.compile(r"\s*+[a-z\d_-]++\s*+")
_LANGUAGE_ATTRIBUTES = ("lang", "xml:lang")
_STYLES = names("b i u s em strong span font small big mark sub sup abbr cite dfn q del ins strike bdi bdo wbr")
_ATTRIBUTES = names("alt title placeholder label summary abbr aria-label aria-description aria-placeholder")
_DESCRIPTIONS = names("description keywords og:title og:description og:image:alt twitter:title twitter:description")
_CHARSET = re.compile(r"""<meta\s[^<>]*?charset\s*=\s*["']?([\w.-]+)""", re.IGNORECASE)


@dataclass(frozen=True)
class HtmlRules:
    ignored: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    protected: regex.Pattern[str] = IN_HTML
    soft_wraps: bool = True
    languages: Collection[str | None] = ()  # the page's own, where known; text that is marked as another is kept

    def display(self, element: Element) -> Display:
        name = element.name
        if name in self.non_splitting or (name in _STYLES and name not in self.splitting):
            return Display.STYLE
        if name in BLOCKS or name in self.splitting:
            return Display.BLOCK
        if name == "br":
            return Display.BREAK
        return Display.WORD if name in VOID or name in _KEPT else Display.ITEM

    def translates(self, element: Element, inherited: bool) -> bool:
        content = element.children[0] if len(element.children) == 1 else None
        is_kept = element.name in _KEPT or (isinstance(content, TextNode) and is_icon(element, content.value))
        return self._is_wanted(element, inherited and not is_kept)

    def _is_wanted(self, element: Element, inherited: bool) -> bool:
        wish = element.attributes.get("translate", "inherit").lower()
        if element.name in self.ignored or not _KEPT_CLASSES.isdisjoint(element.attributes.get("class", "").split()):
            return False
        language, own = _language(element), [base(name) for name in self.languages if name]
        is_foreign = language and own and base(language) not in own
        return wish in ("", "yes") or (wish != "no" and inherited and not is_foreign)

    def attributes(self, element: Element, inherited: bool) -> Sequence[str]:
        if not self._is_wanted(element, inherited):
            return ()
        values = element.attributes
        found = sorted(_ATTRIBUTES & values.keys())
        if element.name == "input" and values.get("type", "").lower() in ("submit", "button", "reset"):
            found.append("value")
        if element.name == "meta" and values.get("name", values.get("property", "")).lower() in _DESCRIPTIONS:
            found.append("content")
        return found


def is_icon(element: Element, content: str) -> bool:
    """Whether the content names a glyph of an icon font."""
    return bool(_GLYPH.fullmatch(content) and _ICON.search(f"{element.name} {element.attributes.get('class')}"))


def _language(element: Element) -> str | None:
    tags = (element.attributes.get(name, "") for name in _LANGUAGE_ATTRIBUTES)
    return next((tag for tag in tags if re.fullmatch(r"[A-Za-z]{2,3}(?:[-_]\w+)*", tag)), None)


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options, _CHARSET)
    # A browser would misread UTF-8 in a page that names no encoding, so an ASCII page stays ASCII.
    if data.isascii() and not _CHARSET.search(buffer.text) and re.search(r"<html\b", buffer.text, re.IGNORECASE):
        buffer.encoding = replace(buffer.encoding, codec="ascii", errors="xmlcharrefreplace")
    return read_buffer(buffer, HtmlRules())


def read_buffer(buffer: SourceBuffer, rules: HtmlRules) -> Document:
    root = html_tree.parse(buffer, 0, len(buffer.text))
    page = root.find("html") or root
    declared = _language(page)
    rules = replace(rules, languages=(buffer.options.source, declared, _language(page.find("body") or page)))
    Flow(buffer, rules).add(root)
    if buffer.options.target:
        _set_language(buffer, root, rules, buffer.options.target)
    return buffer.document(source_language=declared)


def _set_language(buffer: SourceBuffer, parent: Element, rules: HtmlRules, target: str) -> None:
    for element in parent.elements():
        if element.name == "html" or rules.translates(element, True):
            for name in _LANGUAGE_ATTRIBUTES:
                if name in element.attributes and (_language(element) or not element.attributes[name]):
                    set_attribute(buffer, element, name, target)
            _set_language(buffer, element, rules, target)
