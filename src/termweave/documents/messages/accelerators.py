"""Access keys in menus and buttons: "&File", "Save _As"."""

import re
from collections.abc import Iterable

from termweave.documents.core.inline import texts_of
from termweave.documents.messages.dialect import Dialect
from termweave.text.markup import Marked

_LETTERS = r"[^\W_]"
_WORD_START = r"""(?<![^\s("'-])"""
_WORD_END = r"""(?=[.…:!?,)"'-]*+(?:\s|$)|-)"""
_PLAIN_WORD = re.compile(rf"{_WORD_START}{_LETTERS}++{_WORD_END}")
_CLEAR_UNDERSCORE = re.compile(r"(?<!\S)_[A-Z][a-z]+(?![\w/]|\.\w)")


def uses_underscores(texts: Iterable[str]) -> bool:
    return any(map(_CLEAR_UNDERSCORE.search, texts))


def remove(parts: Marked, dialect: Dialect) -> tuple[Marked, str]:
    """The text without its access key's mark, and that mark with its letter; "" if it has none."""
    for mark in dialect.accelerators:
        if sum(part.replace(mark * 2, "").replace(f" {mark} ", "").count(mark) for part in texts_of(parts)) != 1:
            continue
        word = re.compile(rf"{_WORD_START}({_LETTERS}*+){re.escape(mark)}({_LETTERS}++){_WORD_END}")
        for position, part in enumerate(parts):
            if isinstance(part, str) and (found := word.search(part)) and _is_key(mark, found[1], found[2], dialect):
                text = part[: found.end(1)] + part[found.start(2) :]
                return (*parts[:position], text, *parts[position + 1 :]), mark + found[2][0]
    return parts, ""


def _is_key(mark: str, before: str, after: str, dialect: Dialect) -> bool:
    if before and (before + after).isupper():  # R&D, APP_ID
        return False
    if mark != "_":
        return True
    if not before:
        return after[0].isupper() or dialect.bare_underscores
    short = min(len(before), len(after)) < 3
    return (before.istitle() and len(before) == 1) or (dialect.bare_underscores and (before.istitle() or short))


def insert(parts: Marked, key: str) -> Marked:
    """Mark the same letter, best at the start of a word; else the first one that a keyboard has; else add "(&F)"."""
    mark, letter = key[0], key[1]
    candidates = [
        (char.lower() != letter.lower(), offset > word.start(), position, offset)
        for position, part in enumerate(parts)
        if isinstance(part, str)
        for word in _PLAIN_WORD.finditer(part)
        for offset, char in enumerate(word[0], word.start())
        if char.isascii() or char.lower() == letter.lower() or "\u0370" <= char <= "\u04ff"  # Greek and Cyrillic
    ]
    if candidates:
        *_, position, offset = min(candidates)
        added = mark
    else:
        position = max(position for position, part in enumerate(parts) if isinstance(part, str))
        offset, added = len(str(parts[position]).rstrip(".…:： ")), f"({mark}{letter.upper()})"
    text = str(parts[position])
    return (*parts[:position], text[:offset] + added + text[offset:], *parts[position + 1 :])
