"""The stretches of a sentence whose translation is fixed: terms, placeholders, codes and names."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

import regex

from termweave.backends.local.direction import Direction
from termweave.glossary.entries import Entry, Match
from termweave.languages.codes import uses_spaces
from termweave.languages.forms import is_word
from termweave.text import protected
from termweave.text.markup import Code
from termweave.text.subwords import UNKNOWN_MARK, Span, SubwordVocabulary, Vocabulary, decode

_MASKED = regex.compile(f"{protected.WORD_MARK}|{protected.EMOJI}")
_JOINED = regex.compile(r"\s?|[^\w\s]{1,3}")  # masked stretches this close move as one
_COUNT = regex.compile(r"%(?:\d+\$|\(\w+\))?[-+#0'.\d]*[hlzjt]*[diuf]$|(?i:count|num|total|amount)")
_WORD_OR_SIGN = regex.compile(r"[\w²³¹]+[®©™]?|\S")
_LOOKALIKES = dict(zip("øØłŁđĐðÐıħĦ«»„“”‚‘’‹›−‐‑‒–—―", 'oOlLdDdDihH"""""' + "'''''-------", strict=True))
_LOOKALIKES |= {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th", "ß": "ss", "®": "", "©": "", "™": ""}


class Kind(Enum):
    TERM = auto()
    MASKED = auto()  # the model sees a stand-in
    COUNT = auto()  # the stand-in is a number, so that what is counted takes the plural
    SHOWN = auto()  # the model sees `Pin.shown`, and must copy it
    RESPELLED = auto()  # an ordinary word or mark, shown in letters that the model has


@dataclass(frozen=True, slots=True)
class Pin:
    start: int
    end: int
    kind: Kind
    shown: str = ""
    match: Match | None = None  # a term's; its own offsets count in the segment, and mean nothing here
    ordered: bool = False  # holds a placeholder such as %s, which must not change places with its like

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def entry(self) -> Entry:
        assert self.match is not None
        return self.match.entry

    @property
    def is_copied(self) -> bool:
        return self.kind in (Kind.MASKED, Kind.COUNT, Kind.SHOWN)


@dataclass(frozen=True, slots=True)
class Sentence:
    """All that a sentence's translation depends on, so equal ones are translated once."""

    text: str
    pins: tuple[Pin, ...]
    banned: tuple[Entry, ...] = ()  # entries whose forbidden targets apply here

    @property
    def terms(self) -> list[Pin]:
        return [pin for pin in self.pins if pin.kind is Kind.TERM]

    def part(self, start: int, end: int) -> "Sentence":
        pins = (
            replace(pin, start=pin.start - start, end=pin.end - start) for pin in self.pins if start <= pin.start < end
        )
        return Sentence(self.text[start:end], tuple(pins), self.banned)


def pin_sentence(
    text: str,
    matches: Sequence[Match],
    marks: Mapping[int, str | Code],
    banned: tuple[Entry, ...],
    direction: Direction,
) -> Sentence:
    """`marks` gives the placeholder behind each `WORD_MARK`. Where pins would overlap, the earlier kind here wins."""
    terms = [
        Pin(match.start, match.end, Kind.TERM, match=replace(match, start=0, end=0))
        for match in matches
        if match.entry.targets
    ]
    codes = [Pin(*span, Kind.SHOWN, text[slice(*span)]) for span in protected.codes(text)]
    vocabulary = direction.checkpoint.source_vocabulary
    # A model of whole words meets unknown ones all the time, and has its own way with them.
    unreadable = (
        list(_unreadable(text, vocabulary, direction.source)) if isinstance(vocabulary, SubwordVocabulary) else []
    )
    taken, pins = bytearray(len(text)), []
    for pin in [*terms, *_masked(text, marks), *codes, *unreadable]:
        if not any(taken[pin.start : pin.end]):
            taken[pin.start : pin.end] = b"\1" * (pin.end - pin.start)
            pins.append(pin)
    banned += tuple(dict.fromkeys(match.entry for match in matches if match.entry.forbidden))
    return Sentence(text, tuple(_joined(text, sorted(pins, key=lambda pin: pin.start))), banned)


def _masked(text: str, marks: Mapping[int, str | Code]) -> Iterator[Pin]:
    for found in _MASKED.finditer(text):
        behind = marks.get(found.start(), "")
        raw, movable = (behind, False) if isinstance(behind, str) else (behind.raw, behind.movable)
        kind = Kind.COUNT if len(raw) < 60 and _COUNT.search(raw) else Kind.MASKED
        yield Pin(*found.span(), kind, ordered=protected.is_unnumbered(raw) and not movable)


def _joined(text: str, pins: list[Pin]) -> list[Pin]:
    result: list[Pin] = []
    masks = (Kind.MASKED, Kind.COUNT)
    for pin in pins:
        if (
            result
            and (last := result[-1]).kind in masks
            and pin.kind in masks
            and _JOINED.fullmatch(text, last.end, pin.start)
        ):
            result[-1] = replace(pin, start=last.start, ordered=last.ordered or pin.ordered)
        else:
            result.append(pin)
    return result


@lru_cache(maxsize=1 << 14)
def can_spell(vocabulary: Vocabulary, character: str) -> bool:
    """Whether a character comes through the vocabulary. Punctuation may be normalised on the way, but not "²"."""
    category = unicodedata.category(character)
    spelled = decode(vocabulary, vocabulary.encode(character).tokens)[0]
    return spelled == character or category[0] in "ZC" or (category[0] == "P" and UNKNOWN_MARK not in spelled)


def _unreadable(text: str, vocabulary: Vocabulary, language: str) -> Iterator[Pin]:
    lacking = {letter for letter in set(text) - {protected.WORD_MARK} if not can_spell(vocabulary, letter)}
    if not lacking:
        return
    pattern = _WORD_OR_SIGN if uses_spaces(language) else regex.compile(r"[\p{Latin}\d]+|\S")
    for found in pattern.finditer(text):
        word = unicodedata.normalize("NFC", found[0])
        if lacking.isdisjoint(found[0]) or all(can_spell(vocabulary, letter) for letter in word):
            continue
        shown = "".join(letter if can_spell(vocabulary, letter) else _lookalike(letter) for letter in word)
        if not shown or not all(can_spell(vocabulary, letter) for letter in shown):
            yield Pin(*found.span(), Kind.MASKED)
        elif not word[0].isalnum() or (
            word.isalpha() and (word.islower() or (not found.start() and is_word(word, language)))
        ):
            yield Pin(*found.span(), Kind.RESPELLED, shown)
        else:
            yield Pin(*found.span(), Kind.SHOWN, shown)


def _lookalike(letter: str) -> str:
    parts = [part for part in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(part)]
    return _LOOKALIKES.get(letter, "".join(_LOOKALIKES.get(part, part) for part in parts) or letter)
