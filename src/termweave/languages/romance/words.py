"""A sentence as numbered words, and changes to them."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import regex

from termweave.text.protected import WORD_MARK
from termweave.text.subwords import Span

# Quotation marks, and tags that touch a word, are passed over, since words agree across them.
_PASSED = rf"""["«»“”„*`]|{WORD_MARK}(?=\p{{L}})|(?<=\p{{L}}){WORD_MARK}"""
_WORD = regex.compile(rf"(?:{_PASSED})(*SKIP)(*FAIL)|\p{{L}}+['’](?=\S)|\w+|\S")
_OPENING_QUOTE = regex.compile(r"""[«“„]|\s["`]""")
STOPS = frozenset(["", ".", ";", ":", "!", "?", "…", "¿", "¡", "•", "—", "–"])


def plain(word: str) -> str:
    """The spelling that the tables use: lower case, a straight apostrophe, and Romanian's commas for cedillas."""
    return word.lower().replace("’", "'").replace("ş", "ș").replace("ţ", "ț")


class Change(NamedTuple):
    first: int
    last: int  # one less than `first` puts the text after that word
    text: str  # as if before a consonant; empty deletes the words


def change(index: int, text: str) -> Change:
    return Change(index, index, text)


class Words:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: list[Span] = [found.span() for found in _WORD.finditer(text)]
        self._plain = [plain(text[start:end]) for start, end in self.spans]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: int) -> str:
        """In plain spelling; empty beyond either end."""
        return self._plain[index] if 0 <= index < len(self.spans) else ""

    def between(self, first: int, end: int) -> list[str]:
        return self._plain[max(first, 0) : max(end, 0)]

    def span(self, first: int, last: int) -> Span:
        return self.spans[first][0], self.spans[last][1]

    def written(self, first: int, last: int) -> str:
        return self.text[slice(*self.span(first, last))]

    def within(self, span: Span) -> range:
        """The words that a span touches."""
        first = bisect_right(self.spans, span[0], key=lambda one: one[1])
        return range(first, bisect_left(self.spans, span[1], key=lambda one: one[0]))

    def gap_before(self, index: int) -> str:
        start = self.spans[index - 1][1] if index > 0 else 0
        return self.text[start : self.spans[index][0] if index < len(self) else None]

    def is_hyphen(self, index: int) -> bool:
        """One that joins two words, and no dash."""
        return self[index] == "-" and index > 0 and not self.gap_before(index) and not self.gap_before(index + 1)

    def opens_quote(self, index: int) -> bool:
        return index < len(self) and bool(_OPENING_QUOTE.search(self.gap_before(index)))

    def opens_sentence(self, index: int) -> bool:
        return self[index - 1] in STOPS or (self[index - 1] in "-(" and not self.is_hyphen(index - 1))
