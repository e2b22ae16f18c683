"""Pieces of HTML or XML that arrive as text. They are written back in UTF-8."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import regex

from termweave.documents.core.buffer import SourceBuffer
from termweave.documents.core.document import Document, ReadOptions
from termweave.documents.core.inline import TEMPLATE
from termweave.documents.formats import html
from termweave.documents.markup import xml_tree
from termweave.documents.markup.flow import Display, Flow
from termweave.documents.markup.tree import Element

Tags = Collection[str]
_TEMPLATE = regex.compile(TEMPLATE)


@dataclass(frozen=True)
class _XmlRules:
    ignored: Tags
    splitting: Tags
    non_splitting: Tags
    outline_detection: bool
    protected: regex.Pattern[str] = _TEMPLATE
    soft_wraps: bool = False

    def display(self, element: Element) -> Display:
        if element.name in self.splitting:
            return Display.BLOCK
        if element.name in self.ignored or not element.children:
            return Display.WORD
        return Display.ITEM if self.outline_detection and element.name not in self.non_splitting else Display.STYLE

    def translates(self, element: Element, inherited: bool) -> bool:
        return inherited and element.name not in self.ignored

    def attributes(self, element: Element, inherited: bool) -> Sequence[str]:
        return ()


def read_html(
    text: str, *, ignore_tags: Tags = (), splitting_tags: Tags = (), non_splitting_tags: Tags = ()
) -> Document:
    tags = ({tag.lower() for tag in tags} for tags in (ignore_tags, splitting_tags, non_splitting_tags))
    return html.read_buffer(SourceBuffer(text, ReadOptions(None)), html.HtmlRules(next(tags), next(tags), next(tags)))


def read_xml(
    text: str,
    *,
    ignore_tags: Tags = (),
    splitting_tags: Tags = (),
    non_splitting_tags: Tags = (),
    outline_detection: bool = True,
) -> Document:
    """With `outline_detection`, elements that have no words between them are translated apart."""
    buffer = SourceBuffer(text, ReadOptions(None))
    rules = _XmlRules(set(ignore_tags), set(splitting_tags), set(non_splitting_tags), outline_detection)
    Flow(buffer, rules).add(xml_tree.parse_fragment(buffer))
    return buffer.document()
