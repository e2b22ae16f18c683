"""Subscripts and superscripts. To a model, 10<sup>24</sup> would read as 1024, so they are kept from it."""

import re
from dataclasses import dataclass

from termweave.documents.core.inline import merge, partners, texts_of
from termweave.text.markup import Code, Marked, Role, flatten

_SCRIPT = re.compile(r"<su[bp]\b", re.IGNORECASE)
_SYMBOL_BEFORE = re.compile(r"(?<!\w)(?:[a-zµ]{1,2}|(?:[A-Z][a-z]?){1,4}|\d{1,9})\Z")
_SYMBOL_AFTER = re.compile(r"[A-Za-z\d]*")
_LONGEST = 4  # characters; a longer script is ordinary text
_LONGEST_FORMULA = 500


@dataclass(frozen=True, slots=True)
class _Sealed(Code):
    parts: Marked = ()


def seal(parts: Marked) -> Marked:
    """A formula such as H<sub>2</sub>O becomes one word; a script on an ordinary word follows that word."""
    closings, sealed, rest = partners(parts), list[str | Code](), list(parts)
    position = 0
    while position < len(rest):
        part, end = rest[position], closings.get(position, position) + 1
        before = sealed[-1] if sealed else " "
        is_short = len("".join(texts_of(rest[position : min(end, position + 2 * _LONGEST)]))) <= _LONGEST
        if isinstance(part, str) or not _SCRIPT.match(part.raw) or not is_short or flatten((before,))[-1:].isspace():
            sealed += [part] if part else []
            position += 1
            continue
        members = rest[position:end]
        if (
            is_formula := isinstance(before, _Sealed)
            and before.role is Role.WORD
            and len(before.raw) < _LONGEST_FORMULA
        ):
            members[:0] = unseal((sealed.pop(),))
        elif isinstance(before, str) and (symbol := _SYMBOL_BEFORE.search(before, max(len(before) - 10, 0))):
            is_formula, sealed[-1], members = True, before[: symbol.start()], [symbol[0], *members]
        after = rest[end] if is_formula and end < len(rest) else None
        if isinstance(after, str) and (tail := _SYMBOL_AFTER.match(after)):
            members.append(tail[0])
            rest[end] = after[tail.end() :]
        sealed.append(
            _Sealed(flatten(tuple(members)), Role.WORD if is_formula else Role.ANCHOR, part.key, merge(members))
        )
        position = end
    return merge(sealed)


def unseal(parts: Marked) -> Marked:
    return merge(member for part in parts for member in (part.parts if isinstance(part, _Sealed) else [part]))
