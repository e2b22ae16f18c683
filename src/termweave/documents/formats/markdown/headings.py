"""Keeping links to headings alive. A heading's anchor is made from its words, so a translation would change it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Segment, WriteContext
from termweave.text.markup import flatten

_LINK = re.compile(
    r"""(?:\]\(\s*+<?|\]:[ \t]*+<?|\b(?:href|to)=["']|\b(?:rel)?ref ++")(?P<page>[^\s#()<>"'\[\]]*+)"""
    r"""(?:[ "'>%}]{1,6}+/?)?#(?P<anchor>[\w%.-]++)|%\}/?#(?P<anchor_after_tag>[\w%.-]++)"""
)
_WIKI_LINK = re.compile(r"\[\[(?P<page>[^\[\]#|\n]*+)#(?P<heading>[^\[\]#|^\\\n]++)")
_OWN_ID = re.compile(r"\{[:/* ]*+#[\w-]")
_UNSEEN = re.compile(r"\]\([^()]*+\)|\]\[[^\[\]]++\]|<[^<>`]*+>(?!`)|&#?\w++;")
_NOT_IN_WIKI_LINK = re.compile(r"[\[\]#|^\\]")


def anchors_in(text: str) -> Iterator[str]:
    """What a page's links name in other pages of its site. A wiki link's heading is given as "[[#Heading]]"."""
    for link in _LINK.finditer(text):
        if link["page"] != "" and "//" not in (link["page"] or ""):
            yield link["anchor"] or link["anchor_after_tag"]
    yield from (f"[[#{link['heading']}]]" for link in _WIKI_LINK.finditer(text) if link["page"])


class Headings:
    """A heading that something links to keeps its old anchor. Wiki links name its words, so they get the new ones."""

    def __init__(self, buffer: SourceBuffer, has_ids: bool) -> None:
        self._buffer, self._has_ids = buffer, has_ids
        self._seen: Counter[str] = Counter()
        self._anchors: defaultdict[str, set[str]] = defaultdict(set)
        self._wiki_links: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        own = (link["anchor"] for link in _LINK.finditer(buffer.text) if link["page"] == "")
        for anchor in (*own, *buffer.options.anchors):
            self._anchors[_letters(unquote(anchor))].add(unquote(anchor))
        self._taken = set(re.findall(r"""\b(?:id|name)=["']([^"'<>]++)""", buffer.text))
        for link in _WIKI_LINK.finditer(buffer.text):
            if not link["page"]:
                self._wiki_links[_letters(link["heading"])].append(link.span("heading"))

    def add(self, start: int, end: int, segment: Segment | None) -> None:
        """`start:end` holds the heading's text."""
        raw = self._buffer.text[start:end]
        letters = _letters(_UNSEEN.sub("", raw))
        number = self._seen[letters]  # generators number the anchors of equal headings: usage, usage-1
        self._seen[letters] += 1
        if not segment:
            return
        for span in self._wiki_links.pop(letters, ()):
            self._buffer.edit(*span, partial(_wiki_heading, segment))
        anchors = self._anchors.get(letters + str(number or ""), set()) - self._taken
        if anchors and not _OWN_ID.search(raw):
            self._buffer.edit(end, end, partial(self._old_anchors, segment, sorted(anchors)))

    def _old_anchors(self, segment: Segment, anchors: list[str], context: WriteContext) -> str | None:
        if flatten(context.translations.get(segment, segment.text)) == flatten(segment.text):
            return None
        ids = [anchor for anchor in anchors if re.fullmatch(r"[\w.-]+", anchor)]
        if wiki_link := next((anchor for anchor in anchors if anchor.startswith("[[")), None):
            context.warn(segment, "heading-link", f"other pages link to this heading by its words, as {wiki_link}")
        last = f" {{#{ids.pop()}}}" if self._has_ids and ids else ""
        return "".join(f'<a id="{anchor}"></a>' for anchor in ids) + last


def _wiki_heading(segment: Segment, context: WriteContext) -> str | None:
    return " ".join(_NOT_IN_WIKI_LINK.sub(" ", flatten(context.translations.get(segment, ()))).split()) or None


def _letters(text: str) -> str:
    """What all generators' anchors have in common: they differ in their punctuation, accents and case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))
