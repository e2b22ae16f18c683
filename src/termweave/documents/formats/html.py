"""HTML pages and fragments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.core.inline import TEMPLATE
from termweave.documents.markup import html_tree
from termweave.documents.markup.flow import Display, Flow
from termweave.documents.markup.html_tree import BLOCKS, VOID, names
from termweave.documents.markup.tree import Element, set_attribute

CODE = names("code kbd samp var tt")
_KEPT = CODE | names("pre script style textarea svg math xmp rt rp")
_STYLES = names("b i u s em strong span font small big mark sub sup abbr cite dfn q del ins strike bdi bdo wbr")
_ATTRIBUTES = names("alt title placeholder label summary abbr aria-label aria-description aria-placeholder")
_DESCRIPTIONS = names("description keywords og:title og:description og:image:alt twitter:title twitter:description")
_CHARSET = re.compile(r"""<meta\s[^<>]*?charset\s*=\s*["']?([\w.-]+)""", re.IGNORECASE)


@dataclass(frozen=True)
class HtmlRules:
    ignored: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    protected: re.Pattern[str] = re.compile(TEMPLATE)
    soft_wraps: bool = True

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
        wish = element.attributes.get("translate", "inherit").lower()
        if element.name in self.ignored or "notranslate" in element.attributes.get("class", "").split():
            return False
        return wish in ("", "yes") or (wish != "no" and inherited and element.name not in _KEPT)

    def attributes(self, element: Element) -> Sequence[str]:
        values = element.attributes
        found = sorted(_ATTRIBUTES & values.keys())
        if element.name == "input" and values.get("type", "").lower() in ("submit", "button", "reset"):
            found.append("value")
        if element.name == "meta" and values.get("name", values.get("property", "")).lower() in _DESCRIPTIONS:
            found.append("content")
        return found


def read(data: bytes, options: ReadOptions) -> Document:
    buffer = SourceBuffer.decode(data, options, _CHARSET)
    # A browser would misread UTF-8 in a page that names no encoding, so an ASCII page stays ASCII.
    if data.isascii() and not _CHARSET.search(buffer.text) and re.search(r"<html\b", buffer.text, re.IGNORECASE):
        buffer.encoding = replace(buffer.encoding, codec="ascii", errors="xmlcharrefreplace")
    return read_buffer(buffer, HtmlRules())


def read_buffer(buffer: SourceBuffer, rules: HtmlRules) -> Document:
    root = html_tree.parse(buffer, 0, len(buffer.text))
    Flow(buffer, rules).add(root)
    page = root.find("html")
    if page and buffer.options.target:
        for name in {"lang", "xml:lang"} & page.attributes.keys():
            set_attribute(buffer, page, name, buffer.options.target)
    return buffer.document(source_language=(page and page.attributes.get("lang")) or None)
