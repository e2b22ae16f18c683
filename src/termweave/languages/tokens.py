"""The units in which terms are compared with text."""

import unicodedata
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import regex

# Each character of these scripts is a unit. Korean has spaces, but joins particles to its words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー\p{Hangul}"
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c\u200d]--[{_UNSPACED}]]+"
# Spaces and hyphens only separate, so "top-level" is "top level". A menu's access key may lie within a word.
_TOKEN = regex.compile(rf"{_LETTERS}(?:(?:_+|&(?=\p{{Ll}})){_LETTERS})*|[^\s\-‐‑\u200b]", regex.V1)
_NOISE = str.maketrans({"’": "'", "\u00ad": None, "\u200c": None, "\u200d": None})


class Token(NamedTuple):
    text: str  # as written, but composed and without invisible characters
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    return [Token(_clean(found[0]), *found.span()) for found in _TOKEN.finditer(text)]


def words(term: str) -> list[str]:
    """The texts of a term's tokens."""
    if term.isascii() and term.replace(" ", "").isalnum():
        return term.split()
    return [_clean(token) for token in _TOKEN.findall(term)]


def takes_any_case(term: str) -> bool:
    """True of a term in lower case or with only initial capitals; "IT", "iPhone" and "C" count only as written."""
    return (len(term) > 1 and all(word[1:] == word[1:].lower() for word in words(term))) or term == term.lower()


def _clean(token: str) -> str:
    if not token.isascii():
        token = unicodedata.normalize("NFC", token.translate(_NOISE))
    if len(token) > 1 and token.count("_") + token.count("&") == 1:
        return token.replace("_", "").replace("&", "")
    return token


def windows(texts: Sequence[str], allowed: Sequence[Container[str]]) -> Iterator[tuple[int, int]]:
    """The first and last index of each run of texts that are, one by one, in the `allowed` sets."""
    for first in range(len(texts) - len(allowed) + 1):
        if texts[first] in allowed[0] and all(texts[first + index] in forms for index, forms in enumerate(allowed)):
            yield first, first + len(allowed) - 1


def opens_clause(previous: str) -> bool:
    """Whether the word after this token is the first of its clause. At a text's start, the token is empty."""
    return previous in '.!?:;"“„(•*>'
