"""Working with a text's inline codes: finding, nesting and trimming them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import regex

from termweave.text.markup import Code, Marked, Role

SPACE = " \t\r\n"
LETTER = re.compile(r"[^\W\d_]")
ENTITY = r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,31});"
_ATTRIBUTE = r"""(?:\s++[\w-]++){0,3}?\s++[\w:.@-]++\s*=\s*(?:\\?"[^"<]*"|\\?'[^'<]*'|[^\s"'<>]++)"""
TAG = rf"""</?(?P<tag>\w[\w:.-]*+)(?:{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s++[\w-]++)*+)?\s*/?>"""
# Markdown's link, which people also write in messages and in HTML.
LINK = r"(?P<link_open>!?\[(?=[^\[\]]{1,500}\]\([^()\n]{1,2000}\)))|(?P<link_close>\]\([^()\n]{1,2000}\))"
CODE_SPAN = r"``(?:[^`]|`(?!`))++``|`[^`]++`"
TEMPLATE = r"\{\{[^{}]*+\}\}+|\{%(?:[^{%]|%(?!\}))*+%\}"

_SPACES = re.compile(f"[{SPACE}]+")

AnyPattern = re.Pattern[str] | regex.Pattern[str]


@dataclass(frozen=True, slots=True)
class Named(Code):
    """A code whose partner, if it has one, is known only by name and may be missing or misplaced."""

    name: str = ""


def codes_of(parts: Iterable[str | Code]) -> list[Code]:
    return [part for part in parts if isinstance(part, Code)]


def texts_of(parts: Iterable[str | Code]) -> list[str]:
    return [part for part in parts if isinstance(part, str)]


def has_words(parts: Iterable[str | Code]) -> bool:
    return any(map(LETTER.search, texts_of(parts)))


def merge(parts: Iterable[str | Code]) -> Marked:
    """With neighbouring strings joined and empty ones left out."""
    merged: list[str | Code] = []
    texts: list[str] = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        else:
            merged += ("".join(texts), part)
            texts.clear()
    return tuple(filter(None, (*merged, "".join(texts))))


def map_text(parts: Iterable[str | Code], change: Callable[[str], str]) -> Marked:
    return tuple(change(part) if isinstance(part, str) else part for part in parts)


def collapse(text: str) -> str:
    return _SPACES.sub(" ", text)


def split(pattern: AnyPattern, text: str, make: Callable[[Any], str | Code]) -> Iterator[str | Code]:
    """The text, with what `make` gives in place of each match."""
    position = 0
    for match in pattern.finditer(text):
        yield text[position : match.start()]
        yield make(match)
        position = match.end()
    yield text[position:]


def split_texts(parts: Iterable[str | Code], divide: Callable[[str], Iterable[str | Code]]) -> Marked:
    return merge(piece for part in parts for piece in (divide(part) if isinstance(part, str) else [part]))


def role_of(match: re.Match[str] | regex.Match[str]) -> tuple[Role, str]:
    """The role and name that a pattern gives through its group's name: link_open, link_close, note_anchor."""
    name, _, role = (match.lastgroup or "").rpartition("_")
    return (Role[role.upper()], name) if name and role.upper() in Role.__members__ else (Role.WORD, "")


def tag_role(tag: str) -> Role:
    return Role.CLOSE if tag.startswith(("</", "[/")) else Role.WORD if tag.endswith(("/>", " /]")) else Role.OPEN


def nest(parts: Iterable[str | Code], unpaired: Role = Role.ANCHOR) -> Marked:
    """Well nested: a named code without a partner in the right place takes the role `unpaired`.

    Nameless pairs come from a parser and carry the file's structure, so named ones give way to them.
    """
    nested = list(parts)
    closers = Counter(_name(code) for code in codes_of(nested) if code.role is Role.CLOSE)
    opened: list[tuple[int, Code]] = []
    lone: list[tuple[int, Code]] = []
    for position, code in enumerate(nested):
        if isinstance(code, str):
            continue
        if code.role is Role.OPEN:
            (opened if closers[_name(code)] else lone).append((position, code))
        elif code.role is Role.CLOSE:
            closers[_name(code)] -= 1
            while not _name(code) and opened and _name(opened[-1][1]):
                lone.append(opened.pop())
            if opened and _name(opened[-1][1]) == _name(code):
                opened.pop()
            else:
                lone.append((position, code))
    for position, code in lone + opened:
        nested[position] = replace(code, role=unpaired if _name(code) else Role.BREAK)
    return merge(nested)


def partners(parts: Sequence[str | Code]) -> dict[int, int]:
    """For the position of each opening code, that of its closing one."""
    closings, opened = {}, []
    for position, part in enumerate(parts):
        if isinstance(part, Code) and part.role is Role.OPEN:
            opened.append(position)
        elif isinstance(part, Code) and part.role is Role.CLOSE:
            closings[opened.pop()] = position
    return closings


def trim(parts: Iterable[str | Code]) -> tuple[Marked, Marked, Marked]:
    """What comes before the text, the text, and what comes after it. The text's codes are numbered.

    White space, codes that aren't words, and pairs around the whole need no translator to place them.
    """
    items = merge(parts)
    closings = partners(items)
    first, last = 0, len(items) - 1
    while first <= last:
        if _is_blank(items[first]):
            first += 1
        elif _is_blank(items[last]):
            last -= 1
        elif closings.get(first) == last:
            first, last = first + 1, last - 1
        else:
            break
    head, core, tail = list(items[:first]), list(items[first : last + 1]), list(items[last + 1 :])
    if core and isinstance(text := core[0], str):
        core[0] = text.lstrip(SPACE)
        head.append(text[: len(text) - len(text.lstrip(SPACE))])
    if core and isinstance(text := core[-1], str):
        core[-1] = text.rstrip(SPACE)
        tail.insert(0, text[len(text.rstrip(SPACE)) :])
    numbered = (part if isinstance(part, str) else replace(part, key=key) for key, part in enumerate(core))
    return merge(head), tuple(numbered), merge(tail)


def _name(code: Code) -> str:
    return code.name if isinstance(code, Named) else ""


def _is_blank(part: str | Code) -> bool:
    return not part.strip(SPACE) if isinstance(part, str) else part.role in (Role.ANCHOR, Role.BREAK)
