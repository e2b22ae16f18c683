"""How each of Office's three kinds of markup writes the text of a run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from termweave.documents.markup.tree import TEXT_ESCAPES, Element

_CELL_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F])([\da-fA-F]{4})_")
_NEEDS_CELL_ESCAPE = re.compile(rf"(?={_CELL_ESCAPE.pattern})_|[\0-\x08\x0b-\x1f]")


@dataclass(frozen=True, slots=True)
class Spelling:
    attributes: str = ""
    escape: Callable[[str], str] = str
    unescape: Callable[[str], str] = str

    def element(self, prefix: str, text: str) -> str:
        return f"<{prefix}t{self.attributes}>{self.escape(text).translate(TEXT_ESCAPES)}</{prefix}t>"


def escape_cell(text: str) -> str:
    return _NEEDS_CELL_ESCAPE.sub(lambda char: f"_x{ord(char[0]):04X}_", text)


def unescape_cell(text: str) -> str:
    return _CELL_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def cell_text(item: Element) -> str:
    """Without its formatting, and without the readings of Japanese words."""
    holders = [item, *item.elements("r")]
    return unescape_cell("".join(text.text() for holder in holders for text in holder.elements("t")))


WORD = Spelling(' xml:space="preserve"')
DRAWING = Spelling()  # its space always counts, and its schema has no attribute to say so
SPREADSHEET = Spelling(WORD.attributes, escape_cell, unescape_cell)
