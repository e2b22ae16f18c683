"""A vocabulary of whole words, as in the papers of 2015, that needs no tokeniser and no detokeniser."""

import unicodedata
from collections.abc import Sequence

import regex

from termweave.text.subwords import WORD_START, Encoded

# Scripts without spaces go a character at a time. Hyphens and apostrophes stand alone, so that "l'Europe" and
# "well-known" bring no new words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"(?V1)([\s{WORD_START}]?)([[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|[^\s{WORD_START}]\p{{M}}*)")


def split_words(text: str) -> list[str]:
    """Words and punctuation marks, with `WORD_START` before the first and before each that follows a space."""
    found = _WORD.findall(" " + unicodedata.normalize("NFC", text))
    return [WORD_START + word if space else word for space, word in found]


class WordVocabulary:
    """`pieces` holds the marks, then the words from the commonest down."""

    def __init__(self, pieces: Sequence[str], unknown: int) -> None:
        self.pieces = pieces
        self.unknown = unknown
        self._ids = {piece: token for token, piece in enumerate(pieces)}

    def tokens(self, text: str) -> list[int]:
        """The tokens of `encode`, sooner."""
        return [self._ids.get(piece, self.unknown) for piece in split_words(text)]

    def encode(self, text: str) -> Encoded:
        found = list(_WORD.finditer(" " + text))
        pieces = (WORD_START * len(word[1]) + unicodedata.normalize("NFC", word[2]) for word in found)
        return Encoded(
            tuple(self._ids.get(piece, self.unknown) for piece in pieces),
            tuple((word.start(2) - 1, word.end(2) - 1) for word in found),
        )
