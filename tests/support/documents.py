"""Stand-ins for a translator, whose results a test can predict."""

import re

from termweave import documents
from termweave.documents.core.inline import partners
from termweave.text.markup import Code, Role, flatten


def shout(parts):
    return tuple(part.upper() if isinstance(part, str) else part for part in parts)


def reverse(parts):
    """The words and codes in reverse order, with each pair still around its words."""
    closings, units, position = partners(parts), [], 0
    while position < len(parts):
        part, end = parts[position], closings.get(position, position)
        if isinstance(part, str):
            units += [(piece,) for piece in re.findall(r"\s+|\S+", part)]
        elif part.role is Role.BREAK:
            return (*reverse(parts[:position]), part, *reverse(parts[position + 1 :]))
        else:
            units.append((part, *reverse(parts[position + 1 : end]), parts[end]) if end > position else (part,))
        position = end + 1
    return tuple(part for unit in reversed(units) for part in unit)


def by_table(table):
    """Translates a segment by its shown text. In a translation, ⟦0⟧ is the segment's first code."""

    def translate(parts):
        codes = [part for part in parts if isinstance(part, Code)]
        pieces = re.split(r"⟦(\d+)⟧", table[flatten(parts)])
        return tuple(codes[int(piece)] if position % 2 else piece for position, piece in enumerate(pieces))

    return translate


def read(name, text, target="de", **options):
    return documents.read(text if isinstance(text, bytes) else text.encode(), name, target=target, **options)


def shown(document):
    return [flatten(segment.text) for segment in document.pending]


def write(document, translate=shout, warnings=None):
    translate = by_table(translate) if isinstance(translate, dict) else translate
    warn = None if warnings is None else lambda segment, kind, message: warnings.append(kind)
    return document.write([translate(segment.text) for segment in document.pending], warn)


def translated(name, text, translate=shout, warnings=None, **options):
    return write(read(name, text, **options), translate, warnings).decode()
