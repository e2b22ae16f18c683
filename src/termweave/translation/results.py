"""What a translation gives back."""

from dataclasses import dataclass, field
from enum import StrEnum

from termweave.decoding import Floats
from termweave.text.markup import Marked
from termweave.text.subwords import Span

Link = tuple[int, int]  # a source word and a target word, counted from 0 over whitespace-separated words


class TermStatus(StrEnum):
    PLACED = "placed"
    DOUBTFUL = "doubtful"  # the source word may be another part of speech than the entry's
    MISSING = "missing"
    FORBIDDEN = "forbidden"  # the translation holds a target that the entry forbids


@dataclass(frozen=True, slots=True)
class Term:
    """One occurrence of a glossary entry. Spans count characters in `Translation.source` and `Translation.text`."""

    source: str
    target: str
    status: TermStatus
    source_span: Span
    target_span: Span | None


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that a reviewer should look at."""

    kind: str  # stable, for programs: see docs/translating.md
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class Translation:
    source: str
    text: str
    terms: tuple[Term, ...] = ()
    alignment: tuple[Link, ...] = ()
    warnings: tuple[Notice, ...] = ()
    score: float = 0.0  # mean log-probability of a token
    alternatives: tuple["Translation", ...] = ()  # the rest of the n-best list, best first
    parts: Marked = field(default=(), repr=False)  # `text` with its inline codes as objects
    sentences: tuple[tuple[Span, Span], ...] = field(default=(), repr=False)  # each in `source` and in `text`


@dataclass(frozen=True, slots=True)
class Alignment:
    """The word links of a given sentence pair."""

    source_words: tuple[str, ...]
    target_words: tuple[str, ...]
    links: tuple[Link, ...]
    attention: Floats = field(repr=False, compare=False)  # [target words, source words], from 0 to 1
