"""HTML pages and fragments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from termweave.documents import html_tree
from termweave.documents.document import Document, Request
from termweave.documents.flow import Flow, Kind
from termweave.documents.html_tree import BLOCKS, VOID, names
from termweave.documents.inline import TEMPLATE
from termweave.documents.sheet import Sheet
from termweave.documents.tree import Element, set_attribute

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

    def kind(self, element: Element) -> Kind:
        name = element.name
        if name in self.non_splitting or (name in _STYLES and name not in self.splitting):
            return Kind.STYLE
        if name in BLOCKS or name in self.splitting:
            return Kind.BLOCK
        if name == "br":
            return Kind.BREAK
        return Kind.WORD if name in VOID or name in _KEPT else Kind.ITEM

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


def read(data: bytes, request: Request) -> Document:
    sheet = Sheet.decode(data, request, _CHARSET)
    # A browser would misread UTF-8 in a page that names no encoding, so an ASCII page stays ASCII.
    if data.isascii() and not _CHARSET.search(sheet.text) and re.search(r"<html\b", sheet.text, re.IGNORECASE):
        sheet.encoding = replace(sheet.encoding, codec="ascii", errors="xmlcharrefreplace")
    return read_sheet(sheet, HtmlRules())


def read_sheet(sheet: Sheet, rules: HtmlRules) -> Document:
    root = html_tree.parse(sheet, 0, len(sheet.text))
    Flow(sheet, rules).add(root)
    page = root.find("html")
    if page and sheet.request.target:
        for name in {"lang", "xml:lang"} & page.attributes.keys():
            set_attribute(sheet, page, name, sheet.request.target)
    return sheet.document(source_language=(page and page.attributes.get("lang")) or None)
