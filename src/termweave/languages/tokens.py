"""The units in which terms are compared with text."""

import unicodedata
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import regex

# Each character of these scripts is a unit. Korean has spaces, but joins particles to its words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー\p{Hangul}"
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c\u200d]--[{_UNSPACED}]]+"
# Spaces and hyphens only separate, so "top-level" is "top level". A menu's access key may lie within a word.
_WORD = rf"{_LETTERS}(?:(?:_+|&(?=\p{{Ll}})){_LETTERS})*"
_CHARACTER = r"[^\s\-‐‑\u200b][\u1160-\u11ff\u3099\u309a]*"  # with the rest of a decomposed syllable
_ARABIC_PREFIX = r"[\u0621-\u064a]{1,5}(?=[A-Za-z])"  # an article or a preposition, joined to a Latin word
_TOKEN = regex.compile(f"{_ARABIC_PREFIX}|{_WORD}|{_CHARACTER}", regex.V1)
_INVISIBLE = "\u00ad\u200c\u200d"
_ARABIC_OPTIONAL = "\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0670"  # the stretching stroke; vowel signs
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NOISE = str.maketrans("’", "'", _INVISIBLE + _ARABIC_OPTIONAL) | _FULL_WIDTH


class Token(NamedTuple):
    text: str  # as written, but composed, in ordinary width, and without invisible or optional characters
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
        token = unicodedata.normalize("NFC", token.translate(_NOISE)) or token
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
